package floatingipctrl_test

import (
	"errors"
	"flag"
	"fmt"
	"log"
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
	"github.com/netclaim/netclaim/controllers/floatingipctrl"
	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/floatingip/neutron"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
	"github.com/netclaim/netclaim/internal/ctrltest"
	"github.com/netclaim/netclaim/internal/openstacklab"
	"github.com/netclaim/netclaim/internal/testkit"
)

var plane = &controllertest.ControlPlane{CRDs: crd.FS, AddToScheme: v1beta1.AddToScheme}

func TestMain(m *testing.M) {
	// The tests mostly wait, so more can run than there are cores, unless the
	// command line says otherwise.
	if err := flag.Set("test.parallel", "5"); err != nil {
		log.Print(err)
	}
	ctrltest.Main(m, plane)
}

type object = conditions.ObjectWithConditions

// A fixture is a namespace and a cloud with a routed network. Tests share the
// cluster's nodes, so a node's full name and its label begin with the namespace.
type fixture struct {
	openstacklab.Cloud
	// sim is nil on a real cloud.
	sim             *neutrontest.Server
	t               *testing.T
	ns              string
	opts            floatingipctrl.Options
	public, private floatingip.Network
	// ports has the latest port of each server.
	ports map[string]floatingip.Port
}

func setup(t *testing.T) *fixture {
	t.Parallel()
	return simulated(t)
}

func simulated(t *testing.T) *fixture {
	sim := neutrontest.NewServer(neutrontest.Options{})
	t.Cleanup(sim.Close)
	f := newFixture(t, sim)
	f.sim = sim
	return f
}

func newFixture(t *testing.T, cloud openstacklab.Cloud) *fixture {
	plane.Require(t)
	f := &fixture{Cloud: cloud, t: t, ns: plane.Namespace(t), opts: floatingipctrl.Options{Instance: "test"}, ports: map[string]floatingip.Port{}}
	f.public, f.private = f.AddExternalNetwork("public", "203.0.113.0/24", "198.51.100.0/24"), f.AddNetwork("private", "10.0.0.0/24")
	f.AddRouter(f.public, f.private)
	return f
}

func (f *fixture) user() *rest.Config {
	return ctrltest.ShippedUser(f.t, plane, "floatingip/role.yaml")
}

func (f *fixture) backend(wire func(http.RoundTripper) http.RoundTripper) *neutron.Client {
	config, err := neutron.FromEnv(f.Getenv)
	testkit.Must(f.t, err)
	config.WrapTransport = wire
	backend, err := neutron.New(config)
	testkit.Must(f.t, err)
	return backend
}

func (f *fixture) controllerWith(setup func(manager.Manager, floatingip.Backend, floatingipctrl.Options) error) controllertest.Controller {
	return controllertest.Controller{
		Config: f.user(), Namespaces: []string{f.ns},
		Setup: func(mgr manager.Manager, wire func(http.RoundTripper) http.RoundTripper) error {
			return setup(mgr, f.backend(wire), f.opts)
		},
	}
}

func (f *fixture) run() *controllertest.Process {
	return plane.Run(f.t, f.controllerWith(floatingipctrl.Setup))
}

// runChecking runs controllers that compare with Neutron all the time.
func (f *fixture) runChecking() *controllertest.Process {
	f.opts.CheckInterval = 50 * time.Millisecond
	return f.run()
}

// checks waits until Neutron has had n more requests, as the checks make them.
func (f *fixture) checks(n int) {
	f.t.Helper()
	goal := f.sim.Requests() + n
	f.until("the checks have run", func() bool { return f.sim.Requests() >= goal })
}

func (f *fixture) nodeName(name string) string { return f.ns + "-" + name }

// server gives a server a port, and returns its provider ID.
func (f *fixture) server(name string) string {
	f.ports[name] = f.AddPort(f.private, name)
	return "openstack:///" + name
}

// join adds matching nodes, each on a server of its short name.
func (f *fixture) join(names ...string) {
	for _, name := range names {
		f.addNode(name, f.server(name))
	}
}

func (f *fixture) addNode(name, providerID string, internalIPs ...string) {
	node := f.node(name)
	node.Labels, node.Spec.ProviderID = map[string]string{"node-role.kubernetes.io/" + f.ns: ""}, providerID
	for _, ip := range internalIPs {
		node.Status.Addresses = append(node.Status.Addresses, corev1.NodeAddress{Type: corev1.NodeInternalIP, Address: ip})
	}
	testkit.Must(f.t, plane.Client.Create(f.t.Context(), node))
}

func (f *fixture) node(name string) *corev1.Node {
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: f.nodeName(name)}}
}

func (f *fixture) label(name string, matches bool) {
	value := map[bool]string{true: `""`, false: "null"}[matches]
	f.patch(f.node(name), `{"metadata":{"labels":{"node-role.kubernetes.io/%s":%s}}}`, f.ns, value)
}

func (f *fixture) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: f.ns, Name: name}
}

func (f *fixture) set(name string, policy v1beta1.ReclaimPolicy) *v1beta1.FloatingIPSet {
	return &v1beta1.FloatingIPSet{ObjectMeta: f.meta(name), Spec: v1beta1.FloatingIPSetSpec{
		NodeSelector: map[string]string{"role": f.ns}, Allocation: v1beta1.Allocation{Network: f.public.Name, ReclaimPolicy: policy},
	}}
}

func (f *fixture) fip(name string) *v1beta1.FloatingIP {
	return &v1beta1.FloatingIP{ObjectMeta: f.meta(name), Spec: v1beta1.FloatingIPSpec{Allocation: v1beta1.Allocation{Network: f.public.Name}}}
}

