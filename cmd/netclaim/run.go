package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"go.uber.org/zap/zapcore"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/leaderelection"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/netclaim/netclaim/controllers"
)

// A runner has the flags that every set of controllers takes.
type runner struct {
	metricsAddress, probeAddress      string
	secureMetrics, http2, leaderElect bool
	zap                               zap.Options
	// namespace, if set, is used in place of POD_NAMESPACE.
	namespace string
	// namespaces, if set, are the only ones served.
	namespaces namespaceList
	lease      lease
}

// toBackend is the WrapTransport option for a backend of that name.
func (r *runner) toBackend(name string) func(http.RoundTripper) http.RoundTripper {
	count := controllers.CountRequests(name)
	return func(next http.RoundTripper) http.RoundTripper { return r.lease.guard(count(next)) }
}

func runCommand() *cobra.Command {
	r := &runner{zap: zap.Options{StacktraceLevel: zapcore.PanicLevel}}
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run one set of controllers",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var names []string
			for _, sub := range cmd.Commands() {
				names = append(names, sub.Name())
			}
			return fmt.Errorf("say which controllers to run: %s", strings.Join(names, ", "))
		},
		PersistentPreRun: func(*cobra.Command, []string) {
			log.SetLogger(zap.New(zap.UseFlagOptions(&r.zap)))
			klog.SetLogger(log.Log)
		},
	}
	flags := cmd.PersistentFlags()
	flags.StringVar(&r.metricsAddress, "metrics-bind-address", "0", "address of the metrics endpoint, such as :8443; 0 turns it off")
	flags.BoolVar(&r.secureMetrics, "metrics-secure", true, "serve metrics over HTTPS, to authorized Kubernetes users only")
	flags.BoolVar(&r.http2, "enable-http2", false, "allow HTTP/2 on the metrics endpoint")
	flags.StringVar(&r.probeAddress, "health-probe-bind-address", ":8081", "address of /healthz and /readyz; 0 turns them off")
	flags.BoolVar(&r.leaderElect, "leader-elect", false, "work only while holding the leader lease; outside a pod, POD_NAMESPACE says where it is")
	goFlags := flag.NewFlagSet("", flag.ContinueOnError)
	config.RegisterFlags(goFlags)
	r.zap.BindFlags(goFlags)
	flags.AddGoFlagSet(goFlags)

	cmd.AddCommand(netboxCommand(r), egressCommand(r), floatingipCommand(r), ovnCommand(r), baremetalCommand(r), clusterapiCommand(r))
	return cmd
}

// run serves until ctx ends. It first checks that the cluster has the kinds.
func (r *runner) run(ctx context.Context, cluster *rest.Config, leaseName string, kinds []schema.GroupVersionKind, setup func(manager.Manager) error) error {
	opts := manager.Options{
		Scheme:                 runtime.NewScheme(),
		Cache:                  cache.Options{DefaultTransform: cache.TransformStripManagedFields(), DefaultNamespaces: controllers.InNamespaces(r.namespaces...)},
		Metrics:                metricsserver.Options{BindAddress: r.metricsAddress, SecureServing: r.secureMetrics},
		HealthProbeBindAddress: r.probeAddress,

		LeaderElection: r.leaderElect, LeaderElectionID: leaseName, LeaderElectionResourceLockInterface: &r.lease,
		LeaseDuration: new(leaseDuration), RenewDeadline: new(renewDeadline),
	}
	// In a pod the lease is in the service account's namespace.
	if os.Getenv("KUBERNETES_SERVICE_HOST") == "" {
		if opts.LeaderElectionNamespace = cmp.Or(r.namespace, os.Getenv("POD_NAMESPACE")); r.leaderElect && opts.LeaderElectionNamespace == "" {
			return errors.New("outside a pod, --leader-elect needs POD_NAMESPACE to say where the lease is")
		}
	}
	if r.secureMetrics {
		// Not through the lease: a review is a POST but no write, and one that a
		// caller cuts off would hold up the handover.
		opts.Metrics.FilterProvider = func(*rest.Config, *http.Client) (metricsserver.Filter, error) { return onlyAuthorized(cluster) }
	}
	if !r.http2 {
		opts.Metrics.TLSOpts = []func(*tls.Config){func(c *tls.Config) { c.NextProtos = []string{"http/1.1"} }}
	}
	guarded := rest.CopyConfig(cluster)
	guarded.Wrap(r.lease.guard)
	// The peers' finalizer names draw a warning with every write.
	guarded.WarningHandlerWithContext = log.NewKubeAPIWarningLogger(log.KubeAPIWarningLoggerOptions{Deduplicate: true})
	mgr, err := manager.New(guarded, opts)
	if err != nil {
		return err
	}
	if r.lease.Interface, err = leaderelection.NewResourceLock(rest.CopyConfig(cluster), mgr, leaderelection.Options{
		LeaderElection: r.leaderElect, LeaderElectionID: leaseName, LeaderElectionNamespace: opts.LeaderElectionNamespace, RenewDeadline: renewDeadline,
	}); err != nil {
		return err
	}
	for _, kind := range kinds {
		if _, err := mgr.GetRESTMapper().RESTMapping(kind.GroupKind(), kind.Version); meta.IsNoMatchError(err) {
			return fmt.Errorf("the cluster has no CRD for %s; apply the files in config/crd", kind.GroupKind())
		} else if err != nil {
			return fmt.Errorf("cannot reach Kubernetes: %w", err)
		}
	}
	if err := errors.Join(setup(mgr), mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping)); err != nil {
		return err
	}
	if err := mgr.Start(ctx); err != nil {
		return err
	}
	if err := r.lease.handOver(); err != nil {
		log.Log.Info("Leaving the leader lease to expire", "cause", err.Error())
	}
	return nil
}
