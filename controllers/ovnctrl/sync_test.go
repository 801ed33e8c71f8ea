package ovnctrl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ovn"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

func TestEveryFieldReachesOVNAsPeopleTypeIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t, ovntest.Options{Northd: true})
	f.run()
	public, red, a, b := f.public(), f.red(), f.subnet("a", " 10.0.1.0/24", "FD00:0:0:1::/64\r\n"), f.subnet("b")
	public.Spec = v1.UnderlayNetworkSpec{
		DefaultInterface: "eth1", PhysicalNetwork: "physnet ", VLAN: 100, GatewayChassis: []string{" gw1"},
		CIDRs: []v1.CIDR{"2001:db8::/64", "192.0.2.0/24"}, Gateways: []string{"192.0.2.254"}, AddressRanges: []string{"192.0.2.11 - 192.0.2.20", "2001:DB8::10/124"},
	}
	red.Spec.Namespaces = []string{" " + strings.ToUpper(f.ns)}
	red.Spec.Uplink = &v1.Uplink{UnderlayNetwork: public.Name + " ", Addresses: []string{"192.0.2.15"}}
	red.Spec.Routes = []v1.Route{{Destination: "172.16.0.0/12", Blackhole: true}}
	a.Spec.Gateways, a.Spec.MTU, a.Spec.DHCP = []string{"10.0.1.254 "}, 9000, &v1.DHCP{LeaseSeconds: 60, DNSServers: []string{"192.0.2.53"}}
	b.Spec.IPv6PrefixLength, b.Spec.RouteTable = 64, " rt"
	rt := f.table("rt", v1.Route{Destination: "203.0.113.0/24", NextHops: []string{"10.0.1.10", "10.0.1.11"}}, v1.Route{Destination: "::/0", Uplink: true})
	f.create(a, b, rt, red, public)
	f.ready(a, b, rt, red, public)

	plain := cmpopts.IgnoreTypes(v1.ResourceStatus{})
	testkit.Equal(t, v1.VPCStatus{LogicRouterName: red.Name, UplinkNetwork: public.Name, UplinkAddresses: []string{"192.0.2.15", "2001:db8::10"}}, red.Status, plain)
	testkit.Equal(t, red.Name, red.Labels[v1.LabelKeyLogicRouterName])
	testkit.Equal(t, v1.SubnetStatus{CIDRs: []v1.CIDR{"10.0.0.0/24", "fd00::/64"}, Gateways: []string{"10.0.0.1", "fd00::1"}, LogicSwitchName: "sn_" + f.ns + "_b"}, b.Status, plain)
	testkit.Equal(t, [][]string{{ovn.VPCFinalizer}, {ovn.SubnetFinalizer}, {ovn.RouteTableFinalizer}, {ovn.UnderlayNetworkFinalizer}},
		[][]string{red.Finalizers, a.Finalizers, rt.Finalizers, public.Finalizers})
	testkit.Contains(t, f.nbctl("list DHCP_Options "+a.Status.DHCPv4Options), `lease_time="60"`, `mtu="9000"`, `router="10.0.1.254"`, "{192.0.2.53}")
	testkit.Contains(t, f.nbctl("list DHCP_Options "+a.Status.DHCPv6Options), "fd00:0:0:1::/64")
	testkit.Contains(t, f.nbctl("list Logical_Switch ul_public-NS -- list Logical_Switch_Port ln_public-NS"), "eth1", "network_name=physnet}", ": 100")

	inA, err := f.AddPort(a.Status.LogicSwitchName, "a", "10.0.1.10")
	testkit.Must(t, err)
	inB, err := f.AddPort(b.Status.LogicSwitchName, "b", "10.0.0.10", "fd00::10")
	testkit.Must(t, err)
	for _, test := range []struct {
		ovntest.Packet
		want string
	}{
		{ovntest.Packet{From: inA, To: "10.0.0.10"}, "b invalid IP"},
		{ovntest.Packet{From: inA, To: "172.16.0.1"}, " invalid IP"},
		{ovntest.Packet{From: inA, To: "198.51.100.1"}, "ln_" + public.Name + " 192.0.2.254"},
		{ovntest.Packet{From: inB, To: "2001:db8:7::1"}, "ln_" + public.Name + " 2001:db8::1"},
	} {
		trace, err := f.Trace(test.Packet)
		testkit.Must(t, err)
		testkit.Equal(t, test.want, fmt.Sprint(trace.Port, " ", trace.Asks))
	}
	testkit.Contains(t, f.nbctl("--route-table=NS_rt lr-route-list red-NS"), "10.0.1.10 dst-ip ecmp", "10.0.1.11 dst-ip ecmp")

	testkit.Contains(t, f.nbctl("lr-nat-list red-NS"), "192.0.2.15", "2001:db8::10")
	f.patch(red, `{"spec":{"uplink":{"snat":false}}}`)
	f.ready(red)
	testkit.Equal(t, "", f.nbctl("lr-nat-list red-NS -- acl-list ul_public-NS"))
}

func TestOneTransactionEachAndNothingAtRest(t *testing.T) {
	f := setup(t)
	process := f.run()
	public, red, rt, a := f.everything()
	for i, obj := range []object{public, red, rt, a} {
		f.serve(obj)
		testkit.Equal(t, i+1, f.Transactions())
	}
	testkit.Equal(t, 4*3, process.Writes()) // a finalizer, a transaction and a status
	f.patch(public, `{"spec":{"gateways":["192.0.2.254"],"gatewayChassis":["gw2"]}}`)
	f.ready(public)
	testkit.Must(t, f.hasRows(strings.NewReplacer("192.0.2.1 ", "192.0.2.254 ", "gw1", "gw2").Replace(allRows)))
	process.Stop()
	testkit.Equal(t, 5, f.Transactions())

	process = f.run()
	controllertest.Eventually(t, func() error {
		if n := process.Reconciled(); n < 4 {
			return fmt.Errorf("%d resources reconciled", n)
		}
		return nil
	})
	testkit.Equal(t, [3]int{0, 0, 5}, [3]int{process.Writes(), process.Events(), f.Transactions()})
}

