package netboxctrl_test

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/controllers/netboxctrl"
	"github.com/netclaim/netclaim/internal/ctrltest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

var (
	plane = &controllertest.ControlPlane{CRDs: crd.FS, AddToScheme: v1.AddToScheme}
	// peerPlane has netbox-operator's own CRDs.
	peerPlane = &controllertest.ControlPlane{AddToScheme: v1.AddToScheme}
)

func TestMain(m *testing.M) { ctrltest.Main(m, plane, peerPlane) }

const parent = "10.0.0.0/16"

type object interface {
	conditions.ObjectWithConditions
	Details() *v1.Details
}

// A kind has what the tests need of a claim kind and its child kind.
type kind struct {
	netbox.Kind
	claim func(parent string) object
	// fixed returns a resource of the child kind with the value first.
	fixed func() object
	// first is what a claim gets from the empty parent.
	first string
}

var (
	address = kind{netbox.Address,
		func(p string) object { return &v1.IpAddressClaim{Spec: v1.IpAddressClaimSpec{ParentPrefix: p}} },
		func() object { return &v1.IpAddress{Spec: v1.IpAddressSpec{IpAddress: "10.0.0.1/32"}} },
		"10.0.0.1/32"}
	prefix = kind{netbox.Prefix,
		func(p string) object {
			return &v1.PrefixClaim{Spec: v1.PrefixClaimSpec{ParentPrefix: p, PrefixLength: "/30"}}
		},
		func() object { return &v1.Prefix{Spec: v1.PrefixSpec{Prefix: "10.0.0.0/30"}} },
		"10.0.0.0/30"}
	ipRange = kind{netbox.Range,
		func(p string) object { return &v1.IpRangeClaim{Spec: v1.IpRangeClaimSpec{ParentPrefix: p, Size: 3}} },
		func() object {
			return &v1.IpRange{Spec: v1.IpRangeSpec{StartAddress: "10.0.0.1/32", EndAddress: "10.0.0.3/32"}}
		},
		"10.0.0.1/32-10.0.0.3/32"}
	kinds = []kind{address, prefix, ipRange}
)

func valueOf(claim object) string {
	switch c := claim.(type) {
	case *v1.IpAddressClaim:
		return c.Status.IpAddress
	case *v1.PrefixClaim:
		return c.Status.Prefix
	}
	return claim.(*v1.IpRangeClaim).Status.IpRange
}

// A fixture is a namespace and a simulator with one parent prefix.
type fixture struct {
	*netboxtest.Server
	t     *testing.T
	plane *controllertest.ControlPlane
	ns    string
	opts  netboxctrl.Options
}

func setup(t *testing.T) *fixture {
	t.Parallel()
	return newFixture(t, plane)
}

func newFixture(t *testing.T, p *controllertest.ControlPlane) *fixture {
	p.Require(t)
	f := &fixture{Server: netboxtest.NewServer(netboxtest.Options{}), t: t, plane: p, ns: p.Namespace(t)}
	f.opts.Instance = netbox.OperatorInstance
	t.Cleanup(f.Close)
	f.AddPrefix(parent)
	return f
}

func eachKind(t *testing.T, test func(t *testing.T, f *fixture, k kind)) {
	t.Parallel()
	for _, k := range kinds {
		t.Run(string(k.Kind), func(t *testing.T) { test(t, setup(t), k) })
	}
}

func (f *fixture) user() *rest.Config { return ctrltest.ShippedUser(f.t, f.plane, "netbox/role.yaml") }

func (f *fixture) controller() controllertest.Controller { return f.controllerWith(netboxctrl.Setup) }

func (f *fixture) controllerWith(setup func(manager.Manager, netbox.Backend, netboxctrl.Options) error) controllertest.Controller {
	return controllertest.Controller{
		Config: f.user(), Namespaces: []string{f.ns},
		Setup: func(mgr manager.Manager, wire func(http.RoundTripper) http.RoundTripper) error {
			backend, err := netboxapi.New(f.URL, netboxtest.Token, netboxapi.Options{WrapTransport: wire})
			if err != nil {
				return err
			}
			return setup(mgr, backend, f.opts)
		},
	}
}

