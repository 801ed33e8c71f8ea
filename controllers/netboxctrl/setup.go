// Package netboxctrl runs the six netbox.dev kinds, in place of netbox-operator.
//
// An IpAddress, Prefix or IpRange keeps one object in NetBox. A claim has
// NetBox choose a value, and then owns such a resource as its child.
package netboxctrl

import (
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
)

// +kubebuilder:rbac:groups="",resources=events,verbs=create;patch
// +kubebuilder:rbac:groups=netbox.dev,resources=ipaddressclaims;prefixclaims;iprangeclaims,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=netbox.dev,resources=ipaddresses;prefixes;ipranges,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=netbox.dev,resources=ipaddressclaims/status;prefixclaims/status;iprangeclaims/status;ipaddresses/status;prefixes/status;ipranges/status,verbs=patch
// +kubebuilder:rbac:groups=netbox.dev,resources=ipaddressclaims/finalizers;prefixclaims/finalizers;iprangeclaims/finalizers,verbs=update

// LeaderElectionID is netbox-operator's lease. Use it, so that the two never
// run at once.
const LeaderElectionID = "9a39d07a.netbox.dev"

// linger lets ten calls share a request at the pace of Kubernetes' garbage
// collector, which deletes 20 resources a second.
const linger = 500 * time.Millisecond

// Options configure the controllers. Only Instance is required.
type Options struct {
	// Instance, HashField and Grace are as in [netbox.Options]. Grace is also
	// how long a child that is restored from backup waits for its claim.
	Instance, HashField string
	Grace               time.Duration
	// Workers is how many resources of each kind are served at once, and so
	// the most that share a request. Zero means [controllers.DefaultWorkers].
	Workers int
	// NextCheck says when to compare settled resources with NetBox again. They
	// are always compared at start and when the cache resyncs, by default
	// every ten hours.
	NextCheck func(now time.Time) time.Time
}

// Setup adds all six controllers, and their kinds and metrics, to the manager. Its
// cache may be limited to some namespaces.
func Setup(mgr manager.Manager, backend netbox.Backend, opts Options) error {
	r, err := New(mgr, backend, opts)
	if err != nil {
		return err
	}
	return errors.Join(
		r.IpAddress.SetupWithManager(mgr), r.IpAddressClaim.SetupWithManager(mgr),
		r.Prefix.SetupWithManager(mgr), r.PrefixClaim.SetupWithManager(mgr),
		r.IpRange.SetupWithManager(mgr), r.IpRangeClaim.SetupWithManager(mgr),
		mgr.Add(poolGauges(mgr.GetCache())),
	)
}

// Reconcilers are the six controllers, for a program that runs only some. A
// claim's needs that of its child.
type Reconcilers struct {
	IpAddress      *IpAddressReconciler
	IpAddressClaim *IpAddressClaimReconciler
	Prefix         *PrefixReconciler
	PrefixClaim    *PrefixClaimReconciler
	IpRange        *IpRangeReconciler
	IpRangeClaim   *IpRangeClaimReconciler
}

// The reconcilers. Each has Reconcile and SetupWithManager; get them from [New].
type (
	// IpAddressReconciler reconciles IpAddresses.
	IpAddressReconciler struct {
		*resources[*v1.IpAddressClaim, *v1.IpAddress]
	}
	// IpAddressClaimReconciler reconciles IpAddressClaims.
	IpAddressClaimReconciler struct {
		*claims[*v1.IpAddressClaim, *v1.IpAddress]
	}
	// PrefixReconciler reconciles Prefixes.
	PrefixReconciler struct {
		*resources[*v1.PrefixClaim, *v1.Prefix]
	}
	// PrefixClaimReconciler reconciles PrefixClaims.
	PrefixClaimReconciler struct {
		*claims[*v1.PrefixClaim, *v1.Prefix]
	}
	// IpRangeReconciler reconciles IpRanges.
	IpRangeReconciler struct {
		*resources[*v1.IpRangeClaim, *v1.IpRange]
	}
	// IpRangeClaimReconciler reconciles IpRangeClaims.
	IpRangeClaimReconciler struct {
		*claims[*v1.IpRangeClaim, *v1.IpRange]
	}
)

// AddToScheme registers every kind that the controllers use.
func AddToScheme(s *runtime.Scheme) error { return v1.AddToScheme(s) }

// New adds the kinds to the manager's scheme and returns their reconcilers,
// none of them running yet.
func New(mgr manager.Manager, backend netbox.Backend, opts Options) (*Reconcilers, error) {
	e, err := newEnv(mgr, backend, opts, nil)
	if err != nil {
		return nil, err
	}
	return e.reconcilers(), nil
}

// env is what all six reconcilers share.
type env struct {
	opts   Options
	netbox *netbox.Client
	client client.Client
	// live reads past the cache.
	live      client.Reader
	recorder  *conditions.EventStatusRecorder
	waitlists []*controllers.Waitlist[shortage]
}

func newEnv(c cluster.Cluster, backend netbox.Backend, opts Options, dryRun func(string)) (*env, error) {
	nb, err := netbox.NewClient(backend, netbox.Options{
		Instance: opts.Instance, HashField: opts.HashField, Grace: opts.Grace, Linger: linger, DryRun: dryRun,
	})
	if err != nil {
		return nil, err
	}
	opts.Instance, opts.HashField, opts.Grace = nb.Options().Instance, nb.Options().HashField, nb.Options().Grace
	return &env{
		opts: opts, netbox: nb, client: c.GetClient(), live: c.GetAPIReader(), recorder: controllers.NewRecorder(c),
	}, AddToScheme(c.GetScheme())
}

func (e *env) reconcilers() *Reconcilers {
	address, prefix, ipRange := newPair(e, addresses), newPair(e, prefixes), newPair(e, ranges)
	return &Reconcilers{
		&IpAddressReconciler{newResources(address)}, &IpAddressClaimReconciler{newClaims(address)},
		&PrefixReconciler{newResources(prefix)}, &PrefixClaimReconciler{newClaims(prefix)},
		&IpRangeReconciler{newResources(ipRange)}, &IpRangeClaimReconciler{newClaims(ipRange)},
	}
}
