package clusterapictrl_test

import (
	"io/fs"
	"net/http"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/config/clusterapi/capicrd"
	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/clusterapictrl"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/ctrltest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

// target is the second management cluster of moves.
var plane, target = newPlane(), newPlane()

func newPlane() *controllertest.ControlPlane {
	return &controllertest.ControlPlane{CRDs: poolCRDs{crd.FS}, MoreCRDs: []fs.FS{capicrd.FS}, AddToScheme: clusterapictrl.AddToScheme}
}

// poolCRDs spares the control planes the kinds of the other domains.
type poolCRDs struct{ fs.FS }

func (p poolCRDs) Glob(string) ([]string, error) { return fs.Glob(p.FS, "ipam.*") }

func TestMain(m *testing.M) { ctrltest.Main(m, plane, target) }

// subnet has, beside its gateway, the addresses 10.0.0.2 to 10.0.0.6.
const subnet, gateway = "10.0.0.0/29", "10.0.0.1"

type claim = ipamv1.IPAddressClaim

// A fixture is a namespace, and a simulated NetBox that has the subnet.
type fixture struct {
	*netboxtest.Server
	t        *testing.T
	plane    *controllertest.ControlPlane
	ns       string
	inNetBox bool
	opts     clusterapictrl.Options
	// also are further namespaces to serve, and wrap stands before Kubernetes.
	also []string
	wrap func(http.RoundTripper) http.RoundTripper
}

func setup(t *testing.T) *fixture {
	t.Parallel()
	return newFixture(t, false)
}

func setupNetBox(t *testing.T) *fixture {
	t.Parallel()
	return newFixture(t, true)
}

// newFixture alone is for tests with a GlobalIPPool, which every controller sees.
func newFixture(t *testing.T, inNetBox bool) *fixture {
	plane.Require(t)
	f := &fixture{Server: netboxtest.NewServer(netboxtest.Options{}), t: t, plane: plane, ns: plane.Namespace(t), inNetBox: inNetBox}
	t.Cleanup(f.Close)
	f.AddPrefix(subnet)
	return f
}

var sources = map[string]bool{"in the cluster": false, "in NetBox": true}

func eachSource(t *testing.T, test func(t *testing.T, f *fixture)) {
	t.Parallel()
	for name, inNetBox := range sources {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newFixture(t, inNetBox))
		})
	}
}

func (f *fixture) controller() controllertest.Controller {
	config := ctrltest.ShippedUser(f.t, f.plane, "clusterapi/role.yaml")
	config.Wrap(f.wrap)
	return controllertest.Controller{
		Config: config, Namespaces: append([]string{f.ns}, f.also...),
		Setup: func(mgr manager.Manager, wire func(http.RoundTripper) http.RoundTripper) error {
			opts := f.opts
			opts.NetBox.WrapTransport = wire
			backend, err := netboxapi.New(f.URL, netboxtest.Token, opts.NetBox)
			if err != nil {
				return err
			}
			return clusterapictrl.Setup(mgr, backend, opts)
		},
	}
}

func (f *fixture) run() *controllertest.Process { return f.plane.Run(f.t, f.controller()) }

func (f *fixture) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: f.ns, Name: name}
}

func create[T client.Object](f *fixture, obj T) T {
	f.t.Helper()
	testkit.Must(f.t, f.plane.Client.Create(f.t.Context(), obj))
	return obj
}

type edit = func(*v1alpha1.PoolSpec)

func (f *fixture) spec(edits ...edit) v1alpha1.PoolSpec {
	spec := v1alpha1.PoolSpec{Addresses: []string{subnet}, Prefix: 29, Gateway: gateway}
	if f.inNetBox {
		spec.Addresses, spec.NetBox = nil, &v1alpha1.NetBoxSource{Prefix: subnet, Instance: "east", SecretName: "netbox"}
	}
	for _, edit := range edits {
		edit(&spec)
	}
	return spec
}

func (f *fixture) secret() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: f.meta("netbox"), StringData: map[string]string{"url": f.URL + "/\r\n", "token": netboxtest.Token + "\n"}}
}

// pool creates the IPPool "lan", and its Secret if it needs one.
func (f *fixture) pool(edits ...edit) *v1alpha1.IPPool {
	f.t.Helper()
	if f.inNetBox {
		create(f, f.secret())
	}
	return create(f, &v1alpha1.IPPool{ObjectMeta: f.meta("lan"), Spec: f.spec(edits...)})
}

func (f *fixture) globalPool() *v1alpha1.GlobalIPPool {
	pool := &v1alpha1.GlobalIPPool{ObjectMeta: metav1.ObjectMeta{Name: f.ns}, Spec: f.spec()}
	if f.inNetBox {
		pool.Spec.NetBox.SecretName = ""
	}
	return create(f, pool)
}

func (f *fixture) cluster(paused bool) *clusterv1.Cluster {
	return create(f, &clusterv1.Cluster{ObjectMeta: f.meta("prod"), Spec: clusterv1.ClusterSpec{Paused: &paused}})
}

func inCluster(c *claim) { c.Spec.ClusterName = "prod" }

func on(kind, name string) func(*claim) {
	return func(c *claim) { c.Spec.PoolRef.Kind, c.Spec.PoolRef.Name = kind, name }
}

// claim creates a claim, by default on the IPPool "lan".
func (f *fixture) claim(name string, edits ...func(*claim)) *claim {
	f.t.Helper()
	c := &claim{ObjectMeta: f.meta(name)}
	c.Spec.PoolRef = ipamv1.IPPoolReference{APIGroup: "ipam.netclaim.io", Kind: "IPPool", Name: "lan"}
	for _, edit := range edits {
		edit(c)
	}
	return create(f, c)
}

func addressOf(c *claim) *ipamv1.IPAddress {
	return &ipamv1.IPAddress{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: c.Name}}
}