func (f *fixture) run() *controllertest.Process { return f.plane.Run(f.t, f.controller()) }

func (f *fixture) runOnlyChildren() *controllertest.Process {
	return f.plane.Run(f.t, f.controllerWith(func(mgr manager.Manager, backend netbox.Backend, opts netboxctrl.Options) error {
		r, err := netboxctrl.New(mgr, backend, opts)
		if err != nil {
			return err
		}
		return errors.Join(r.IpAddress.SetupWithManager(mgr), r.Prefix.SetupWithManager(mgr), r.IpRange.SetupWithManager(mgr))
	}))
}

// runChecking runs controllers that compare with NetBox all the time.
func (f *fixture) runChecking() *controllertest.Process {
	f.opts.NextCheck = func(now time.Time) time.Time { return now.Add(100 * time.Millisecond) }
	return f.run()
}

func (f *fixture) named(name string, obj object) object {
	obj.SetNamespace(cmp.Or(obj.GetNamespace(), f.ns))
	obj.SetName(name)
	return obj
}

func (f *fixture) create(name string, obj object) object {
	f.t.Helper()
	testkit.Must(f.t, f.plane.Client.Create(f.t.Context(), f.named(name, obj)))
	return obj
}

func (f *fixture) get(obj object) error {
	return f.plane.Client.Get(f.t.Context(), client.ObjectKeyFromObject(obj), obj)
}

func (f *fixture) patch(obj object, patch string) {
	f.t.Helper()
	testkit.Must(f.t, f.plane.Client.Patch(f.t.Context(), obj, client.RawPatch(types.MergePatchType, []byte(patch))))
}

func (f *fixture) delete(obj object) {
	f.t.Helper()
	testkit.Must(f.t, client.IgnoreNotFound(f.plane.Client.Delete(f.t.Context(), obj)))
}

func (f *fixture) isReady(obj object, status metav1.ConditionStatus, parts ...string) error {
	return ctrltest.IsReady(f.t.Context(), f.plane.Client, obj, status, parts...)
}

func (f *fixture) ready(obj object) object {
	f.t.Helper()
	controllertest.Eventually(f.t, func() error { return f.isReady(obj, metav1.ConditionTrue) })
	return obj
}

func (f *fixture) notReady(obj object, parts ...string) {
	f.t.Helper()
	controllertest.Eventually(f.t, func() error { return f.isReady(obj, metav1.ConditionFalse, parts...) })
}

// served creates a claim and waits until it is Ready.
func (f *fixture) served(name string, k kind) object {
	f.t.Helper()
	return f.ready(f.create(name, k.claim(parent)))
}

func (f *fixture) child(claim object, k kind) object { return f.named(claim.GetName(), k.fixed()) }

func (f *fixture) areGone(objs ...object) error {
	return ctrltest.AreGone(f.t.Context(), f.plane.Client, objs...)
}

func (f *fixture) gone(objs ...object) {
	f.t.Helper()
	controllertest.Eventually(f.t, func() error { return f.areGone(objs...) })
}

// held returns the objects of a kind in NetBox, but not the fixture's parent.
func (f *fixture) held(k kind) []netboxtest.Object {
	return slices.DeleteFunc(f.Objects(k.Kind), func(o netboxtest.Object) bool { return o.Value == parent })
}

func (f *fixture) values(k kind) (values []string) {
	for _, o := range f.held(k) {
		values = append(values, o.Value)
	}
	return values
}

func (f *fixture) wantValues(k kind, want ...string) {
	f.t.Helper()
	testkit.Equal(f.t, want, f.values(k))
}

func (f *fixture) until(what string, condition func() bool) {
	f.t.Helper()
	ctrltest.Until(f.t, what, condition)
}

// events returns the reason of each event so far.
func (f *fixture) events() []string {
	return ctrltest.Events(f.t, f.plane.Client, f.ns, func(e corev1.Event) string { return e.Reason })
}

func (f *fixture) createNamespace(name string) {
	testkit.Must(f.t, f.plane.Client.Create(f.t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
}
