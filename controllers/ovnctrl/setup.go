// Package ovnctrl runs the four controller.cloudovn.io kinds, in place of
// cloudovn. Package ovn decides; this one reads the resources, reports on them,
// and applies them again when their rows change.
package ovnctrl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/ovn"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
)

// +kubebuilder:rbac:groups="",resources=events,verbs=create;patch
// +kubebuilder:rbac:groups=controller.cloudovn.io,resources=vpcs;subnets;routetables;underlaynetworks,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=controller.cloudovn.io,resources=vpcs/status;subnets/status;routetables/status;underlaynetworks/status,verbs=patch

// LeaderElectionID is cloudovn's lease. Use it, so that the two never run at once.
const LeaderElectionID = "beab1c1e.cloudovn.io"

// DefaultGrace is the default of [Options.Grace].
const DefaultGrace = 30 * time.Second

// linger lets a stream of resources share transactions, each of which costs
// ovn-northd a pass.
const linger = 100 * time.Millisecond

// Options configure the controllers. Only Instance is required.
type Options struct {
	// Instance is as in [ovn.Options].
	Instance string
	// Grace is how long rows outlast a resource that vanished without its
	// finalizer, in case it is being restored. Each resource that comes back
	// for its rows starts the time again for the others. Zero means [DefaultGrace].
	Grace time.Duration
	// Workers is how many resources of each kind are served at once, and so the
	// most that share a transaction. Zero means [controllers.DefaultWorkers].
	Workers int
}

// Setup adds all four controllers, and their kinds and metrics, to the manager.
// Its cache must see all namespaces.
func Setup(mgr manager.Manager, backend ovn.Backend, opts Options) error {
	r, err := New(mgr, backend, opts)
	if err != nil {
		return err
	}
	return errors.Join(
		r.VPC.SetupWithManager(mgr), r.Subnet.SetupWithManager(mgr),
		r.RouteTable.SetupWithManager(mgr), r.UnderlayNetwork.SetupWithManager(mgr),
		mgr.Add(poolGauges(mgr.GetCache())),
	)
}

// Reconcilers are the four controllers, for a program that runs only some. It
// still needs the CRDs of all, and the right to read them.
type Reconcilers struct {
	VPC             *VPCReconciler
	Subnet          *SubnetReconciler
	RouteTable      *RouteTableReconciler
	UnderlayNetwork *UnderlayNetworkReconciler
}

// The reconcilers. Each has Reconcile and SetupWithManager; get them from [New].
type (
	// VPCReconciler reconciles VPCs.
	VPCReconciler struct {
		client.Client
		Scheme *runtime.Scheme
		*reconciler[*v1.VPC]
	}
	// SubnetReconciler reconciles Subnets.
	SubnetReconciler struct {
		client.Client
		Scheme *runtime.Scheme
		*reconciler[*v1.Subnet]
	}
	// RouteTableReconciler reconciles RouteTables.
	RouteTableReconciler struct {
		client.Client
		Scheme *runtime.Scheme
		*reconciler[*v1.RouteTable]
	}
	// UnderlayNetworkReconciler reconciles UnderlayNetworks.
	UnderlayNetworkReconciler struct {
		client.Client
		Scheme *runtime.Scheme
		*reconciler[*v1.UnderlayNetwork]
	}
)

// env is what all four reconcilers share.
type env struct {
	opts   Options
	ovn    *ovn.Client
	client client.Client
	// live reads past the cache.
	live  client.Reader
	kinds map[ovn.Kind]*kind
	// given has a [holding] for each resource, which a status may not show yet.
	given   sync.Map
	sweeper *sweeper
	// The first reconciler to be set up adds the sweeper, and the first to start
	// watches the rows.
	addSweeper, watchRows sync.Once
}

// AddToScheme registers every kind that the controllers use.
func AddToScheme(s *runtime.Scheme) error { return v1.AddToScheme(s) }

// New adds the kinds to the manager's scheme and returns their reconcilers,
// none of them running yet.
func New(mgr manager.Manager, backend ovn.Backend, opts Options) (*Reconcilers, error) {
	if opts.Grace = cmp.Or(opts.Grace, DefaultGrace); opts.Grace < 0 {
		return nil, fmt.Errorf("the grace of %v is negative", opts.Grace)
	}
	e := &env{opts: opts, kinds: newKinds()}
	e.sweeper = &sweeper{env: e}
	var err error
	if e.ovn, err = ovn.NewClient(metered(backend), ovn.Options{Instance: opts.Instance, Claims: e.claims, Linger: linger}); err != nil {
		return nil, err
	}
	e.client, e.live = mgr.GetClient(), mgr.GetAPIReader()
	if err := AddToScheme(mgr.GetScheme()); err != nil {
		return nil, err
	}
	for _, k := range e.kinds {
		if err := mgr.GetFieldIndexer().IndexField(context.Background(), k.newObject(), referenceIndex, indexReferences); err != nil {
			return nil, err
		}
	}
	c, scheme := mgr.GetClient(), mgr.GetScheme()
	return &Reconcilers{
		&VPCReconciler{c, scheme, newReconciler[*v1.VPC](mgr, e)},
		&SubnetReconciler{c, scheme, newReconciler[*v1.Subnet](mgr, e)},
		&RouteTableReconciler{c, scheme, newReconciler[*v1.RouteTable](mgr, e)},
		&UnderlayNetworkReconciler{c, scheme, newReconciler[*v1.UnderlayNetwork](mgr, e)},
	}, nil
}
