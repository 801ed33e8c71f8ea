// Package egressctrl runs EgressIPAM, in place of egressip-ipam-operator.
//
// Watches feed one [egress.Planner], whose tasks go to a queue for namespaces,
// one for nodes and one for pools. The manager's cache must see the whole
// cluster, and only one process may run at a time.
package egressctrl

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	ocpconfigv1 "github.com/openshift/api/config/v1"
	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/metrics"
)

// +kubebuilder:rbac:groups="",resources=events,verbs=create;patch
// +kubebuilder:rbac:groups="",resources=namespaces;nodes,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=redhatcop.redhat.io,resources=egressipams,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=redhatcop.redhat.io,resources=egressipams/status,verbs=patch
// +kubebuilder:rbac:groups=network.openshift.io,resources=hostsubnets;netnamespaces,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=k8s.ovn.org,resources=egressips,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=config.openshift.io,resources=infrastructures;networks,verbs=get;list;watch
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,resourceNames=egressipams.redhatcop.redhat.io,verbs=get

const (
	// LeaderElectionID names our lease. egressip-ipam-operator locks a ConfigMap
	// of that name, which does not keep the two apart.
	LeaderElectionID = "9ae943bf.redhat.io"
	// CredentialsSecret is the Secret with a cloud's credentials.
	CredentialsSecret = "egress-ipam-operator-cloud-credentials"
	// DefaultGrace is the default of [Options.Grace].
	DefaultGrace = 30 * time.Second

	callTimeout = 30 * time.Second
)

// Clouds has a way to connect to each cloud that the program supports, such as
// aws.Connect. It may be nil for a cluster that is on none.
type Clouds map[ocpconfigv1.PlatformType]func(platform *ocpconfigv1.PlatformStatus, secret map[string][]byte) (egress.Cloud, error)

// Options configure the controllers. The zero value suits bare metal.
type Options struct {
	// Namespace has the [CredentialsSecret]. It is required on a cloud.
	Namespace string
	// Plugin is detected if empty.
	Plugin egress.Plugin
	// Grace is how long the plugin may take to do its part before a namespace is
	// told that it has not. Zero means [DefaultGrace].
	Grace time.Duration
	// Workers is how many namespaces are written at once. Zero means 64.
	Workers int
}

// Setup adds the controllers, and their kinds and metrics, to the manager.
func Setup(mgr manager.Manager, clouds Clouds, opts Options) error {
	r, err := New(mgr, clouds, opts)
	if err != nil {
		return err
	}
	return r.SetupWithManager(mgr)
}

// An EgressIPAMReconciler serves all pools, with their namespaces and nodes.
type EgressIPAMReconciler struct {
	opts Options
	site
	planner *egress.Planner
	client  client.Client
	// live reads past the cache.
	live client.Reader

	pools             *controllers.Loop[*v1alpha1.EgressIPAM]
	namespaces, nodes *writer
	teller            *teller
	surveyor          *surveyor
	feed              *feed
	// migrating says that the cluster is changing its plugin.
	migrating atomic.Bool
}

// AddToScheme registers every kind that the controllers use.
func AddToScheme(s *runtime.Scheme) error {
	return errors.Join(corev1.AddToScheme(s), v1alpha1.AddToScheme(s), ovnkube.AddToScheme(s),
		ocpnetv1.Install(s), ocpconfigv1.Install(s), apiextensionsv1.AddToScheme(s))
}

// New finds out what the cluster runs on, and returns a reconciler that is not
// yet running. It fails if the CRD or the role is not ours, or the platform is
// not served.
func New(c cluster.Cluster, clouds Clouds, opts Options) (*EgressIPAMReconciler, error) {
	return newReconciler(c, clouds, opts, true)
}

func newReconciler(c cluster.Cluster, clouds Clouds, opts Options, needsOurCRD bool) (*EgressIPAMReconciler, error) {
	if err := AddToScheme(c.GetScheme()); err != nil {
		return nil, err
	}
	opts.Grace, opts.Workers = cmp.Or(opts.Grace, DefaultGrace), cmp.Or(opts.Workers, 64)
	r := &EgressIPAMReconciler{opts: opts, client: c.GetClient(), live: c.GetAPIReader()}
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	if err := r.inspect(ctx, clouds, needsOurCRD); err != nil {
		return nil, err
	}
	r.planner = egress.NewPlanner(r.platform)
	r.pools = &controllers.Loop[*v1alpha1.EgressIPAM]{Sync: r.sync, Finalizer: egress.Finalizer, NeedsFinalizer: markNative, Finalize: r.finalize, Quiet: quiet}
	r.namespaces, r.nodes = newWriter(r, egress.NamespaceTask), newWriter(r, egress.NodeTask)
	r.surveyor = &surveyor{r: r}
	r.feed = newFeed(r, c.GetCache())
	return r, nil
}

// SetupWithManager has the manager run the reconciler.
func (r *EgressIPAMReconciler) SetupWithManager(mgr manager.Manager) error {
	pools, err := r.pools.Builder(mgr, 4)
	if err != nil {
		return err
	}
	r.teller = &teller{r: r, events: r.pools.Recorder.Recorder()}
	plain := func(name string, kind egress.TaskKind, workers int, with reconcile.Reconciler) error {
		return builder.ControllerManagedBy(mgr).Named(name).
			WatchesRawSource(r.feed.source(kind)).WithOptions(controllers.Workers(workers)).Complete(with)
	}
	return errors.Join(
		pools.WatchesRawSource(r.feed.source(egress.PoolTask)).Complete(r),
		plain("egress-namespace", egress.NamespaceTask, r.opts.Workers, reconcile.Func(r.reconcileNamespace)),
		plain("egress-node", egress.NodeTask, 16, reconcile.Func(r.reconcileNode)),
		plain("egress-cloud", egress.CloudTask, 1, r.surveyor),
		mgr.Add(r.feed),
		mgr.Add(poolGauges(mgr.GetCache())), mgr.Add(metrics.Gauges(r.nodeGauges)), mgr.Add(r.teller.backlog.Gauges("Namespace")),
	)
}
