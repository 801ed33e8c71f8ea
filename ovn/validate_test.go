package ovn_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ovn"
)

func TestABadResourceNamesTheFieldAndTheValue(t *testing.T) {
	v := func(change func(*ovn.VPC)) ovn.Resource { return with(uplinked("red"), change) }
	s := func(change func(*ovn.Subnet)) ovn.Resource { return with(subnet("a", "10.0.1.0/24"), change) }
	u := func(change func(*ovn.UnderlayNetwork)) ovn.Resource { return with(public(), change) }
	for want, resource := range map[string]ovn.Resource{
		`name: "9lives" must be`:           vpc("9lives"),
		`must be at most 63`:               vpc(strings.Repeat("a", 64)),
		`name: "a\" || 1" must be`:         vpc(`a" || 1`),
		`cidrs needs at least one block`:   v(func(v *ovn.VPC) { v.CIDRs = nil }),
		`10.0.0.0/16`:                      v(func(v *ovn.VPC) { v.CIDRs = cidrs("10.0.0.0/16 10.0.4.0/24") }),
		`224.0.0.0/8 is not routable`:      v(func(v *ovn.VPC) { v.CIDRs = cidrs("224.0.0.0/8") }),
		`is IPv4 written as IPv6`:          v(func(v *ovn.VPC) { v.CIDRs = cidrs("::ffff:10.0.0.0/112") }),
		`is no CIDR`:                       v(func(v *ovn.VPC) { v.CIDRs = []netip.Prefix{{}} }),
		`uplink.underlayNetwork is requ`:   v(func(v *ovn.VPC) { v.Uplink.UnderlayNetwork = "" }),
		`192.0.2.5 is not the only IPv4`:   v(func(v *ovn.VPC) { v.Uplink.Addresses = addrs("192.0.2.5 192.0.2.6") }),
		`must be a plain IPv4 or IPv6`:     v(func(v *ovn.VPC) { v.Uplink.Addresses = addrs("2001:db8::5%eth0") }),
		`the network is 10.0.1.0/24`:       subnet("a", "10.0.1.5/24"),
		`the longest prefix is /30`:        subnet("a", "10.0.1.0/31"),
		`10.0.1.0/24 is not the only IPv4`: subnet("a", "10.0.1.0/24 10.0.2.0/24"),
		`name: "a_b" must be`:              subnet("a_b", ""),
		`vpc is required`:                  s(func(s *ovn.Subnet) { s.VPC = "" }),
		`set cidrs, ipv4PrefixLength or`:   s(func(s *ovn.Subnet) { s.CIDRs = nil }),
		`prefix length is 25`:              s(func(s *ovn.Subnet) { s.IPv4PrefixLength = 25 }),
		`ipv6PrefixLength: 128 must be`:    s(func(s *ovn.Subnet) { s.IPv6PrefixLength = 128 }),
		`10.0.1.255 is no host address`:    s(func(s *ovn.Subnet) { s.Gateways = addrs("10.0.1.255") }),
		`gateways: fd00::1 is IPv6`:        s(func(s *ovn.Subnet) { s.Gateways = addrs("fd00::1") }),
		`mtu: 1000 must be from 1280`:      s(func(s *ovn.Subnet) { s.MTU, s.IPv6PrefixLength = 1000, 64 }),
		`dhcp.leaseSeconds: -1`:            s(func(s *ovn.Subnet) { s.DHCP = &ovn.DHCP{LeaseSeconds: -1} }),
		`dhcp.dnsServers: fd00::53 is`:     s(func(s *ovn.Subnet) { s.DHCP = &ovn.DHCP{DNSServers: addrs("fd00::53")} }),
		`routes[0]: 0.0.0.0/0 needs exact`: table("rt", route("0.0.0.0/0", "")),
		`::/0 needs exactly one`:           table("rt", with(route("::/0", "uplink"), func(r *ovn.Route) { r.Blackhole = true })),
		`10.1.0.0/16 needs exactly one`:    table("rt", with(route("10.1.0.0/16", "10.0.1.5"), func(r *ovn.Route) { r.Uplink = true })),
		`routes[1]: destination ::/0 is`:   table("rt", route("::/0", "uplink"), route("::/0", "blackhole")),
		`fd00::5 must be IPv4`:             table("rt", route("0.0.0.0/0", "fd00::5")),
		`the limit is 4096`:                table("rt", make([]ovn.Route, ovn.MaxRoutes+1)...),
		`vlan: 4095 must be`:               u(func(u *ovn.UnderlayNetwork) { u.VLAN = 4095 }),
		`physicalNetwork: "a:b"`:           u(func(u *ovn.UnderlayNetwork) { u.PhysicalNetwork = "a:b" }),
		`192.0.2.9-192.0.3.9 is not with`:  u(func(u *ovn.UnderlayNetwork) { u.AddressRanges = ranges("192.0.2.9-192.0.3.9") }),
		`192.0.2.1 is in none of cidrs`:    ovn.UnderlayNetwork{Name: "public", Gateways: addrs("192.0.2.1")},
		`gatewayChassis[1]: "b,c"`:         u(func(u *ovn.UnderlayNetwork) { u.GatewayChassis = []string{"a", "b,c"} }),
		`gatewayChassis has a twice`:       u(func(u *ovn.UnderlayNetwork) { u.GatewayChassis = []string{"a", "a"} }),
	} {
		t.Run(want, func(t *testing.T) {
			rows, err := ovn.Build(instance, resource)
			testkit.Fails(t, err, ovn.ErrInvalid, want)
			testkit.Equal(t, nil, rows)
		})
	}
}

func TestAnInstanceIsRequired(t *testing.T) {
	_, err := ovn.NewClient(nil, ovn.Options{})
	testkit.Fails(t, err, ovn.ErrInvalid, "instance name is required")
	_, err = ovn.Build("", vpc("red"))
	testkit.Fails(t, err, ovn.ErrInvalid, "instance name is required")
}

func TestAClientNeedsABackend(t *testing.T) {
	_, err := ovn.NewClient(nil, ovn.Options{Instance: instance})
	testkit.Fails(t, err, ovn.ErrInvalid, "backend is required")
}

func TestAnInstanceTypedDifferentlyKeepsItsRows(t *testing.T) {
	rows, err := ovn.Build("prod", everything()...)
	testkit.Must(t, err)
	tx, results := ovn.Plan(" Prod\r\n", rows, ovn.Request{Apply: everything()})
	testkit.Must(t, results[0].Err)
	_, ours := rows[0].Owner("PROD")
	testkit.Equal(t, []bool{true, true}, []bool{tx.Empty(), ours})
}
