package ovnctrl_test

import (
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
)

func TestResourcesWaitForWhatTheyNeed(t *testing.T) {
	f := setup(t)
	f.run()
	public, red, rt, a := f.everything()
	f.create(a)
	f.becomes(a, v1.CREATING, "ParentNotFound", "VPC "+red.Name+" does not exist")
	f.create(red)
	f.becomes(red, v1.CREATING, "ParentNotFound", public.Name)
	f.becomes(a, v1.CREATING, "ParentNotReady", red.Name)
	testkit.Equal(t, nil, f.rows())

	f.serve(public)
	f.becomes(a, v1.CREATING, "RouteTableNotFound", "only connected networks")
	testkit.Contains(t, f.nbctl("get Logical_Router_Port rp_NS_a options"), "route_table=NS_rt")
	f.serve(rt)
	f.ready(a, red)
	testkit.Must(t, f.hasRows(allRows))

	f.patch(rt, `{"spec":{"routes":[{"destination":"0.0.0.0/0","nextHops":["10.0.7.5"]}]}}`)
	f.becomes(rt, v1.UPDATING, "NextHopUnreachable", "next hop 10.0.7.5")
	testkit.Must(t, f.hasRows(underlayRows+vpcRows+subnetRows+"discard discard"))
	hop := f.subnet("hop", "10.0.7.0/24")
	f.serve(hop)
	f.ready(rt)
	f.delete(hop)
	f.becomes(rt, v1.UPDATING, "NextHopUnreachable", "next hop 10.0.7.5")
}

func TestWhoeverWaitsForRoomIsServed(t *testing.T) {
	f := setup(t)
	f.run()
	red, a, b, c := f.vpc("red", "10.0.0.0/24"), f.subnet("a"), f.subnet("b"), f.subnet("c")
	f.serve(red, a)
	for _, s := range []*v1.Subnet{b, c} {
		f.create(s)
		f.becomes(s, v1.FAILED, "Exhausted")
	}
	f.delete(a)
	f.ready(b)
	f.patch(red, `{"spec":{"cidrs":["10.0.0.0/24","10.0.5.0/24"]}}`)
	f.ready(c)
	testkit.Equal(t, []v1.CIDR{"10.0.0.0/24", "10.0.5.0/24"}, append(b.Status.CIDRs, c.Status.CIDRs...))

	x, y, z := f.uplinked("x"), f.uplinked("y"), f.uplinked("z")
	f.serve(f.public(), x, y)
	f.create(z)
	f.becomes(z, v1.FAILED, "Exhausted", "192.0.2.11-192.0.2.12")
	f.patch(x, `{"spec":{"uplink":null}}`)
	f.ready(x, z)
	testkit.Equal(t, []string{"192.0.2.11"}, append(x.Status.UplinkAddresses, z.Status.UplinkAddresses...))
}

func TestANamespaceIsServedOnceItIsAdmitted(t *testing.T) {
	f := setup(t)
	f.run()
	red, named, chosen := f.red(), f.subnet("named", "10.0.0.0/24"), f.subnet("chosen")
	red.Spec.Namespaces = []string{}
	f.create(red, chosen, named)
	f.becomes(named, v1.FAILED, "NamespaceNotAllowed")
	f.patch(red, `{"spec":{"namespaces":["*"]}}`)
	f.ready(named, chosen)
	testkit.Equal(t, []v1.CIDR{"10.0.1.0/24"}, chosen.Status.CIDRs)

	// Withdrawing the right cuts off no workload.
	rows := f.rows()
	f.patch(red, `{"spec":{"namespaces":[]}}`)
	f.becomes(named, v1.FAILED, "NamespaceNotAllowed")
	testkit.Equal(t, rows, f.rows())
}

func TestDeletionGoesInOrderAndKeepsTheNetworkUp(t *testing.T) {
	f := setup(t)
	f.run()
	public, red, rt, a := f.everything()
	f.serve(public, red, rt, a)
	f.nbctl("lsp-add sn_NS_a vm")
	f.delete(public, red, rt, a)
	f.becomes(public, v1.DELETING, "InUse", "VPC "+red.Name+" still uses it")
	f.becomes(red, v1.DELETING, "InUse", "Subnet "+f.ns+"/a still uses it")
	f.becomes(rt, v1.DELETING, "InUse", "Subnet "+f.ns+"/a still uses it")
	f.becomes(a, v1.DELETING, "InUse", "ports")
	f.nbctl("lr-del red-NS -- ls-del ul_public-NS")
	f.getsRows(allRows + "vm")

	before := f.Transactions()
	f.nbctl("lsp-del vm")
	f.gone(a, rt, red, public)
	testkit.Equal(t, nil, f.rows())
	testkit.Equal(t, 4, f.Transactions()-before)
}

func TestATableGoesWhenItsLastSubnetLeavesIt(t *testing.T) {
	f := setup(t)
	f.run()
	public, red, rt, a := f.everything()
	f.serve(public, red, rt, a)
	f.delete(rt)
	f.becomes(rt, v1.DELETING, "InUse")
	f.patch(a, `{"spec":{"routeTable":null}}`)
	f.gone(rt)
	testkit.Must(t, f.hasRows(underlayRows+vpcRows+subnetRows))
}
