package controllertest

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/internal/transport"
)

// A Controller is a program under test.
type Controller struct {
	// Setup adds the controllers to a new manager. It should send the HTTP
	// requests of any backend through wire, so that they count and can be cut.
	Setup func(mgr manager.Manager, wire func(http.RoundTripper) http.RoundTripper) error
	// Config is whom it runs as; the administrator if nil.
	Config *rest.Config
	// Namespaces limits what it sees, so that tests can share a control plane.
	Namespaces []string
}

// A Process is one run of a [Controller], with its own memory.
type Process struct {
	stop           func()
	writes, events atomic.Int64
	activity       activity

	// lastWrite is the write whose reply is lost, after which nothing gets out.
	lastWrite int64
	cut       atomic.Bool
}

// Run starts a controller, which stops with the test at the latest.
func (p *ControlPlane) Run(t testing.TB, c Controller) *Process {
	t.Helper()
	return p.run(t, c, 0)
}

func (p *ControlPlane) run(t testing.TB, c Controller, lastWrite int) *Process {
	t.Helper()
	process := &Process{lastWrite: int64(lastWrite)}
	if c.Config == nil {
		c.Config = p.Config
	}
	c.Config = rest.CopyConfig(c.Config)
	c.Config.Wrap(process.wire)
	opts := manager.Options{
		Scheme:     runtime.NewScheme(),
		Logger:     logr.New(reconcileLog{activity: &process.activity}),
		Cache:      cache.Options{DefaultNamespaces: controllers.InNamespaces(c.Namespaces...)},
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	}
	mgr, err := manager.New(c.Config, opts)
	if err == nil {
		err = errors.Join(clientgoscheme.AddToScheme(opts.Scheme), c.Setup(mgr, process.wire))
	}
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- mgr.Start(ctx) }()
	process.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil && !process.cut.Load() {
			t.Errorf("the manager ended with: %v", err)
		}
		process.cut.Store(true) // no goroutine outlives a real process
	})
	t.Cleanup(func() {
		if process.stop(); t.Failed() {
			t.Logf("the controller's errors: %q", process.activity.errors())
		}
	})
	return process
}

// Stop ends the process and waits for its reconcilers.
func (p *Process) Stop() { p.stop() }

// Writes returns how many writes the process has sent to Kubernetes and its
// backend, accepted or not. Events and Leases are left out.
func (p *Process) Writes() int { return int(p.writes.Load()) }

// Events returns how many writes of events the process has sent.
func (p *Process) Events() int { return int(p.events.Load()) }

// Reconciled returns how many different resources have been through a
// reconciler. Wait for it before asserting that nothing was written.
func (p *Process) Reconciled() int { return p.activity.resources() }

var errCut = errors.New("controllertest: the process has crashed")

func (p *Process) wire(next http.RoundTripper) http.RoundTripper {
	return transport.Func(func(r *http.Request) (*http.Response, error) {
		segments := strings.Split(r.URL.Path, "/")
		switch {
		case p.cut.Load() && slices.Contains(segments, "events"):
			return droppedEvent(), nil
		case p.cut.Load():
			return nil, errCut
		case r.Method == http.MethodGet || slices.Contains(segments, "leases"):
			return next.RoundTrip(r)
		case slices.Contains(segments, "events"):
			p.events.Add(1)
			return next.RoundTrip(r)
		}
		n := p.writes.Add(1)
		switch {
		case p.lastWrite == 0 || n < p.lastWrite:
			return next.RoundTrip(r)
		case n == p.lastWrite:
			if resp, err := next.RoundTrip(r); err == nil {
				resp.Body.Close()
			}
			p.cut.Store(true)
		}
		return nil, errCut
	})
}

// droppedEvent is the one refusal that client-go neither logs nor retries.
func droppedEvent() *http.Response {
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusConflict)
	_, _ = w.WriteString(`{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"AlreadyExists","code":409}`)
	return w.Result()
}
