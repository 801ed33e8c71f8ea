package ovnctrl_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/controllers/ovnctrl"
	"github.com/netclaim/netclaim/internal/ctrltest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/internal/transport"
	"github.com/netclaim/netclaim/ovn"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
	"github.com/netclaim/netclaim/ovn/northbound"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

var plane = &controllertest.ControlPlane{CRDs: crd.FS, AddToScheme: v1.AddToScheme}

func TestMain(m *testing.M) {
	if ovntest.Installed() != nil {
		testkit.Skip("^Example$")
	}
	ctrltest.Main(m, plane)
}

type object interface {
	conditions.ObjectWithConditions
	ResourceStatus() *v1.ResourceStatus
}

// A fixture is a namespace and an OVN. Its cluster-scoped resources have the
// namespace in their name and in a label, and its controller sees no others.
type fixture struct {
	*ovntest.Server
	t    *testing.T
	ns   string
	opts ovnctrl.Options
	db   northbound.Options
	// wrap, if set, goes around the controller's transport to Kubernetes.
	wrap func(http.RoundTripper) http.RoundTripper
}

func setup(t *testing.T) *fixture {
	t.Parallel()
	return newFixture(t, ovntest.Options{})
}

func newFixture(t *testing.T, opts ovntest.Options) *fixture {
	server := ovntest.Start(t, opts)
	plane.Require(t)
	// A busy machine must not look like a frozen server.
	return &fixture{Server: server, t: t, ns: plane.Namespace(t), opts: ovnctrl.Options{Instance: "test"}, db: northbound.Options{Timeout: time.Minute}}
}

func (f *fixture) controller() controllertest.Controller {
	config := ctrltest.ShippedUser(f.t, plane, "ovn/role.yaml")
	config.Wrap(f.wrap)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return transport.Func(func(r *http.Request) (*http.Response, error) {
			if strings.HasSuffix(r.URL.Path, "/vpcs") || strings.HasSuffix(r.URL.Path, "/underlaynetworks") {
				r = r.Clone(r.Context())
				r.URL.RawQuery += "&labelSelector=test%3D" + f.ns
			}
			return next.RoundTrip(r)
		})
	})
	return controllertest.Controller{Config: config, Namespaces: []string{f.ns}, Setup: func(mgr manager.Manager, wire func(http.RoundTripper) http.RoundTripper) error {
		db, err := northbound.New(f.Address, f.db)
		if err != nil {
			return err
		}
		f.t.Cleanup(db.Close)
		return ovnctrl.Setup(mgr, wired{db, wire}, f.opts)
	}}
}

// wired has each transaction pass through controllertest's wire, which counts
// and cuts HTTP requests.
type wired struct {
	ovn.Backend
	wire func(http.RoundTripper) http.RoundTripper
}

func (w wired) Transact(ctx context.Context, tx ovn.Transaction) error {
	var outcome error
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "/transact", nil)
	if err != nil {
		return err
	}
	response, err := w.wire(transport.Func(func(*http.Request) (*http.Response, error) {
		outcome = w.Backend.Transact(ctx, tx)
		return &http.Response{Body: http.NoBody}, nil
	})).RoundTrip(request)
	if err != nil {
		return fmt.Errorf("%w: %w", ovn.ErrUnavailable, err)
	}
	return errors.Join(outcome, response.Body.Close())
}

func (f *fixture) run() *controllertest.Process { return plane.Run(f.t, f.controller()) }

// name is that of a cluster-scoped resource.
func (f *fixture) name(short string) string { return short + "-" + f.ns }

func (f *fixture) clusterMeta(short string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: f.name(short), Labels: map[string]string{"test": f.ns}}
}

func (f *fixture) vpc(short string, cidrs ...v1.CIDR) *v1.VPC {
	return &v1.VPC{ObjectMeta: f.clusterMeta(short), Spec: v1.VPCSpec{CIDRs: cidrs, Namespaces: []string{f.ns}}}
}

func (f *fixture) red() *v1.VPC { return f.vpc("red", "10.0.0.0/16", "fd00::/48") }

func (f *fixture) uplinked(short string) *v1.VPC {
	vpc := f.vpc(short, "10.0.0.0/16")
	vpc.Spec.Uplink = &v1.Uplink{UnderlayNetwork: f.name("public")}
	return vpc
}

func (f *fixture) public() *v1.UnderlayNetwork {
	return &v1.UnderlayNetwork{ObjectMeta: f.clusterMeta("public"), Spec: v1.UnderlayNetworkSpec{
		CIDRs: []v1.CIDR{"192.0.2.0/24"}, AddressRanges: []string{"192.0.2.11-192.0.2.12"}, GatewayChassis: []string{"gw1"},
	}}
}

// subnet is in VPC red. Without a CIDR it asks for a /24.
func (f *fixture) subnet(name string, cidrs ...v1.CIDR) *v1.Subnet {
	s := &v1.Subnet{ObjectMeta: metav1.ObjectMeta{Namespace: f.ns, Name: name}, Spec: v1.SubnetSpec{VPC: f.name("red"), CIDRs: cidrs}}
	if len(cidrs) == 0 {
		s.Spec.IPv4PrefixLength = 24
	}
	return s
}

func (f *fixture) table(name string, routes ...v1.Route) *v1.RouteTable {
	return &v1.RouteTable{ObjectMeta: metav1.ObjectMeta{Namespace: f.ns, Name: name}, Spec: v1.RouteTableSpec{VPC: f.name("red"), Routes: routes}}
}

