package ovntest

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/big"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Port is a workload's port on a switch.
type Port struct {
	Switch, Name, MAC string
	Addrs             []netip.Addr
}

// AddPort attaches a workload with the addresses to a switch.
func (s *Server) AddPort(switchName, name string, addrs ...string) (Port, error) {
	mac := net.HardwareAddr(binary.BigEndian.AppendUint32([]byte{0x0a, 0}, s.macs.Add(1)))
	port := Port{Switch: switchName, Name: name, MAC: mac.String()}
	for _, text := range addrs {
		addr, err := netip.ParseAddr(text)
		if err != nil {
			return Port{}, err
		}
		port.Addrs = append(port.Addrs, addr)
	}
	_, err := s.Nbctl("lsp-add", switchName, name, "--", "lsp-set-addresses", name, strings.Join(append([]string{port.MAC}, addrs...), " "))
	return port, err
}

// A Packet is an IP packet that a port sends to a router.
type Packet struct {
	From Port
	// To is the destination. The source is From's address of that family.
	To string
	// Via names the router port. The default is the gateway of From's subnet.
	Via string
	// Choice picks among routes of equal cost, counting from 1.
	Choice int
}

// A Trace is what became of a packet.
type Trace struct {
	// Port is the switch port that it left through, or empty if it was dropped.
	Port string
	// Source is its source address at that point.
	Source netip.Addr
	// Asks is the next hop, if the router does not know its MAC address. Port
	// is then where the question went, if anywhere.
	Asks netip.Addr
	// Text is the output of ovn-trace.
	Text string
}

var (
	output     = regexp.MustCompile(`output\("([^"]+)"\)`)
	translated = regexp.MustCompile(`ct_snat\w*\(ip[46]\.src=([^)]+)\)`)
	question   = regexp.MustCompile(`(?:arp\.tpa|nd\.target) = (\w[\w:.]*);`)
)

// Trace follows a packet through the logical network with ovn-trace, after
// ovn-northd has caught up. It needs [Options.Northd].
func (s *Server) Trace(p Packet) (Trace, error) {
	to, err := netip.ParseAddr(p.To)
	if err != nil {
		return Trace{}, err
	}
	i := slices.IndexFunc(p.From.Addrs, func(addr netip.Addr) bool { return addr.Is4() == to.Is4() })
	if i < 0 {
		return Trace{}, fmt.Errorf("ovntest: port %s has no address in the family of %s", p.From.Name, to)
	}
	via := cmp.Or(p.Via, "rp_"+strings.TrimPrefix(p.From.Switch, "sn_"))
	mac, err := s.Nbctl("get", "Logical_Router_Port", via, "mac")
	if err != nil {
		return Trace{}, err
	}
	trace, ip := Trace{Source: p.From.Addrs[i]}, "ip6"
	if to.Is4() {
		ip = "ip4"
	}
	flow := fmt.Sprintf("inport == %q && eth.src == %s && eth.dst == %s && %s.src == %s && %[4]s.dst == %[6]s && ip.ttl == 64 && udp.dst == 9",
		p.From.Name, p.From.MAC, strings.Trim(mac, `"`), ip, trace.Source, to)
	if trace.Text, err = s.TraceFlow(p.From.Switch, flow, "--minimal", "--select-id="+strconv.Itoa(max(p.Choice, 1))); err != nil {
		return Trace{}, err
	}
	if m := output.FindStringSubmatch(trace.Text); m != nil {
		trace.Port = m[1]
	}
	if m := translated.FindStringSubmatch(trace.Text); m != nil {
		trace.Source, err = netip.ParseAddr(m[1])
	}
	if m := question.FindStringSubmatch(trace.Text); m != nil && err == nil {
		trace.Asks, err = parseTraced(m[1], to.BitLen())
	}
	return trace, err
}

// parseTraced reads an address that ovn-trace may have printed as a number.
func parseTraced(text string, bits int) (netip.Addr, error) {
	if n, ok := new(big.Int).SetString(text, 0); ok && n.BitLen() <= bits {
		addr, _ := netip.AddrFromSlice(n.FillBytes(make([]byte, bits/8)))
		return addr, nil
	}
	return netip.ParseAddr(text)
}

// TraceFlow is like [Server.Trace] for any packet, written as for ovn-trace. It
// returns that program's output.
func (s *Server) TraceFlow(switchName, flow string, flags ...string) (string, error) {
	if s.Southbound == "" {
		return "", errNoNorthd
	}
	if _, err := s.Nbctl("--wait=sb", "sync"); err != nil {
		return "", err
	}
	return s.run("ovn-trace", slices.Concat([]string{"--db=" + s.Southbound}, flags, []string{switchName, flow})...)
}
