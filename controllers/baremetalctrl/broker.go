package baremetalctrl

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
)

const (
	pageSize    = 250
	listTimeout = 2 * time.Minute
	// maxTurns is how many servers write to Kubernetes at once. With more, its
	// watches fall behind. The other workers are for waiting on BMCs.
	maxTurns = 32
	// serveDelay is the longest that one stuck server keeps the proxy from starting.
	serveDelay = 30 * time.Second
)

// A Broker is what the three reconcilers share: who has which server, and the
// proxy. It stores nothing of its own; a new leader rebuilds it from the leases.
type Broker struct {
	opts     Options
	backend  baremetal.Backend
	ledger   *ledger
	secrets  *secrets
	recorder *conditions.EventStatusRecorder
	// live reads past the cache.
	live  client.Reader
	turns chan struct{}

	loading sync.Mutex
	loaded  atomic.Bool
	// unknown has the leased servers that the backend has yet to be told of.
	unknown sync.Map
	// issued has each server's newest password until the lease has its hash.
	issued sync.Map // of issue
	// delivered has the time at which a server's host was made, until the cache
	// has shown both that and its Secret.
	delivered sync.Map
	// bundle is the CA bundle that was seen last.
	bundle atomic.Pointer[string]
	// refusals has the errors of BMCs that refuse our credentials.
	refusals sync.Map
}

type issue struct{ lease, hash string }

// NewBroker adds the kinds to the manager's scheme, and returns the Broker for
// a program that sets up the reconcilers itself. It needs all three.
func NewBroker(mgr manager.Manager, backend baremetal.Backend, opts Options) (*Broker, error) {
	opts, err := opts.clean()
	if err != nil {
		return nil, err
	}
	if backend == nil {
		return nil, errors.New("the broker needs a backend, such as a redfish.Proxy")
	}
	b := &Broker{
		opts: opts, backend: backend, ledger: newLedger(opts.Namespace), recorder: controllers.NewRecorder(mgr),
		turns: make(chan struct{}, maxTurns), live: mgr.GetAPIReader(), secrets: &secrets{cache: mgr.GetCache(), live: mgr.GetAPIReader()},
	}
	if opts.Serve != nil {
		err = mgr.Add(manager.RunnableFunc(b.serve))
	}
	return b, errors.Join(err, AddToScheme(mgr.GetScheme()))
}

// load fills the ledger on its first call. The cache will not do: it may still
// lack the last leases that the leader before us wrote.
func (b *Broker) load(ctx context.Context) error {
	if b.loaded.Load() {
		return nil
	}
	b.loading.Lock()
	defer b.loading.Unlock()
	if b.loaded.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	var all []server
	for next, more := "", true; more; {
		var page v1alpha1.BaremetaldefList
		if err := b.live.List(ctx, &page, client.InNamespace(b.opts.Namespace), client.Limit(pageSize), client.Continue(next)); err != nil {
			return fmt.Errorf("loading the leases: %w", err)
		}
		for i := range page.Items {
			if def := &page.Items[i]; !abandoned(def) {
				all = append(all, digest(def))
			}
		}
		next, more = page.Continue, page.Continue != ""
	}
	for _, s := range all {
		if s.lease != nil {
			b.unknown.Store(s.name, true)
		}
	}
	b.ledger.load(all)
	b.loaded.Store(true)
	return nil
}

// ifLoaded passes on an event, unless a list that is newer is still to come.
func (b *Broker) ifLoaded(obj client.Object, f func(*v1alpha1.Baremetaldef)) {
	b.loading.Lock()
	defer b.loading.Unlock()
	if b.loaded.Load() && !b.foreign(obj) {
		f(obj.(*v1alpha1.Baremetaldef))
	}
}

// serve waits, so that a valid password gets no 401 just after a restart.
func (b *Broker) serve(ctx context.Context) error {
	// The reconcilers report a list that fails.
	_ = wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) { return b.load(ctx) == nil, nil })
	_ = wait.PollUntilContextTimeout(ctx, catchUp, serveDelay, true, func(context.Context) (bool, error) {
		for range b.unknown.Range {
			return false, nil
		}
		return true, nil
	})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // The manager is stopping.
	}
	return b.opts.Serve(ctx)
}

// admit has the backend let in just what a server's lease, which may be nil, allows.
func (b *Broker) admit(name string, lease *v1alpha1.Lease, bmc baremetal.BMC) {
	defer b.unknown.Delete(name)
	live := lease != nil && (lease.Release == nil || !lease.Release.Revoked)
	if stored, ok := b.issued.Load(name); ok {
		if newest := stored.(issue); live && newest.lease == lease.ID && newest.hash != lease.PasswordHash {
			lease.PasswordHash = newest.hash
		} else {
			b.issued.Delete(name)
		}
	}
	if !live || lease.PasswordHash == "" {
		b.backend.Revoke(name)
		return
	}
	b.backend.Grant(name, baremetal.Access{Username: username(lease), PasswordHash: lease.PasswordHash, BMC: bmc, Report: func(err error) {
		if err != nil {
			b.refusals.Store(name, err)
		} else {
			b.refusals.Delete(name)
		}
		b.ledger.wakeServer(name)
	}})
}

// reset gives up the caller's turn while it waits for the BMC.
func (b *Broker) reset(ctx context.Context, bmc baremetal.BMC) error {
	<-b.turns
	defer func() { b.turns <- struct{}{} }()
	return b.backend.Reset(ctx, bmc)
}

// share keeps one copy of a CA bundle, which most servers have in common.
func (b *Broker) share(bundle string) string {
	if last := b.bundle.Load(); last != nil && *last == bundle {
		return *last
	}
	b.bundle.Store(&bundle)
	return bundle
}

func username(lease *v1alpha1.Lease) string { return "lease-" + lease.ID }

func (b *Broker) key(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: b.opts.Namespace, Name: name}
}

// foreign is true of a Baremetaldef or PoolUser that does not count.
func (b *Broker) foreign(obj client.Object) bool { return obj.GetNamespace() != b.opts.Namespace }

// anothers is true of a foreign resource that a broker has served. It is left
// alone, so that a wrong namespace in our options does no harm.
func (b *Broker) anothers(obj client.Object) bool {
	return b.foreign(obj) && controllerutil.ContainsFinalizer(obj, baremetal.Finalizer)
}

var outside = controllers.Invalid("WrongNamespace", errors.New("this kind counts only in the broker's namespace"))

// abandoned is true of a server that is being deleted and that we do not hold.
func abandoned(def *v1alpha1.Baremetaldef) bool {
	return def.DeletionTimestamp != nil && !controllerutil.ContainsFinalizer(def, baremetal.Finalizer)
}

// watched waits for what a watch will show.
func watched(reason, format string, args ...any) controllers.Outcome {
	return controllers.Waiting(reason, fmt.Sprintf(format, args...)).After(0)
}

func kubernetesError(err error) controllers.Outcome {
	return controllers.Failed("KubernetesError", err)
}