func (f *fixture) associate(name, fip, node string) *v1beta1.FloatingIPAssociate {
	return &v1beta1.FloatingIPAssociate{ObjectMeta: f.meta(name), Spec: v1beta1.FloatingIPAssociateSpec{FloatingIP: fip, Node: f.nodeName(node)}}
}

func (f *fixture) create(objs ...object) {
	f.t.Helper()
	for _, obj := range objs {
		testkit.Must(f.t, plane.Client.Create(f.t.Context(), obj))
	}
}

// serve creates resources and waits until they are Ready.
func (f *fixture) serve(objs ...object) {
	f.t.Helper()
	f.create(objs...)
	f.ready(objs...)
}

func (f *fixture) get(obj client.Object) error {
	return plane.Client.Get(f.t.Context(), client.ObjectKeyFromObject(obj), obj)
}

func (f *fixture) patch(obj client.Object, format string, args ...any) {
	f.t.Helper()
	testkit.Must(f.t, plane.Client.Patch(f.t.Context(), obj, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))))
}

func (f *fixture) delete(obj client.Object) {
	f.t.Helper()
	testkit.Must(f.t, client.IgnoreNotFound(plane.Client.Delete(f.t.Context(), obj)))
}

// remove deletes resources and waits until they have gone.
func (f *fixture) remove(objs ...client.Object) {
	f.t.Helper()
	for _, obj := range objs {
		f.delete(obj)
	}
	f.eventually(func() error { return f.areGone(objs...) })
}

func (f *fixture) areGone(objs ...client.Object) error {
	return ctrltest.AreGone(f.t.Context(), plane.Client, objs...)
}

func (f *fixture) isReady(obj object, status metav1.ConditionStatus, parts ...string) error {
	return ctrltest.IsReady(f.t.Context(), plane.Client, obj, status, parts...)
}

func (f *fixture) ready(objs ...object) {
	f.t.Helper()
	for _, obj := range objs {
		f.eventually(func() error { return f.isReady(obj, metav1.ConditionTrue) })
	}
}

func (f *fixture) notReady(obj object, parts ...string) {
	f.t.Helper()
	f.eventually(func() error { return f.isReady(obj, metav1.ConditionFalse, parts...) })
}

// serving checks that a Set is Ready with exactly these nodes.
func (f *fixture) serving(set *v1beta1.FloatingIPSet, names ...string) error {
	var want []string
	for _, name := range names {
		want = append(want, f.nodeName(name))
	}
	if err := f.isReady(set, metav1.ConditionTrue); err != nil || !slices.Equal(set.Status.Nodes, slices.Sorted(slices.Values(want))) {
		return errors.Join(err, fmt.Errorf("the Set has the nodes %v, want %v", set.Status.Nodes, want))
	}
	return nil
}

func (f *fixture) serves(set *v1beta1.FloatingIPSet, names ...string) {
	f.t.Helper()
	f.eventually(func() error { return f.serving(set, names...) })
}

func (f *fixture) eventually(condition func() error) {
	f.t.Helper()
	controllertest.Eventually(f.t, condition)
}

func (f *fixture) until(what string, condition func() bool) {
	f.t.Helper()
	ctrltest.Until(f.t, what, condition)
}

func (f *fixture) addresses() []floatingip.Address {
	if f.sim != nil {
		return f.sim.Addresses()
	}
	all, err := f.backend(nil).Addresses(f.t.Context())
	testkit.Must(f.t, err)
	return all
}

// placement returns each address's server, or "", by its ID.
func (f *fixture) placement() map[string]string {
	servers := map[string]string{}
	for _, a := range f.addresses() {
		servers[a.ID] = a.At.Server
	}
	return servers
}

// holding checks that Neutron has one address for each server, or "" for none.
func (f *fixture) holding(want ...string) error {
	var got []string
	for _, server := range f.placement() {
		got = append(got, server)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		return fmt.Errorf("the addresses are on %q, want %q", got, want)
	}
	return nil
}

func (f *fixture) holds(want ...string) {
	f.t.Helper()
	testkit.Must(f.t, f.holding(want...))
}

func (f *fixture) addressOf(server string) floatingip.Address {
	f.t.Helper()
	all := f.addresses()
	i := slices.IndexFunc(all, func(a floatingip.Address) bool { return a.At.Server == server })
	if i < 0 {
		f.t.Fatalf("%s has no address", server)
	}
	return all[i]
}

// children returns all the namespace's FloatingIPs and Associates.
func (f *fixture) children() ([]v1beta1.FloatingIP, []v1beta1.FloatingIPAssociate) {
	var (
		fips       v1beta1.FloatingIPList
		associates v1beta1.FloatingIPAssociateList
	)
	testkit.Must(f.t, errors.Join(
		plane.Client.List(f.t.Context(), &fips, client.InNamespace(f.ns)), plane.Client.List(f.t.Context(), &associates, client.InNamespace(f.ns))))
	return fips.Items, associates.Items
}

// events returns "Type Reason" of each event so far.
func (f *fixture) events() []string {
	return ctrltest.Events(f.t, plane.Client, f.ns, func(e corev1.Event) string { return e.Type + " " + e.Reason })
}

func (f *fixture) emits(event string) {
	f.t.Helper()
	f.until("there is the event "+event, func() bool { return slices.Contains(f.events(), event) })
}

// costs checks the writes to Neutron that act leads to.
func (f *fixture) costs(writes int, act func()) {
	f.t.Helper()
	before := f.sim.Writes()
	if act(); f.sim.Writes()-before != writes {
		f.t.Errorf("that took %d writes to Neutron, want %d", f.sim.Writes()-before, writes)
	}
}
