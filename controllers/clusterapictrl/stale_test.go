package clusterapictrl_test

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"

	"github.com/netclaim/netclaim/internal/ctrltest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/internal/transport"
)

// A stall holds back the watches of one resource, so that the cache falls behind.
type stall struct {
	sync.RWMutex
	// lookups counts the reads of that resource that went past the cache.
	lookups atomic.Int64
}

func (f *fixture) stallable(resource string) *stall {
	s := &stall{}
	f.wrap = func(next http.RoundTripper) http.RoundTripper {
		return transport.Func(func(r *http.Request) (*http.Response, error) {
			resp, err := next.RoundTrip(r)
			if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/"+resource+"/") {
				s.lookups.Add(1)
			}
			if err == nil && r.URL.Query().Has("watch") && strings.HasSuffix(r.URL.Path, "/"+resource) {
				resp.Body = stalledBody{resp.Body, s}
			}
			return resp, err
		})
	}
	return s
}

// hold stalls the watches until its result is called, or the test ends.
func (s *stall) hold(t *testing.T) (release func()) {
	s.Lock()
	release = sync.OnceFunc(s.Unlock)
	t.Cleanup(release)
	return release
}

type stalledBody struct {
	io.ReadCloser
	stall *stall
}

func (b stalledBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.stall.RLock()
	defer b.stall.RUnlock()
	return n, err
}

func TestClaimsInQuickSuccessionDifferWhileTheCacheLacksTheirAddresses(t *testing.T) {
	eachSource(t, func(t *testing.T, f *fixture) {
		stall := f.stallable("ipaddresses")
		pool := f.pool()
		f.run()
		f.gets(f.claim("warm"), "10.0.0.2")
		release := stall.hold(t)
		a := f.gets(f.claim("a"), "10.0.0.3")
		f.gets(f.claim("b"), "10.0.0.4")

		// Its address stays held until the cache has caught up.
		before := stall.lookups.Load()
		f.delete(a)
		f.until("it has tried to release", func() bool { return stall.lookups.Load() > before+2 })
		f.gets(f.claim("c"), "10.0.0.5")
		release()
		f.gone(a, addressOf(a))
		f.wantHeld("10.0.0.2", "10.0.0.4", "10.0.0.5")
		f.counts(pool, "5 3 2 0 0 0")
	})
}

func TestAPauseThatTheCacheLacksStillPreventsARelease(t *testing.T) {
	t.Parallel()
	for _, resource := range []string{"clusters", "ippools"} {
		t.Run(resource, func(t *testing.T) {
			f := setupNetBox(t)
			stall := f.stallable(resource)
			pool, cluster := f.pool(), f.cluster(false)
			f.run()
			c := f.gets(f.claim("web", inCluster), "10.0.0.2")
			stall.hold(t)
			if resource == "clusters" {
				f.patch(cluster, `{"spec":{"paused":true}}`)
			} else {
				f.patch(pool, `{"metadata":{"annotations":{"cluster.x-k8s.io/paused":""}}}`)
			}
			f.delete(c)
			f.until("it has looked twice", func() bool { return stall.lookups.Load() >= 2 })
			f.wantHeld("10.0.0.2")
			testkit.Equal(t, 1, len(read(f, c).Finalizers))
		})
	}
}

// The garbage collector would leave the IPAddress, since the pool owns it too.
func TestADeletionThatOvertakesTheFinalizerLeavesNoAddress(t *testing.T) {
	eachSource(t, func(t *testing.T, f *fixture) {
		f.pool()
		c := f.claim("brief")
		ctrltest.Vanish(t, f.plane.Client, c, func() { f.run(); f.served(c) })
		f.gone(&ipamv1.IPAddress{ObjectMeta: f.meta(c.Name)})
		f.wantHeld()
	})
}
