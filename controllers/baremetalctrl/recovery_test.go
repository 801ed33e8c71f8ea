package baremetalctrl_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/internal/testkit"
)

func TestACrashBeforeTheSecretKeepsTheHost(t *testing.T) {
	f := setup(t, 2)
	f.intercept(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/secrets") {
			return nil, errors.New("cut off")
		}
		return next.RoundTrip(r)
	})
	f.patch(f.server("s1"), `{"spec":{"unschedulable":true}}`)
	process, p, s := f.run(), f.pool("web", 1), f.server("s2")
	f.await(s, "NotDelivered")
	process.Stop()
	f.hook.Store(nil)
	f.patch(f.server("s1"), `{"spec":{"unschedulable":false}}`)
	f.run()
	f.await(p, "Leased")
	testkit.Equal(t, s.Status.Lease.ID, get(f, f.host("s2")).Annotations[baremetal.LeaseAnnotation])
	testkit.Equal(t, http.StatusOK, f.status(get(f, f.secretOf("s2")), "2"))
	f.checkDeliveries()
}

// A gatedBody holds back what a watch has received.
type gatedBody struct {
	io.ReadCloser
	gate *sync.RWMutex
}

func (b gatedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.gate.RLock()
	defer b.gate.RUnlock()
	return n, err
}

func TestAStaleCacheAndALostReplyCostNoSecondLease(t *testing.T) {
	f := setup(t, 3)
	f.patch(f.acme(), `{"spec":{"maxHosts":1}}`)
	f.audit(map[string]int{"acme": 1})
	var gate sync.RWMutex
	var lose atomic.Bool
	f.intercept(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		resp, err := next.RoundTrip(r)
		switch ofServers := err == nil && strings.Contains(r.URL.Path, "/baremetaldefs"); {
		case ofServers && r.URL.Query().Has("watch"):
			resp.Body = gatedBody{resp.Body, &gate}
		case ofServers && r.Method == http.MethodPatch && lose.Swap(false):
			return nil, errors.Join(errors.New("the reply is lost"), resp.Body.Close())
		}
		return resp, err
	})
	f.run()
	p := f.served(0)
	f.scale(p, 1)
	f.await(p, "Leased")
	f.scale(p, 0)
	s := f.server("s1")
	f.until(s, func() bool { return s.Status.Lease == nil && len(s.Finalizers) == 0 })
	f.await(f.pool("probe", 0), "Leased")

	gate.Lock()
	open := sync.OnceFunc(gate.Unlock)
	defer open()
	lose.Store(true)
	f.scale(p, 1)
	f.until(s, func() bool { return s.Status.Lease != nil })
	f.annotate(p, "reconcile", "again")
	f.await(f.pool("db", 1), "QuotaExceeded")
	open()
	f.await(p, "Leased")
	testkit.Must(t, f.settled(1, p))
}

// lose removes a resource, and returns what a backup tool would create again.
func (f *fixture) lose(obj client.Object) client.Object {
	backup := get(f, obj).DeepCopyObject().(client.Object)
	f.patch(obj, unfinalize)
	f.delete(obj)
	backup.SetUID("")
	backup.SetResourceVersion("")
	return backup
}

func TestARestoreNeverFreesOrStopsAServerInUse(t *testing.T) {
	f := setup(t, 2)
	process := f.run()
	p := f.served(2)
	process.Stop()
	kept, lost := get(f, f.server("s1")), f.server("s2")
	status, err := json.Marshal(map[string]any{"status": kept.Status})
	testkit.Must(t, err)
	for _, obj := range []client.Object{f.acme(), kept, lost} {
		f.create(f.lose(obj))
	}
	tenants := []client.Object{f.lose(f.secretOf("s1")), f.lose(f.secretOf("s2")), f.lose(p), f.lose(f.host("s1")), f.lose(f.host("s2"))}
	f.patch(kept, string(status))
	f.bmc.SetSystem("1", running)
	f.bmc.SetSystem("2", running)

	f.run()
	f.await(lost, "Quarantined", "lost its lease")
	f.await(kept, "Restoring")
	for _, obj := range tenants {
		f.create(obj)
	}
	f.await(kept, "Leased")
	f.await(p, "NoMatchingHost", "has 1")
	testkit.Equal(t, []string{"s1"}, p.Status.Hosts)
	testkit.Equal(t, []int{200, 401}, []int{f.status(get(f, f.secretOf("s1")), "1"), f.status(get(f, f.secretOf("s2")), "2")})
	f.clear(lost)
	f.await(lost, "OldHostExists")
	testkit.Equal(t, []redfishtest.System{running, running}, []redfishtest.System{f.bmc.System("1"), f.bmc.System("2")})

	f.delete(f.host("s2"))
	f.await(p, "Leased")
	testkit.Equal(t, redfishtest.System{}, f.bmc.System("2"))
	f.checkDeliveries()
}

func TestOneMoreHostIsCheapAndARestartWritesNothing(t *testing.T) {
	const n = 201
	f := setup(t, 3)
	// All but the last by name are in quarantine.
	for i := 4; i <= n; i++ {
		s := f.newServer(i)
		s.Name, s.Annotations = fmt.Sprint("q", i), map[string]string{baremetal.LeaseAnnotation: "lost"}
		f.create(s)
	}
	process := f.run()
	for _, name := range []string{"s1", "s2", "s3"} {
		f.await(f.server(name), "Free")
	}
	p, short, user := f.pool("web", 2), f.pool("short", 1, func(p *pool) { p.Spec.Constraints = []baremetal.Label{{Label: "gpu"}} }), f.acme()
	f.await(p, "Leased")
	f.await(short, "NoMatchingHost")
	f.until(user, func() bool {
		return user.Status.Leased == 2 && !slices.ContainsFunc(f.servers(), func(s server) bool { return s.Status.Phase == "" })
	})

	var lists atomic.Int32
	f.intercept(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		// A collection's path ends in namespaces/NAME/PLURAL.
		if parts := strings.Split(r.URL.Path, "/"); r.Method == http.MethodGet && !r.URL.Query().Has("watch") && slices.Index(parts, "namespaces") == len(parts)-3 {
			lists.Add(1)
		}
		return next.RoundTrip(r)
	})
	before := process.Writes()
	f.scale(p, 3)
	f.await(p, "Leased")
	f.until(user, func() bool { return user.Status.Leased == 3 })
	process.Stop()
	if writes := process.Writes() - before; writes > 8 || lists.Load() > 0 {
		t.Errorf("one more host took %d writes and %d lists", writes, lists.Load())
	}

	serving := make(chan int, 1)
	secret := get(f, f.secretOf("s3"))
	f.opts.Serve = func(context.Context) error { serving <- f.status(secret, "4"); return nil }
	process = f.run()
	testkit.Equal(t, http.StatusForbidden, <-serving) // so the password is known by then
	f.until(user, func() bool { return process.Reconciled() == n+3 })
	process.Stop()
	testkit.Equal(t, 0, process.Writes()+process.Events())
	testkit.Equal(t, true, lists.Load() > 0)
	testkit.Equal(t, nil, f.bmc.Log())
}