func TestManySubnetsAtOnceShareTransactions(t *testing.T) {
	f, count := setup(t), 60
	objects := []object{f.red()}
	for i := range count {
		objects = append(objects, f.subnet(fmt.Sprint("s", i)))
	}
	f.create(objects...)
	process := f.run()
	f.ready(objects...)
	got, want := map[v1.CIDR]bool{}, map[v1.CIDR]bool{}
	for i, obj := range objects[1:] {
		got[obj.(*v1.Subnet).Status.CIDRs[0]], want[v1.CIDR(fmt.Sprintf("10.0.%d.0/24", i))] = true, true
	}
	testkit.Equal(t, want, got)
	testkit.Equal(t, 2*len(objects), process.Writes()-f.Transactions())
	if f.Transactions() >= count {
		t.Errorf("%d transactions for %d subnets", f.Transactions(), count)
	}
	controllertest.Eventually(t, func() error {
		return controllertest.Exports(fmt.Sprintf(`netclaim_pool_used{kind="VPC",name=%q,of="10.0.0.0/16",resource_namespace=""} %d`, objects[0].GetName(), count*256))
	})
}

func TestABadResourceSaysSoAndWritesNothing(t *testing.T) {
	f := setup(t)
	f.run()
	a, closed := f.subnet("a", "10.0.1.0/24"), f.vpc("closed", "10.0.0.0/16")
	closed.Spec.Namespaces = []string{"other"}
	f.serve(f.red(), closed, a)
	f.nbctl("lr-add taken-NS")
	rows, transactions := strings.Join(f.rows(), " "), f.Transactions()

	large, intruder, badRanges, taken := f.subnet("large"), f.subnet("intruder"), f.public(), f.vpc("taken", "10.0.0.0/16")
	large.Spec.IPv4PrefixLength, intruder.Spec.VPC, badRanges.Spec.AddressRanges = 16, closed.Name, []string{"192.0.2.9-192.0.2.1"}
	for _, test := range []struct {
		object
		reason, message string
	}{
		{f.subnet("overlap", "10.0.1.128/25"), "Conflict", "10.0.1.128/25 overlaps 10.0.1.0/24 of Subnet " + f.ns + "/a"},
		{f.subnet("hostbits", "10.0.2.5/24"), "InvalidSpec", "the network is 10.0.2.0/24"},
		{f.subnet("typo", "10.0.2.0"), "InvalidSpec", `cidrs: "10.0.2.0" is not a CIDR`},
		{f.subnet("outside", "10.1.0.0/24"), "InvalidSpec", "not within a block"},
		{large, "Exhausted", "no free IPv4 /16"},
		{intruder, "NamespaceNotAllowed", "does not list " + f.ns},
		{f.table("typo", v1.Route{Destination: "::/0", NextHops: []string{"gateway"}}), "InvalidSpec", `routes[0].nextHops: "gateway"`},
		{badRanges, "InvalidSpec", "addressRanges: "},
		{f.vpc("9", "10.0.0.0/16"), "InvalidSpec", "starting with a letter"},
		{taken, "NameTaken", "belongs to someone else"},
	} {
		f.create(test.object)
		f.becomes(test.object, v1.FAILED, test.reason, test.message)
		f.delete(test.object)
		f.gone(test.object)
	}
	testkit.Must(t, f.areReady(a))
	testkit.Must(t, f.hasRows(rows))
	testkit.Equal(t, transactions, f.Transactions())
}

func TestARefusedChangeLeavesTheLastGoodOneInForce(t *testing.T) {
	f := setup(t)
	process, red, a := f.run(), f.red(), f.subnet("a")
	f.serve(red, a)
	f.patch(red, `{"spec":{"cidrs":["10.1.0.0/16"]}}`)
	f.becomes(red, v1.FAILED, "InUse", "Subnet "+f.ns+"/a has 10.0.0.0/24")

	process.Stop()
	f.run()
	b := f.subnet("b")
	f.serve(b)
	testkit.Equal(t, []v1.CIDR{"10.0.1.0/24"}, b.Status.CIDRs)
	f.delete(a, b)
	f.ready(red)
}

func TestWhatCannotChange(t *testing.T) {
	f := setup(t)
	named, chosen, rt := f.subnet("named", "10.0.1.0/24"), f.subnet("chosen"), f.table("rt")
	f.create(named, chosen, rt)
	for _, test := range []struct {
		object
		spec, want string
	}{
		{named, `{"vpc":"blue"}`, "vpc is immutable"},
		{named, `{"cidrs":["10.0.2.0/24"]}`, "cidrs is immutable"},
		{named, `{"cidrs":null}`, "cidrs is immutable"},
		{chosen, `{"cidrs":["10.0.2.0/24"]}`, "cidrs is immutable"},
		{chosen, `{"ipv4PrefixLength":25}`, "immutable"},
		{chosen, `{"ipv4PrefixLength":null}`, "cannot be removed"},
		{rt, `{"vpc":"blue"}`, "vpc is immutable"},
	} {
		testkit.Fails(t, f.tryPatch(test.object, `{"spec":`+test.spec+`}`), nil, test.want)
	}
	f.patch(chosen, `{"spec":{"ipv6PrefixLength":64}}`)
}
