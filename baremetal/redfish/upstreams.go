package redfish

import (
	"net/http"
	"sync"
	"time"

	"github.com/netclaim/netclaim/baremetal"
)

// linger keeps an upstream that nobody uses, so that the reset after a
// revocation, and its retries, find the session and remember a refusal.
const linger = time.Minute

// upstreams shares one upstream among all systems of a BMC.
type upstreams struct {
	wrap func(http.RoundTripper) http.RoundTripper

	mu   sync.Mutex
	open map[baremetal.BMC]*upstream
}

func (us *upstreams) acquire(bmc baremetal.BMC) *upstream {
	bmc.Address.Driver, bmc.Address.System = "", ""
	us.mu.Lock()
	defer us.mu.Unlock()
	u := us.open[bmc]
	if u == nil {
		u = newUpstream(bmc, us.wrap)
		us.open[bmc] = u
	}
	if u.users++; u.idle != nil {
		u.idle.Stop()
	}
	return u
}

func (us *upstreams) release(u *upstream) {
	us.mu.Lock()
	defer us.mu.Unlock()
	if u.users--; u.users > 0 {
		return
	}
	u.idle = time.AfterFunc(linger, func() {
		us.mu.Lock()
		unused := u.users == 0 && us.open[u.bmc] == u
		if unused {
			delete(us.open, u.bmc)
		}
		us.mu.Unlock()
		if unused {
			u.close()
		}
	})
}

func (us *upstreams) closeAll() {
	var closing sync.WaitGroup
	us.mu.Lock()
	for _, u := range us.open {
		closing.Go(u.close)
	}
	clear(us.open)
	us.mu.Unlock()
	closing.Wait()
}
