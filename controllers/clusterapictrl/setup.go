// Package clusterapictrl is an IPAM provider for Cluster API. It serves the
// IPAddressClaims that name an IPPool or GlobalIPPool, with addresses from the
// pool's own list or from NetBox.
//
// Package ipam/clusterapi decides; this one reads and writes the resources.
package clusterapictrl

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/internal/watch"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/ipam/clusterapi"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxapi"
)

// +kubebuilder:rbac:groups="",resources=events,verbs=create;patch
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;patch
// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusters,verbs=get;list;watch
// +kubebuilder:rbac:groups=ipam.cluster.x-k8s.io,resources=ipaddressclaims,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=ipam.cluster.x-k8s.io,resources=ipaddressclaims/status,verbs=patch
// +kubebuilder:rbac:groups=ipam.cluster.x-k8s.io,resources=ipaddressclaims/finalizers,verbs=update
// +kubebuilder:rbac:groups=ipam.cluster.x-k8s.io,resources=ipaddresses,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=ipam.netclaim.io,resources=ippools;globalippools,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=ipam.netclaim.io,resources=ippools/status;globalippools/status,verbs=patch
// +kubebuilder:rbac:groups=ipam.netclaim.io,resources=ippools/finalizers;globalippools/finalizers,verbs=update

// LeaderElectionID is the lease to hold. In-cluster pools are safe only while
// one process serves them.
const LeaderElectionID = "clusterapi.ipam.netclaim.io"

// Options configure the provider. None is required.
type Options struct {
	// Namespace, if set, has only that namespace's IPPools served, and no
	// GlobalIPPool. The addresses in others are still kept clear of.
	Namespace string
	// Workers is how many claims are served at once, and so the most that share
	// a NetBox request. Zero means [controllers.DefaultWorkers].
	Workers int
	// Grace is as in [netbox.Options], and also how long an IPAddress that is
	// restored from backup waits for its claim or pool. Zero means
	// [netbox.DefaultGrace].
	Grace time.Duration
	// NetBox configures the connections of IPPools. Its TLS is replaced by
	// what trusts the CA in the pool's Secret.
	NetBox netboxapi.Options
}

// AddToScheme registers every kind that the provider uses.
func AddToScheme(s *runtime.Scheme) error {
	return errors.Join(v1alpha1.AddToScheme(s), ipamv1.AddToScheme(s), clusterv1.AddToScheme(s), corev1.AddToScheme(s))
}

// Setup adds the provider, and its kinds and metrics, to the manager. The backend
// is the NetBox of GlobalIPPools, and may be nil; an IPPool never uses it.
//
// To serve a GlobalIPPool, the manager's cache must show every namespace that
// has claims on it.
func Setup(mgr manager.Manager, backend netbox.Backend, opts Options) error {
	if err := AddToScheme(mgr.GetScheme()); err != nil {
		return err
	}
	opts.Grace = cmp.Or(opts.Grace, netbox.DefaultGrace)
	p := &provider{
		opts: opts, backend: backend, client: mgr.GetClient(), cache: mgr.GetCache(), live: mgr.GetAPIReader(),
		pools: map[clusterapi.PoolKey]*pool{},
	}
	return errors.Join(
		p.index(context.Background()),
		p.setupClaims(mgr),
		setupPools[*v1alpha1.IPPool](p, mgr, "netclaim-ippool", &p.poolQueue),
		setupPools[*v1alpha1.GlobalIPPool](p, mgr, "netclaim-globalippool", &p.globalQueue),
		mgr.Add(p.poolGauges()),
	)
}

// provider is what the three controllers share.
type provider struct {
	opts    Options
	backend netbox.Backend
	client  client.Client
	cache   cache.Cache
	// live reads past the cache.
	live client.Reader

	// mu makes one step of reading the cache and telling the book, so that the
	// book never goes back in time. It guards loaded and pools.
	mu     sync.Mutex
	loaded bool
	pools  map[clusterapi.PoolKey]*pool
	book   clusterapi.Book

	clusters                           sync.Map // of clusterState, by name
	made                               sync.Map // the names of new IPAddresses that the watch has yet to show
	waiting                            controllers.Waitlist[shortage]
	claimQueue, poolQueue, globalQueue watch.Waker
}

// serves reports whether a pool is this process's.
func (p *provider) serves(key clusterapi.PoolKey) bool {
	return key.Name != "" && (p.opts.Namespace == "" || key.Namespace == p.opts.Namespace)
}