// everything has a row in every table.
func (f *fixture) everything() (*v1.UnderlayNetwork, *v1.VPC, *v1.RouteTable, *v1.Subnet) {
	a := f.subnet("a")
	a.Spec.RouteTable, a.Spec.DHCP = "rt", &v1.DHCP{}
	return f.public(), f.uplinked("red"), f.table("rt", v1.Route{Destination: "0.0.0.0/0", Uplink: true}), a
}

func (f *fixture) create(objects ...object) {
	f.t.Helper()
	for _, obj := range objects {
		testkit.Must(f.t, plane.Client.Create(f.t.Context(), obj))
	}
}

// serve creates each resource and waits until it is Ready.
func (f *fixture) serve(objects ...object) {
	f.t.Helper()
	for _, obj := range objects {
		f.create(obj)
		f.ready(obj)
	}
}

func (f *fixture) delete(objects ...object) {
	f.t.Helper()
	for _, obj := range objects {
		testkit.Must(f.t, plane.Client.Delete(f.t.Context(), obj))
	}
}

// vanish deletes resources without their finalizers' running, and resets them
// to what a backup holds.
func (f *fixture) vanish(objects ...object) {
	f.t.Helper()
	for _, obj := range objects {
		f.patch(obj, `{"metadata":{"finalizers":null}}`)
		f.delete(obj)
		obj.SetResourceVersion("")
		obj.SetUID("")
	}
}

func (f *fixture) tryPatch(obj object, patch string) error {
	return plane.Client.Patch(f.t.Context(), obj, client.RawPatch(types.MergePatchType, []byte(patch)))
}

func (f *fixture) patch(obj object, patch string) {
	f.t.Helper()
	testkit.Must(f.t, f.tryPatch(obj, patch))
}

// is reads a resource again, and checks its status for its generation.
func (f *fixture) is(obj object, state v1.ResourceState, reason string, parts ...string) error {
	if err := plane.Client.Get(f.t.Context(), client.ObjectKeyFromObject(obj), obj); err != nil {
		return err
	}
	status, ready := obj.ResourceStatus(), conditions.Current(obj, conditions.Ready)
	if ready == nil || ready.Reason != reason || status.State != state || status.ObservedGeneration != obj.GetGeneration() ||
		conditions.IsReady(obj) != (state == v1.ACTIVE) || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(status.Message, part) }) {
		return fmt.Errorf("%s has %+v, want %s, %s and %q", obj.GetName(), *status, state, reason, parts)
	}
	return nil
}

func (f *fixture) becomes(obj object, state v1.ResourceState, reason string, parts ...string) {
	f.t.Helper()
	controllertest.Eventually(f.t, func() error { return f.is(obj, state, reason, parts...) })
}

func (f *fixture) areReady(objects ...object) (err error) {
	for _, obj := range objects {
		err = errors.Join(err, f.is(obj, v1.ACTIVE, "Programmed"))
	}
	return err
}

func (f *fixture) ready(objects ...object) {
	f.t.Helper()
	controllertest.Eventually(f.t, func() error { return f.areReady(objects...) })
}

func (f *fixture) areGone(objs ...object) error {
	return ctrltest.AreGone(f.t.Context(), plane.Client, objs...)
}

func (f *fixture) gone(objects ...object) {
	f.t.Helper()
	controllertest.Eventually(f.t, func() error { return f.areGone(objects...) })
}

// nbctl splits the command at blanks, and reads NS as the namespace.
func (f *fixture) nbctl(command string) string {
	f.t.Helper()
	out, err := f.Nbctl(strings.Fields(strings.ReplaceAll(command, "NS", f.ns))...)
	testkit.Must(f.t, err)
	return strings.ReplaceAll(out, f.ns, "NS")
}

// rows returns one column of each row in the database, sorted.
func (f *fixture) rows() []string {
	f.t.Helper()
	command := "--bare"
	for table, column := range map[ovn.Table]string{
		ovn.LogicalRouter: "name", ovn.LogicalSwitch: "name", ovn.LogicalSwitchPort: "name", ovn.LogicalRouterPort: "networks",
		ovn.StaticRoute: "nexthop", ovn.NAT: "external_ip", ovn.ACL: "action", ovn.GatewayChassis: "chassis_name", ovn.DHCPOptions: "cidr",
	} {
		command += fmt.Sprintf(" -- --columns=%s list %s", column, table)
	}
	return slices.Sorted(strings.FieldsSeq(f.nbctl(command)))
}

func (f *fixture) hasRows(want string) error {
	if got := f.rows(); !slices.Equal(got, slices.Sorted(strings.FieldsSeq(want))) {
		return fmt.Errorf("the database has %q, want %q", got, want)
	}
	return nil
}

func (f *fixture) getsRows(want string) {
	f.t.Helper()
	controllertest.Eventually(f.t, func() error { return f.hasRows(want) })
}

// The rows of everything.
const (
	underlayRows = "ul_public-NS ln_public-NS "
	vpcRows      = "red-NS 192.0.2.11/24 gs_red-NS gw1 192.0.2.11 drop discard 192.0.2.1 "
	tableRows    = "discard 192.0.2.1 "
	subnetRows   = "sn_NS_a sp_NS_a 10.0.0.1/24 10.0.0.0/24 "
	allRows      = underlayRows + vpcRows + tableRows + subnetRows
)
