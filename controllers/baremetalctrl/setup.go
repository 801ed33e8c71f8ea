// Package baremetalctrl lends the servers of an inventory to tenants' pools, as
// Metal3 BareMetalHosts whose BMCs are behind a proxy.
//
// A Pooldef's reconciler decides, in the [Broker]'s memory, which servers come
// and go. A Baremetaldef's reconciler carries that out, and alone writes its lease.
package baremetalctrl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
)

// +kubebuilder:rbac:groups="",resources=events,verbs=create;patch
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=metal3.io,resources=baremetalhosts,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=baremetal.netclaim.io,resources=baremetaldefs;pooldefs;poolusers,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=baremetal.netclaim.io,resources=baremetaldefs/status;pooldefs/status;poolusers/status,verbs=patch

const (
	// LeaderElectionID is the broker's lease. Quotas hold only with one broker
	// at work in a cluster.
	LeaderElectionID = "baremetal.netclaim.io"
	// DefaultReleaseDeadline is the default of [Options.ReleaseDeadline].
	DefaultReleaseDeadline = 30 * time.Minute

	resync = baremetal.MilliResyncPeriod * time.Millisecond
	// catchUp is the pause that lets the cache see a write.
	catchUp = 20 * time.Millisecond
)

// Options configure the controllers. Namespace and ProxyAddress are required.
type Options struct {
	// Namespace holds the Baremetaldefs, the PoolUsers and their Secrets. No
	// tenant may have access to it.
	Namespace string
	// ProxyAddress is the host[:port] at which Ironic reaches the proxy.
	ProxyAddress string
	// DisableProxyVerification has new BareMetalHosts accept any certificate
	// from the proxy.
	DisableProxyVerification bool
	// Serve, if set, serves the proxy until its context ends. It is called in
	// the leader alone, once the backend knows the stored leases.
	Serve func(context.Context) error
	// ReleaseDeadline is how long a tenant keeps its access while Metal3 deletes
	// a host. Zero means [DefaultReleaseDeadline].
	ReleaseDeadline time.Duration
	// Workers is how many resources of each kind are served at once. Zero means
	// 256 servers, of which 32 talk to Kubernetes while the others wait for
	// BMCs, and 32 pools and users.
	Workers int
}

// Validate names the first option that is wrong.
func (o Options) Validate() error {
	_, err := o.clean()
	return err
}

func (o Options) clean() (Options, error) {
	if o.Namespace = strings.TrimSpace(o.Namespace); len(validation.IsDNS1123Label(o.Namespace)) > 0 {
		return o, fmt.Errorf("the broker's namespace must be the name of a namespace, not %q", o.Namespace)
	}
	host := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(o.ProxyAddress)), "https://"), "/")
	address, err := baremetal.ParseAddress("redfish://" + host + "/redfish/v1/Systems/1")
	switch {
	case err != nil:
		return o, fmt.Errorf("the proxy's address must be the host[:port] at which Ironic reaches it, not %q", o.ProxyAddress)
	case o.ReleaseDeadline < 0:
		return o, fmt.Errorf("the release deadline must be positive, not %v", o.ReleaseDeadline)
	}
	o.ProxyAddress, o.ReleaseDeadline = address.Host, cmp.Or(o.ReleaseDeadline, DefaultReleaseDeadline)
	return o, nil
}

// Setup adds the three controllers, and their kinds and metrics, to the manager.
func Setup(mgr manager.Manager, backend baremetal.Backend, opts Options) error {
	r, err := New(mgr, backend, opts)
	if err != nil {
		return err
	}
	return errors.Join(
		r.Baremetaldef.SetupWithManager(mgr), r.Pooldef.SetupWithManager(mgr), r.PoolUser.SetupWithManager(mgr),
		mgr.Add(poolGauges(mgr.GetCache())),
	)
}

// Reconcilers are the three controllers, for a program that sets them up
// itself. It must run all three.
type Reconcilers struct {
	Baremetaldef *BaremetaldefReconciler
	Pooldef      *PooldefReconciler
	PoolUser     *PoolUserReconciler
}

// New adds the kinds to the manager's scheme and returns their reconcilers,
// none of them running yet. They share a [Broker] and the manager's client.
func New(mgr manager.Manager, backend baremetal.Backend, opts Options) (*Reconcilers, error) {
	broker, err := newBroker(mgr, backend, opts)
	if err != nil {
		return nil, err
	}
	c := mgr.GetClient()
	return &Reconcilers{
		&BaremetaldefReconciler{Client: c, Broker: broker}, &PooldefReconciler{Client: c, Broker: broker}, &PoolUserReconciler{Client: c, Broker: broker},
	}, nil
}

// AddToScheme registers every kind that the controllers use.
func AddToScheme(s *runtime.Scheme) error {
	return errors.Join(v1alpha1.AddToScheme(s), metal3.AddToScheme(s), corev1.AddToScheme(s))
}
