package ovn_test

import (
	"fmt"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ovn"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

func TestWherePacketsGo(t *testing.T) {
	l := newLab(t, ovntest.Options{Northd: true})
	in := func(vpc, table string, s ovn.Subnet) ovn.Subnet {
		s.VPC, s.RouteTable = vpc, table
		return s
	}
	dhcp := &ovn.DHCP{LeaseSeconds: 600, DNSServers: addrs("192.0.2.53 192.0.2.54 2001:db8::53 2001:db8::54")}
	results := l.apply(
		with(subnet("a", "10.0.1.0/24 fd00:0:0:1::/64"), func(s *ovn.Subnet) { s.DHCP = dhcp }),
		subnet("b", "10.0.2.0/24 fd00:0:0:2::/64"),
		in("red", "rt", subnet("routed", "10.0.3.0/24 fd00:0:0:3::/64")),
		in("red", "missing", subnet("lost", "10.0.4.0/24")),
		in("blue", "", subnet("blue-a", "10.0.1.0/24 fd00:0:0:1::/64")),
		in("blue", "", subnet("blue-b", "10.0.2.0/24 fd00:0:0:2::/64")),
		in("open", "", subnet("open", "10.0.1.0/24")),
		table("rt",
			route("172.16.0.0/12", "10.0.2.10"), route("172.16.9.0/24", "blackhole"), route("172.17.0.0/16", "10.0.9.9"),
			route("203.0.113.0/24", "10.0.1.10 10.0.2.10"), route("198.51.100.0/25", "uplink"), route("fd77::/16", "fd00:0:0:2::10")),
		with(uplinked("red"), func(v *ovn.VPC) {
			v.Routes = []ovn.Route{route("172.20.0.0/16", "10.0.2.10"), route("fd78::/16", "fd00:0:0:2::10")}
		}),
		uplinked("blue"),
		with(uplinked("open"), func(v *ovn.VPC) { // its subnet fills the block
			v.Uplink.NoSNAT, v.CIDRs = true, cidrs("10.0.1.0/24")
			for _, destination := range []string{"10.0.2.0/24", "172.20.0.0/16", "203.0.113.0/24"} {
				v.Routes = append(v.Routes, route(destination, "192.0.2.11"))
			}
		}), public(),
	)
	a, _ := l.port("sn_t_a", "a", "10.0.1.10 fd00:0:0:1::10"), l.port("sn_t_b", "b", "10.0.2.10 fd00:0:0:2::10")
	routed, lost := l.port("sn_t_routed", "routed", "10.0.3.10 fd00:0:0:3::10"), l.port("sn_t_lost", "lost", "10.0.4.10")
	blue, _ := l.port("sn_t_blue-a", "blue-a", "10.0.1.10 fd00:0:0:1::10"), l.port("sn_t_blue-b", "blue-b", "10.0.2.20 fd00:0:0:2::20")
	open := l.port("sn_t_open", "open", "10.0.1.10")
	outside := ovntest.Port{Switch: "ul_public", Name: "ln_public", MAC: "0a:ff:00:00:00:01", Addrs: addrs("192.0.2.1 2001:db8::1")}
	l.nbctl("--wait=sb sync")
	for _, router := range []string{"red", "blue", "open"} { // as if the underlay's gateway had answered
		datapath, err := l.Sbctl("--bare", "--columns=_uuid", "find", "Datapath_Binding", "external_ids:name="+router)
		testkit.Must(t, err)
		for _, gateway := range outside.Addrs {
			_, err = l.Sbctl("create", "MAC_Binding", "logical_port=gr_"+router, "datapath="+datapath, fmt.Sprintf("ip=%q", gateway), fmt.Sprintf("mac=%q", outside.MAC))
			testkit.Must(t, err)
		}
	}

	type packet = ovntest.Packet
	for _, test := range []struct {
		name string
		packet
		want string
	}{
		{"between subnets", packet{From: a, To: "10.0.2.10"}, "b from 10.0.1.10"},
		{"between subnets, IPv6", packet{From: a, To: "fd00:0:0:2::10"}, "b from fd00:0:0:1::10"},
		{"within the other VPC", packet{From: blue, To: "10.0.2.20"}, "blue-b from 10.0.1.10"},
		{"not to the other VPC", packet{From: blue, To: "10.0.2.10"}, "asks for 10.0.2.10"},
		{"not to the other VPC, IPv6", packet{From: blue, To: "fd00:0:0:2::10"}, "asks for fd00:0:0:2::10"},
		{"not to a subnet that only the other VPC has", packet{From: blue, To: "10.0.3.10"}, "dropped"},
		{"the main table", packet{From: a, To: "172.20.0.1"}, "b from 10.0.1.10"},
		{"a route table", packet{From: routed, To: "172.16.0.1"}, "b from 10.0.3.10"},
		{"a route table, IPv6", packet{From: routed, To: "fd77::1"}, "b from fd00:0:0:3::10"},
		{"a route table is for its subnets only", packet{From: a, To: "172.16.0.1"}, "ln_public from 192.0.2.11"},
		{"a route table does not fall back", packet{From: routed, To: "198.51.100.200"}, "dropped"},
		{"a route to the uplink", packet{From: routed, To: "198.51.100.7"}, "ln_public from 192.0.2.11"},
		{"a blackhole", packet{From: routed, To: "172.16.9.1"}, "dropped"},
		{"a hop out of reach takes no shorter route", packet{From: routed, To: "172.17.0.1"}, "dropped"},
		{"a missing table has connected networks", packet{From: lost, To: "10.0.2.10"}, "b from 10.0.4.10"},
		{"a missing table has nothing else", packet{From: lost, To: "198.51.100.7"}, "dropped"},
		{"SNAT", packet{From: a, To: "198.51.100.7"}, "ln_public from 192.0.2.11"},
		{"SNAT, IPv6", packet{From: a, To: "2001:db8:7::7"}, "ln_public from 2001:db8::11"},
		{"SNAT of the other VPC", packet{From: blue, To: "198.51.100.7"}, "ln_public from 192.0.2.12"},
		{"no SNAT", packet{From: open, To: "198.51.100.7"}, "ln_public from 10.0.1.10"},
		{"not in from the underlay", packet{From: outside, Via: "gr_red", To: "10.0.1.10"}, "dropped"},
		{"not in from the underlay, IPv6", packet{From: outside, Via: "gr_red", To: "fd00:0:0:1::10"}, "dropped"},
		{"not in from a VPC that routes to the uplink", packet{From: open, To: "10.0.2.10"}, "dropped"},
		{"not in along a route", packet{From: outside, Via: "gr_red", To: "172.20.0.1"}, "dropped"},
		{"not in along a route, IPv6", packet{From: outside, Via: "gr_red", To: "fd78::1"}, "dropped"},
		{"not in along a route, from a VPC", packet{From: open, To: "172.20.0.1"}, "dropped"},
		// The replies would go to the workload of red that has the sender's address.
		{"not out through another VPC's SNAT", packet{From: open, To: "203.0.113.1"}, "dropped"},
		{"in from the underlay without SNAT", packet{From: outside, Via: "gr_open", To: "10.0.1.10"}, "open from 192.0.2.1"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got, text := l.trace(t, test.packet); got != test.want {
				t.Errorf("got %q, want %q:\n%s", got, test.want, text)
			}
		})
	}

	t.Run("ECMP", func(t *testing.T) {
		got := map[string]bool{}
		for choice := range 2 {
			port, _ := l.trace(t, packet{From: routed, To: "203.0.113.1", Choice: choice + 1})
			got[port] = true
		}
		testkit.Equal(t, map[string]bool{"a from 10.0.3.10": true, "b from 10.0.3.10": true}, got)
	})

	t.Run("DHCP", func(t *testing.T) {
		l.nbctl(fmt.Sprintf("lsp-set-dhcpv4-options a %s -- lsp-set-dhcpv6-options a %s", results[0].DHCPv4Options, results[0].DHCPv6Options))
		from := `inport == "a" && eth.src == ` + a.MAC + " && ip.ttl == 1 && "
		text, err := l.TraceFlow("sn_t_a", from+"eth.dst == ff:ff:ff:ff:ff:ff && ip4.src == 0.0.0.0 && ip4.dst == 255.255.255.255 && udp.src == 68 && udp.dst == 67", "--minimal")
		testkit.Must(t, err)
		testkit.Contains(t, text, "offerip = 10.0.1.10", "router = 10.0.1.1", "lease_time = 600", "mtu = 1400", "dns_server = {192.0.2.53, 192.0.2.54}", `output("a")`)
		text, err = l.TraceFlow("sn_t_a", from+"eth.dst == 33:33:00:01:00:02 && ip6.src == fe80::1 && ip6.dst == ff02::1:2 && udp.src == 546 && udp.dst == 547", "--minimal")
		testkit.Must(t, err)
		testkit.Contains(t, text, "ia_addr = fd00:0:0:1::10", "dns_server = {2001:db8::53, 2001:db8::54}", `output("a")`)
	})
}

func (l *lab) trace(t *testing.T, p ovntest.Packet) (summary, text string) {
	t.Helper()
	trace, err := l.Trace(p)
	testkit.Must(t, err)
	switch {
	case trace.Asks.IsValid():
		return fmt.Sprint("asks for ", trace.Asks), trace.Text
	case trace.Port == "":
		return "dropped", trace.Text
	}
	return fmt.Sprint(trace.Port, " from ", trace.Source), trace.Text
}
