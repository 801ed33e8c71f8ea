package ovn_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ovn"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

// A host is Open vSwitch and ovn-controller in a network namespace of their
// own. It needs no kernel module, and adds nothing to the machine's network.
type host struct {
	*lab
	// prefix starts the names of its namespaces.
	prefix string
}

func newHost(t *testing.T) *host {
	_, missing := os.Stat("/dev/net/tun")
	for _, program := range []string{"ovs-vswitchd", "ovn-controller", "ip", "ping"} {
		_, err := exec.LookPath(program)
		missing = errors.Join(missing, err)
	}
	switch {
	case os.Geteuid() != 0:
		t.Skip("network namespaces need root")
	case missing != nil && os.Getenv("NETCLAIM_REAL") != "1":
		t.Skipf("apt-get install ovn-host openvswitch-switch iproute2 iputils-ping: %v", missing)
	}
	testkit.Must(t, missing)
	l := newLab(t, ovntest.Options{Northd: true})
	h := &host{l, filepath.Base(l.Dir) + "-"}
	h.namespace("host")

	h.run("host", "ovsdb-tool create conf.db")
	h.daemon("ovsdb-server --remote=punix:db.sock conf.db")
	h.run("host", "ovs-vsctl --retry --timeout=60 --no-wait init -- set Open_vSwitch . external_ids:system-id=gw1 external_ids:ovn-remote="+l.Southbound+
		" external_ids:ovn-encap-type=geneve external_ids:ovn-encap-ip=127.0.0.1 external_ids:ovn-bridge-datapath-type=netdev external_ids:ovn-bridge-mappings=physnet:br-phys")
	h.daemon("ovs-vswitchd --disable-system")
	h.run("host", "ovs-vsctl --timeout=60 add-br br-phys -- set Bridge br-phys datapath_type=netdev -- add-br br-int -- set Bridge br-int datapath_type=netdev fail_mode=secure")
	h.daemon("ovn-controller unix:" + filepath.Join(l.Dir, "db.sock"))
	return h
}

func (h *host) command(ctx context.Context, namespace, line string) *exec.Cmd {
	return h.Command(ctx, "ip", append([]string{"netns", "exec", h.prefix + namespace}, strings.Fields(line)...)...)
}

func (h *host) must(cmd *exec.Cmd) string {
	h.t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		h.t.Fatalf("%s: %v: %s", cmd, err, out)
	}
	return string(out)
}

func (h *host) run(namespace string, lines ...string) (last string) {
	h.t.Helper()
	for _, line := range lines {
		last = h.must(h.command(h.t.Context(), namespace, line))
	}
	return last
}

func (h *host) daemon(line string) {
	cmd := h.command(h.t.Context(), "host", line+" -vsyslog:off")
	testkit.Must(h.t, cmd.Start())
	h.t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
}

func (h *host) namespace(name string) {
	h.must(h.Command(h.t.Context(), "ip", "netns", "add", h.prefix+name))
	h.t.Cleanup(func() { h.must(h.Command(context.Background(), "ip", "netns", "delete", h.prefix+name)) })
}

// plug makes a namespace whose eth0 is a port of a bridge.
func (h *host) plug(name, bridge, settings string, addrs ...string) {
	h.namespace(name)
	h.run("host", fmt.Sprintf("ip link add name %s type veth peer name eth0 netns %s", name, h.prefix+name), "ip link set dev "+name+" up",
		fmt.Sprintf("ovs-vsctl --timeout=60 add-port %s %s %s", bridge, name, settings))
	for _, addr := range addrs {
		if strings.Contains(addr, ":") {
			addr += " nodad"
		}
		h.run(name, "ip address add dev eth0 "+addr)
	}
	h.run(name, "ip link set eth0 up")
}

// workload attaches a namespace to a subnet, at the given host of each prefix.
func (h *host) workload(name string, subnet ovn.Result, host byte) {
	var addrs, networks []string
	for _, cidr := range subnet.CIDRs {
		addr := cidr.Addr()
		for range host {
			addr = addr.Next()
		}
		addrs, networks = append(addrs, addr.String()), append(networks, fmt.Sprintf("%s/%d", addr, cidr.Bits()))
	}
	port := h.port(subnet.Name, name, strings.Join(addrs, " "))
	h.plug(name, "br-int", "-- set Interface "+name+" external_ids:iface-id="+name, networks...)
	h.run(name, "ip link set eth0 address "+port.MAC)
	for _, gateway := range subnet.Gateways {
		h.run(name, "ip route replace default via "+gateway.String())
	}
}

func (h *host) pings(from, to string) bool {
	return h.command(h.t.Context(), from, "ping -n -c 2 -i 0.2 -W 1 "+to).Run() == nil
}

// echoes returns how many pings have reached a namespace.
func (h *host) echoes(namespace string) string {
	_, counters, _ := strings.Cut(h.run(namespace, "nstat --ignore --noupdate --zeros IcmpInEchos Icmp6InEchos"), "\n")
	return strings.Join(strings.Fields(counters), " ")
}

func TestRealPings(t *testing.T) {
	h := newHost(t)
	blue := func(s ovn.Subnet) ovn.Subnet { return with(s, func(s *ovn.Subnet) { s.VPC = "blue" }) }
	results := h.apply(subnet("a", "10.0.1.0/24 fd00:0:0:1::/64"), subnet("b", "10.0.2.0/24 fd00:0:0:2::/64"),
		blue(subnet("c", "10.0.1.0/24 fd00:0:0:1::/64")), uplinked("red"), uplinked("blue"), public())
	h.workload("red-a", results[0], 5)
	h.workload("red-b", results[1], 5)
	h.workload("blue-c", results[2], 6)
	// The underlay's gateway has no route to private addresses, so it can only
	// answer what was translated.
	h.plug("outside", "br-phys", "tag=100", "192.0.2.1/24", "2001:db8::1/64")

	reaches := func(from, to string) {
		t.Helper()
		for deadline := time.Now().Add(90 * time.Second); !h.pings(from, to); {
			if time.Now().After(deadline) {
				t.Fatalf("%s cannot ping %s", from, to)
			}
		}
	}
	reaches("red-a", "10.0.2.5")
	reaches("red-a", "fd00:0:0:2::5")
	reaches("red-b", "192.0.2.1")
	reaches("red-b", "2001:db8::1")
	reaches("blue-c", "192.0.2.1")
	reaches("blue-c", "2001:db8::1")

	h.run("outside", "ip route add 10.0.0.0/16 via 192.0.2.11", "ip route add fd00::/48 via 2001:db8::11")
	before := h.echoes("red-b")
	for _, from := range []string{"blue-c", "outside"} {
		for _, to := range []string{"10.0.2.5", "fd00:0:0:2::5"} {
			if h.pings(from, to) {
				t.Errorf("%s can ping %s in VPC red", from, to)
			}
		}
	}
	testkit.Equal(t, before, h.echoes("red-b"))

	// Only the isolation rule kept those out.
	h.apply(uplink("red", func(u *ovn.Uplink) { u.NoSNAT = true }))
	reaches("outside", "10.0.2.5")
	reaches("outside", "fd00:0:0:2::5")
	if h.echoes("red-b") == before {
		t.Errorf("the counters do not count: %s", before)
	}
}
