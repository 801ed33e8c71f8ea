// Package redfish is a proxy that gives each lease its own credentials for one
// system on a BMC, and lets through only what provisioning needs. A tenant sees
// neither the BMC's address nor its password.
//
// The credentials select the BMC, because Metal3 passes Ironic no path prefix.
package redfish

import (
	"context"
	"crypto/sha256"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/netclaim/netclaim/baremetal"
)

// Limits on a lease, all far above what Ironic needs.
const (
	maxRequest  = 64 << 10
	maxReply    = 16 << 20
	maxInFlight = 32
	maxTasks    = 256
	maxSessions = 16
	sessionIdle = 30 * time.Minute
	// After loginBurst failed logins, there is one more try each loginPace.
	loginBurst = 10
	loginPace  = 6 * time.Second
	// callTimeout bounds all that one request, or one reset, asks of a BMC.
	callTimeout = time.Minute
)

// Options configure a [Proxy]. The zero value is ready.
type Options struct {
	// WrapTransport, if set, wraps the transport to each BMC.
	WrapTransport func(http.RoundTripper) http.RoundTripper
}

// A Proxy is an [http.Handler] for tenants and a [baremetal.Backend] for the
// broker. Serve it only over TLS, as [Proxy.Serve] does.
type Proxy struct {
	upstreams upstreams

	mu       sync.RWMutex
	byHost   map[string]*lease
	byUser   map[string]*lease
	sessions map[[sha256.Size]byte]*session // by the hash of the token
}

var _ baremetal.Backend = (*Proxy)(nil)

// NewProxy returns a proxy that admits nobody yet.
func NewProxy(opts Options) *Proxy {
	return &Proxy{
		upstreams: upstreams{wrap: opts.WrapTransport, open: map[baremetal.BMC]*upstream{}},
		byHost:    map[string]*lease{}, byUser: map[string]*lease{}, sessions: map[[sha256.Size]byte]*session{},
	}
}

// A lease is the proxy's state for one grant.
type lease struct {
	baremetal.Access
	// upstream is nil if the grant has no BMC.
	upstream *upstream
	// ctx, the parent of every call for the lease, ends with the grant.
	ctx      context.Context
	cancel   context.CancelFunc
	failures *rate.Limiter
	inFlight atomic.Int32
	// reported is the text of the error that Report was last told.
	reportMu sync.Mutex
	reported string
	// saidPassword is set once the tenant has itself sent the BMC's password.
	saidPassword atomic.Bool
	sessions     []*session // oldest first, under the Proxy's lock

	scopeMu sync.Mutex
	scope   *scope
	tasksMu sync.Mutex
	tasks   []string
}

// Grant implements [baremetal.Backend].
func (p *Proxy) Grant(host string, access baremetal.Access) {
	p.mu.Lock()
	defer p.mu.Unlock()
	old := p.byHost[host]
	renewed := old != nil && old.Username == access.Username
	if renewed && old.PasswordHash == access.PasswordHash && old.BMC == access.BMC {
		return
	}
	p.revoke(host)
	l := &lease{Access: access, failures: rate.NewLimiter(rate.Every(loginPace), loginBurst)}
	l.saidPassword.Store(renewed && old.saidPassword.Load())
	l.ctx, l.cancel = context.WithCancel(context.Background())
	if access.BMC != (baremetal.BMC{}) {
		l.upstream = p.upstreams.acquire(access.BMC)
	}
	p.byHost[host], p.byUser[access.Username] = l, l
}

// Revoke implements [baremetal.Backend].
func (p *Proxy) Revoke(host string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.revoke(host)
}

func (p *Proxy) revoke(host string) {
	l := p.byHost[host]
	if l == nil {
		return
	}
	l.cancel()
	l.report(nil)
	for _, s := range l.sessions {
		delete(p.sessions, s.key)
	}
	l.sessions = nil
	delete(p.byHost, host)
	if p.byUser[l.Username] == l {
		delete(p.byUser, l.Username)
	}
	if l.upstream != nil {
		p.upstreams.release(l.upstream)
	}
}

// Close revokes every grant and ends the proxy's sessions on the BMCs, which
// have room for only a few.
func (p *Proxy) Close() {
	p.mu.Lock()
	for host := range p.byHost {
		p.revoke(host)
	}
	p.mu.Unlock()
	p.upstreams.closeAll()
}

// report passes on a change in what keeps us from the BMC, which may be nil.
func (l *lease) report(err error) {
	var text string
	if err != nil {
		text = err.Error()
	}
	l.reportMu.Lock()
	defer l.reportMu.Unlock()
	// A request may fail just after the grant's end, when nothing would clear that.
	if text != l.reported && l.Report != nil && (err == nil || l.ctx.Err() == nil) {
		l.reported = text
		l.Report(err)
	}
}
