// Package floatingipctrl runs the three openstack.repl.info kinds, in place of
// openstack-fip-controller.
//
// A FloatingIP's reconciler is the only one that writes to its address. An
// Associate tells it where the address belongs and reports what came of that. A
// FloatingIPSet keeps one of each for every matching node.
package floatingipctrl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/internal/watch"
)

// +kubebuilder:rbac:groups="",resources=events,verbs=create;patch
// +kubebuilder:rbac:groups="",resources=nodes,verbs=get;list;watch
// +kubebuilder:rbac:groups=openstack.repl.info,resources=floatingipsets,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=openstack.repl.info,resources=floatingips;floatingipassociates,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=openstack.repl.info,resources=floatingips/status;floatingipassociates/status;floatingipsets/status,verbs=patch
// +kubebuilder:rbac:groups=openstack.repl.info,resources=floatingipsets/finalizers,verbs=update

// LeaderElectionID names the lease. Run only one process at a time.
const LeaderElectionID = "floatingip.netclaim.io"

// DefaultCheckInterval is how often all addresses are compared with Neutron.
const DefaultCheckInterval = 30 * time.Second

// Options configure the controllers. Only Instance is required.
type Options struct {
	// Instance, Writes and Grace are as in [floatingip.Options].
	Instance string
	Writes   int
	Grace    time.Duration
	// Namespaces must be those of the manager's cache, if that does not see all.
	Namespaces []string
	// Workers is how many resources of each kind are served at once. Zero means
	// [controllers.DefaultWorkers].
	Workers int
	// CheckInterval is the time between two lists of the project's addresses,
	// which find drift and strays. Zero means [DefaultCheckInterval].
	CheckInterval time.Duration
}

// Setup adds all three controllers, and their kinds and metrics, to the manager.
// It fails unless the cluster has our CRD for FloatingIP.
func Setup(mgr manager.Manager, backend floatingip.Backend, opts Options) error {
	r, err := New(mgr, backend, opts)
	if err != nil {
		return err
	}
	if err := checkCRD(mgr.GetAPIReader()); err != nil {
		return err
	}
	return errors.Join(
		r.FloatingIP.SetupWithManager(mgr), r.Associate.SetupWithManager(mgr), r.Set.SetupWithManager(mgr),
		mgr.Add(poolGauges(mgr.GetCache())),
	)
}

// Add adds the FloatingIPSet controller alone, which needs no credentials. The
// other two must run elsewhere; see [New]. Unlike with [Setup], a Set then finds
// the address of a lost child only if the same node still needs it.
func Add(mgr manager.Manager) error {
	if err := AddToScheme(mgr.GetScheme()); err != nil {
		return err
	}
	return newSets(mgr, nil, 0).SetupWithManager(mgr)
}

// Reconcilers are the three controllers, for a program that runs only some.
type Reconcilers struct {
	FloatingIP *ReconcileFloatingIP
	Associate  *ReconcileFloatingIPAssociate
	Set        *ReconcileFloatingIPSet
}

// AddToScheme registers every kind that the controllers use.
func AddToScheme(s *runtime.Scheme) error {
	return errors.Join(corev1.AddToScheme(s), apiextensionsv1.AddToScheme(s), v1beta1.AddToScheme(s))
}

// New adds the kinds to the manager's scheme and returns their reconcilers,
// none of them running yet.
func New(mgr manager.Manager, backend floatingip.Backend, opts Options) (*Reconcilers, error) {
	if opts.CheckInterval < 0 {
		return nil, fmt.Errorf("%w: the interval of checks is negative", floatingip.ErrInvalid)
	}
	addresses, err := floatingip.NewClient(backend, floatingip.Options{
		Instance: opts.Instance, Writes: opts.Writes, Grace: opts.Grace, Namespaces: opts.Namespaces,
	})
	if err != nil {
		return nil, err
	}
	opts.CheckInterval = cmp.Or(opts.CheckInterval, DefaultCheckInterval)
	c := &cloud{Client: addresses}
	return &Reconcilers{newFloatingIPs(mgr, c, opts), newAssociates(mgr, opts.Workers), newSets(mgr, c, opts.Workers)}, AddToScheme(mgr.GetScheme())
}

func index[T client.Object](mgr manager.Manager, name string, field func(T) string) error {
	return watch.Index(mgr, name, func(obj T) string { return tidy(field(obj)) })
}

// tidy turns a resource's name, as typed, into the only form that can exist.
func tidy(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// get returns nil for a resource that the cache lacks.
func get[T client.Object](ctx context.Context, c client.Reader, namespace, name string) (none T, _ error) {
	obj := controllers.New[T]()
	if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: tidy(name)}, obj); err != nil {
		return none, client.IgnoreNotFound(err)
	}
	return obj, nil
}

// inSet reports whether a Set controls the resource.
func inSet(child client.Object) bool {
	_, ref := floatingip.SetOf(child)
	return ref != nil
}
