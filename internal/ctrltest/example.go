package ctrltest

import (
	"context"
	"log"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers/controllertest"
)

// A Cluster is what an example runs on. An example has no [testing.T], so the
// methods panic where a test would end.
type Cluster struct {
	// Manager sees only the cluster's namespaces.
	Manager manager.Manager
	client  client.Client
}

// NewCluster creates namespaces on a control plane, and a manager for them.
func NewCluster(p *controllertest.ControlPlane, namespaces ...string) *Cluster {
	must(p.Start())
	c := &Cluster{client: p.Client}
	opts := manager.Options{
		Scheme: runtime.NewScheme(), Cache: cache.Options{DefaultNamespaces: map[string]cache.Config{}},
		Metrics: metricsserver.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
	}
	for _, name := range namespaces {
		opts.Cache.DefaultNamespaces[name] = cache.Config{}
		c.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
	var err error
	c.Manager, err = manager.New(p.Config, opts)
	must(err)
	return c
}

// Start runs the manager until stop is called.
func (c *Cluster) Start() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- c.Manager.Start(ctx) }()
	return func() { cancel(); must(<-ended) }
}

// Create creates the resources.
func (c *Cluster) Create(objs ...client.Object) {
	for _, obj := range objs {
		must(c.client.Create(context.Background(), obj))
	}
}

// Await reads obj again and again, until it exists and the condition holds.
func (c *Cluster) Await(obj client.Object, condition func() bool) {
	if err := wait.PollUntilContextTimeout(context.Background(), 20*time.Millisecond, controllertest.Patience, true, func(ctx context.Context) (bool, error) {
		err := c.client.Get(ctx, client.ObjectKeyFromObject(obj), obj)
		return err == nil && condition(), client.IgnoreNotFound(err)
	}); err != nil {
		log.Panicf("waiting for %+v: %v", obj, err)
	}
}

// Serve creates each resource, and waits until it is Ready.
func (c *Cluster) Serve(objs ...conditions.ObjectWithConditions) {
	for _, obj := range objs {
		c.Create(obj)
		c.Await(obj, func() bool { return conditions.IsReady(obj) })
	}
}

func must(err error) {
	if err != nil {
		log.Panic(err)
	}
}
