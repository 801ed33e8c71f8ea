package ovn_test

import (
	"slices"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ovn"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

func TestOneTransactionForAChangeAndNoneWithout(t *testing.T) {
	l, all := newLab(t, ovntest.Options{}), everything()
	l.costs(1, func() { l.apply(all...) })
	l.has(all...)
	l.costs(0, func() {
		for _, r := range all {
			l.apply(r)
		}
		l.connect(instance).apply(all...)
	})

	// Each of these also changes other resources' rows.
	all[3] = with(public(), func(u *ovn.UnderlayNetwork) {
		u.Gateways, u.GatewayChassis = addrs("192.0.2.254"), []string{"gw2", "gw3"}
	})
	l.costs(1, func() { l.connect(instance).apply(all[3]) })
	l.has(all...)
	all[2] = ovn.VPC{Name: "red", CIDRs: cidrs("10.0.0.0/16 10.1.0.0/16 fd00::/48")}
	l.costs(1, func() { l.apply(all[2]) })
	l.has(all...)

	owners, err := l.client.List(t.Context())
	testkit.Must(t, err)
	testkit.Equal(t, idsOf([]ovn.Resource{all[1], all[0], all[3], all[2]}), owners)
	l.costs(1, func() { testkit.Must(t, l.delete(all...)) })
	l.costs(0, func() { testkit.Must(t, l.delete(all...)) })
	l.has()
}

func TestAChangedHopLeavesTheOtherAlone(t *testing.T) {
	l := newLab(t, ovntest.Options{})
	l.apply(vpc("red"), subnet("a", "10.0.1.0/24"), table("rt", route("172.16.0.0/12", "10.0.1.5 10.0.1.6 10.0.1.6")))
	testkit.Equal(t, []string{"10.0.1.5", "10.0.1.6"}, l.column(ovn.StaticRoute, "nexthop", "ip_prefix=172.16.0.0/12"))
	kept := l.column(ovn.StaticRoute, "_uuid", "nexthop=10.0.1.6")

	l.costs(1, func() { l.apply(table("rt", route("172.16.0.0/12", "10.0.1.6 10.0.1.7"))) })
	testkit.Equal(t, []string{"10.0.1.6", "10.0.1.7"}, l.column(ovn.StaticRoute, "nexthop", "ip_prefix=172.16.0.0/12"))
	testkit.Equal(t, kept, l.column(ovn.StaticRoute, "_uuid", "nexthop=10.0.1.6"))
}

func TestARouteDropsWhileItsHopIsOutOfReach(t *testing.T) {
	l, a := newLab(t, ovntest.Options{}), subnet("a", "10.0.1.0/24")
	hops := func(want ...string) {
		t.Helper()
		testkit.Equal(t, want, l.column(ovn.StaticRoute, "nexthop", "ip_prefix=172.16.0.0/12"))
	}
	results := l.apply(vpc("red"), table("rt", route("172.16.0.0/12", "10.0.1.5 10.0.2.5")), table("up", route("0.0.0.0/0", "uplink")))
	testkit.Fails(t, results[1].Warning, ovn.ErrNotFound, "172.16.0.0/12", "next hop 10.0.1.5 is in no subnet of VPC red")
	testkit.Fails(t, results[2].Warning, ovn.ErrNotFound, "VPC red has no IPv4 uplink")
	hops("discard")
	l.costs(1, func() { l.apply(a) })
	hops("10.0.1.5")
	testkit.Fails(t, l.apply(table("own", route("0.0.0.0/0", "10.0.1.1")))[0].Warning, ovn.ErrNotFound, "10.0.1.1 is the router's own address")
	l.costs(1, func() { testkit.Must(t, l.delete(a)) })
	hops("discard")
}

func TestASubnetNamesItsTableEvenIfThatIsMissing(t *testing.T) {
	l, a := newLab(t, ovntest.Options{}), with(subnet("a", ""), func(s *ovn.Subnet) { s.RouteTable = "rt" })
	l.refuses(a, ovn.ErrNotFound, "VPC red")
	foreign := with(table("rt"), func(rt *ovn.RouteTable) { rt.VPC = "blue" })
	testkit.Fails(t, l.apply(a, vpc("red"), vpc("blue"), foreign)[0].Warning, ovn.ErrNotFound, "VPC red has no RouteTable t/rt")
	testkit.Equal(t, []string{"route_table=t_rt"}, l.column(ovn.LogicalRouterPort, "options", ""))

	rt := table("rt", route("0.0.0.0/0", "10.0.0.5"))
	testkit.Must(t, l.apply(a, rt)[0].Warning)
	l.has(a, vpc("red"), vpc("blue"), rt)
	testkit.Equal(t, nil, l.column(ovn.StaticRoute, "policy", "")) // no route by source
}

func TestWhatIsInUseStays(t *testing.T) {
	l, all := newLab(t, ovntest.Options{}), everything()
	l.apply(all...)
	l.port("sn_t_a", "vm", "10.0.1.10")
	l.costs(0, func() {
		testkit.Fails(t, l.delete(all...), ovn.ErrInUse,
			"Subnet t/a: Logical_Switch sn_t_a still has others' rows in ports", "RouteTable t/rt: Subnet t/a still uses it",
			"VPC red: Subnet t/a still uses it", "UnderlayNetwork public: VPC red still uses it")
	})
	l.refuses(subnet("a", "10.0.2.0/24"), ovn.ErrInUse, "has workload ports")

	l.nbctl("lsp-del vm")
	l.costs(1, func() { testkit.Must(t, l.delete(all[0])) })
	l.has(all[1:]...)
}

func TestOthersRowsAreNeverTouched(t *testing.T) {
	l := newLab(t, ovntest.Options{})
	l.nbctl("lr-add taken -- lr-route-add taken 10.9.0.0/16 10.9.9.9 -- ls-add theirs -- lsp-add theirs rp_t_b -- ls-add")
	l.connect("other").apply(vpc("blue"))
	l.refuses(vpc("taken"), ovn.ErrForeign, "Logical_Router taken exists and belongs to someone else")
	l.refuses(vpc("blue"), ovn.ErrForeign, "VPC blue of instance other")
	l.costs(0, func() { testkit.Must(t, l.delete(vpc("taken"), vpc("blue"))) })

	l.apply(everything()...)
	l.refuses(subnet("b", ""), ovn.ErrForeign, "Logical_Switch_Port rp_t_b")
	l.nbctl("lr-route-add red 10.8.0.0/16 10.0.1.9 -- acl-add ul_public to-lport 5 ip4 allow -- " +
		"set Logical_Router_Port rp_t_a options:gateway_mtu=1300 external_ids:team=web")
	l.costs(0, func() { l.apply(everything()...) })
	l.apply(vpc("red"), subnet("a", "10.0.1.0/24 fd00:0:0:1::/64"))
	testkit.Equal(t, []string{"gateway_mtu=1300"}, l.column(ovn.LogicalRouterPort, "options", "external_ids:team=web"))

	testkit.Fails(t, l.delete(everything()...), ovn.ErrInUse, "red still has others' rows in static_routes", "ul_public still has others' rows in acls")
	l.has(vpc("red"), public())
	testkit.Equal(t, []string{"blue", "red", "taken"}, l.column(ovn.LogicalRouter, "name", ""))
	testkit.Equal(t, []string{"10.8.0.0/16", "10.9.0.0/16"}, l.column(ovn.StaticRoute, "ip_prefix", "nexthop!=discard"))
	testkit.Equal(t, []string{"ip4"}, l.column(ovn.ACL, "match", ""))
}

func TestARemovedVLANAndAChangedLease(t *testing.T) {
	l := newLab(t, ovntest.Options{Northd: true})
	a := with(subnet("a", ""), func(s *ovn.Subnet) { s.DHCP = &ovn.DHCP{DNSServers: addrs("192.0.2.53")} })
	uuid := l.apply(a, vpc("red"), public())[0].DHCPv4Options
	l.nbctl("--wait=sb sync")
	testkit.Equal(t, []string{"100"}, l.column(ovn.LogicalSwitchPort, "tag", ""))

	a.DHCP = &ovn.DHCP{LeaseSeconds: 60}
	changed := []ovn.Resource{a, vpc("red"), with(public(), func(u *ovn.UnderlayNetwork) { u.VLAN = 0 })}
	l.apply(changed...)
	l.nbctl("--wait=sb sync")
	testkit.Equal(t, nil, l.column(ovn.LogicalSwitchPort, "tag", ""))
	testkit.Equal(t, []string{uuid}, l.column(ovn.DHCPOptions, "_uuid", "options:lease_time=60"))
	l.has(changed...)
}

func TestDamageIsRepairedInOneTransaction(t *testing.T) {
	l, all := newLab(t, ovntest.Options{}), everything()
	uuid := l.apply(all...)[0].DHCPv4Options
	for _, damage := range []string{
		"lr-del red", "ls-del sn_t_a", "ls-del ul_public", "lrp-del rp_t_a", "lrp-del gr_red", "lsp-del sp_t_a", "lsp-del gs_red",
		"lr-nat-del red", "acl-del ul_public", "clear Logical_Router red static_routes", "dhcp-options-del " + uuid,
		"lrp-del-gateway-chassis gr_red gw1", "set Logical_Router red name=renamed", "lsp-set-type sp_t_a localport",
		"set Logical_Router_Port rp_t_a networks=10.9.9.9/8 options:route_table=x", "set Logical_Switch_Port ln_public tag=7",
		`set Logical_Router red external_ids:"netclaim:cidrs"=junk`, `set Logical_Router_Port rp_t_a external_ids:"netclaim:vpc"=blue`,
		`create Logical_Router name=red external_ids={"netclaim:instance"=test,"netclaim:kind"=VPC,"netclaim:name"=red}`,
	} {
		t.Log(damage)
		l.nbctl(damage)
		l.costs(1, func() { l.apply(all...) })
		l.has(all...)
	}
}

func TestADamagedMarkDoesNotMoveASubnetWithWorkloads(t *testing.T) {
	l, all := newLab(t, ovntest.Options{}), []ovn.Resource{vpc("red"), subnet("a", "")}
	l.apply(all...)
	for _, damage := range []string{
		`remove Logical_Router_Port rp_t_a external_ids "netclaim:vpc"`, `set Logical_Router_Port rp_t_a external_ids:"netclaim:vpc"=blue`,
		`set Logical_Router_Port rp_t_a external_ids:"netclaim:cidrs"=junk`,
		`remove Logical_Switch sn_t_a external_ids "netclaim:vpc"`, `set Logical_Switch sn_t_a external_ids:"netclaim:cidrs"="10.0.9.0/24"`,
	} {
		t.Log(damage)
		l.nbctl("lsp-add sn_t_a vm -- " + damage)
		l.costs(1, func() { l.apply(all...) })
		l.nbctl("lsp-del vm")
		l.has(all...)
	}
}

func TestOthersKeysOutlastANewFamily(t *testing.T) {
	l := newLab(t, ovntest.Options{})
	l.apply(public(), with(uplinked("red"), func(v *ovn.VPC) { v.CIDRs = v.CIDRs[:1] }), subnet("a", ""))
	l.nbctl("set Logical_Router_Port rp_t_a options:gateway_mtu=1300 -- set Logical_Switch_Port gs_red external_ids:team=web")
	l.apply(uplinked("red"), with(subnet("a", ""), func(s *ovn.Subnet) { s.IPv6PrefixLength = 64 }))
	testkit.Equal(t, []string{"10.0.0.1/24", "fd00::1/64"}, l.column(ovn.LogicalRouterPort, "networks", "options:gateway_mtu=1300"))
	testkit.Equal(t, []string{"gs_red"}, l.column(ovn.LogicalSwitchPort, "name", "external_ids:team=web"))
}

func TestADuplicateInOneCallIsRefused(t *testing.T) {
	l := newLab(t, ovntest.Options{})
	results, err := l.client.Apply(t.Context(), vpc("red"), subnet("a", "10.0.1.0/24"), subnet("a", "10.0.2.0/24"))
	testkit.Fails(t, err, ovn.ErrInvalid, "Subnet t/a: it is given twice")
	testkit.Equal(t, 2, slices.IndexFunc(results, func(r ovn.Result) bool { return r.Err != nil }))
	l.has(vpc("red"), subnet("a", "10.0.1.0/24"))
}
