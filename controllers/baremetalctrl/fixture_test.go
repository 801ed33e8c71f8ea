package baremetalctrl_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/baremetal/redfish"
	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/baremetalctrl"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/ctrltest"
	crds "github.com/netclaim/netclaim/internal/metal3"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/internal/transport"
)

var plane = &controllertest.ControlPlane{CRDs: crd.FS, MoreCRDs: []fs.FS{crds.CRDs}, AddToScheme: baremetalctrl.AddToScheme}

func TestMain(m *testing.M) { ctrltest.Main(m, plane) }

const userPassword = "the user's password"

type (
	server = v1alpha1.Baremetaldef
	pool   = v1alpha1.Pooldef
	host   = metal3.BareMetalHost
	// A hook stands between the broker and Kubernetes.
	hook func(*http.Request, http.RoundTripper) (*http.Response, error)
)

// A fixture is a broker's namespace, a tenant's, and a BMC.
type fixture struct {
	t              *testing.T
	broker, tenant string
	others         []string
	bmc            *redfishtest.Server
	opts           baremetalctrl.Options
	proxy          atomic.Pointer[redfish.Proxy]
	hook           atomic.Pointer[hook]
}

// setup has servers s1 to sN, and a user acme who may have ten.
func setup(t *testing.T, servers int) *fixture {
	t.Parallel()
	f := newFixture(t, servers)
	f.user("acme", 10)
	return f
}

func newFixture(t *testing.T, servers int) *fixture {
	plane.Require(t)
	f := &fixture{t: t, broker: plane.Namespace(t), bmc: redfishtest.NewServer(redfishtest.Options{Systems: 250})}
	t.Cleanup(f.bmc.Close)
	f.opts = baremetalctrl.Options{Namespace: f.broker, ProxyAddress: "proxy.example:8443"}
	f.secret(f.broker, "bmc", redfishtest.Username, redfishtest.Password)
	f.secret(f.broker, "user", "", userPassword)
	f.tenant = f.newTenant()
	for i := range servers {
		f.create(f.newServer(i + 1))
	}
	return f
}

func (f *fixture) newTenant() string {
	ns := plane.Namespace(f.t)
	f.others = append(f.others, ns)
	f.secret(ns, "login", "", userPassword+"\r\n")
	return ns
}

func (f *fixture) controller() controllertest.Controller {
	config := ctrltest.ShippedUser(f.t, plane, "baremetal/role.yaml")
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return transport.Func(func(r *http.Request) (*http.Response, error) {
			if h := f.hook.Load(); h != nil {
				return (*h)(r, next)
			}
			return next.RoundTrip(r)
		})
	})
	return controllertest.Controller{
		Config: config, Namespaces: append([]string{f.broker}, f.others...),
		Setup: func(mgr manager.Manager, wire func(http.RoundTripper) http.RoundTripper) error {
			proxy := redfish.NewProxy(redfish.Options{WrapTransport: wire})
			f.t.Cleanup(proxy.Close)
			f.proxy.Store(proxy)
			return baremetalctrl.Setup(mgr, proxy, f.opts)
		},
	}
}

func (f *fixture) run() *controllertest.Process { return plane.Run(f.t, f.controller()) }

func (f *fixture) intercept(h hook) { f.hook.Store(&h) }

// before runs act once, just before the first request with a method and a part of its path.
func (f *fixture) before(method, path string, act func()) {
	var once sync.Once
	f.intercept(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if r.Method == method && strings.Contains(r.URL.Path, path) {
			once.Do(act)
		}
		return next.RoundTrip(r)
	})
}

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

// These name a resource, which get then reads.
func (f *fixture) server(name string) *server { return &server{ObjectMeta: named(f.broker, name)} }
func (f *fixture) host(name string) *host     { return &host{ObjectMeta: named(f.tenant, name)} }
func (f *fixture) secretOf(name string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: named(f.tenant, name+"-proxy")}
}

func (f *fixture) newServer(i int) *server {
	return &server{ObjectMeta: named(f.broker, fmt.Sprint("s", i)), Spec: v1alpha1.BaremetaldefSpec{
		BMC:            v1alpha1.BMC{Address: f.bmc.Address(fmt.Sprint(i)), CredentialsName: "bmc", CABundle: string(f.bmc.CACert)},
		BootMACAddress: fmt.Sprintf("02:00:00:00:00:%02X", i),
	}}
}

func (f *fixture) secret(namespace, name, username, password string) *corev1.Secret {
	secret := &corev1.Secret{ObjectMeta: named(namespace, name), StringData: map[string]string{"username": username, "password": password}}
	f.create(secret)
	return secret
}

func (f *fixture) user(name string, maxHosts int32) {
	f.create(&v1alpha1.PoolUser{ObjectMeta: named(f.broker, name), Spec: v1alpha1.PoolUserSpec{
		CredentialsName: "user", MaxHosts: maxHosts, AllowedVlans: []intstr.IntOrString{intstr.FromString("100-199")},
	}})
}

func (f *fixture) acme() *v1alpha1.PoolUser {
	return &v1alpha1.PoolUser{ObjectMeta: named(f.broker, "acme")}
}

func (f *fixture) pool(name string, replicas int32, edits ...func(*pool)) *pool {
	p := &pool{ObjectMeta: named(f.tenant, name), Spec: v1alpha1.PooldefSpec{User: "acme", CredentialsName: "login", Replicas: replicas}}
	for _, edit := range edits {
		edit(p)
	}
	f.create(p)
	return p
}

// served waits for the inventory, so that hosts come in name order, and then for a new pool.
func (f *fixture) served(replicas int32, edits ...func(*pool)) *pool {
	f.t.Helper()
	for _, s := range f.servers() {
		f.await(&s, "Free")
	}
	p := f.pool("web", replicas, edits...)
	f.await(p, "Leased")
	return p
}

func (f *fixture) servers() []server {
	var list v1alpha1.BaremetaldefList
	testkit.Must(f.t, plane.Client.List(f.t.Context(), &list, client.InNamespace(f.broker)))
	return list.Items
}
