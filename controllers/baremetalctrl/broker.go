package baremetalctrl

import (
	"errors"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
)

// maxTurns is how many servers write to Kubernetes at once. With more, its
// watches fall behind. The other workers are for waiting on BMCs.
const maxTurns = 32

// A Broker is what the three reconcilers share: who has which server, and the
// proxy. It stores nothing of its own; a new leader rebuilds it from the leases.
// [New] makes one.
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
	// bmcErrors has what the backend last reported of each server's BMC.
	bmcErrors sync.Map
}

func newBroker(mgr manager.Manager, backend baremetal.Backend, opts Options) (*Broker, error) {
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

// abandoned is true of a server that is being deleted and that we do not hold.
func abandoned(def *v1alpha1.Baremetaldef) bool {
	return def.DeletionTimestamp != nil && !controllerutil.ContainsFinalizer(def, baremetal.Finalizer)
}
