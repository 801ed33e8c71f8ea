package main

import (
	"net"
	"net/netip"

	"github.com/bits-and-blooms/bitset"
	"github.com/cilium/ipam/cidrset"
	dhcpbitmap "github.com/coredhcp/coredhcp/plugins/allocators/bitmap"
	"github.com/docker/docker/libnetwork/bitmap"
	"github.com/k8snetworkplumbingwg/whereabouts/pkg/allocate"
	"github.com/k8snetworkplumbingwg/whereabouts/pkg/logging"
	"github.com/k8snetworkplumbingwg/whereabouts/pkg/types"
	"go4.org/netipx"
	"k8s.io/kubernetes/pkg/registry/core/service/allocator"

	"github.com/netclaim/netclaim/ipam"
)

var peers = append([]contender{
	{name: "moby bitmap, lowest free", addresses: newMoby(false), ipv6: true, skip: "W5b"},
	{name: "moby bitmap, round robin", addresses: newMoby(true), ipv6: true, skip: "W5b"},
	{name: "Kubernetes service bitmap", addresses: newKubernetes},
	{name: "cilium cidrset", addresses: newCiliumAddresses, prefixes: newCiliumPrefixes},
	{name: "coredhcp bitmap", addresses: newCoreDHCP},
	{name: "whereabouts", addresses: newWhereabouts, ipv6: true},
	{
		name:      "netipx",
		addresses: func(subnet netip.Prefix) addressPool { return newRangeSet(ipam.Hosts(subnet)) },
		prefixes:  func(parent netip.Prefix) prefixPool { return newRangeSet(netipx.RangeOfPrefix(parent)) },
		runs:      func(subnet netip.Prefix) runPool { return newRangeSet(ipam.Hosts(subnet)) },
		ipv6:      true, mixedLengths: true,
	},
	{name: "scan of a bitset", runs: newBitsetScan},
}, taggedPeers...)

func require(ok bool) {
	if !ok {
		panic("a peer refused a valid request")
	}
}

func fromIP(ip net.IP) netip.Addr {
	addr, _ := netip.AddrFromSlice(ip)
	return addr.Unmap()
}

type moby struct {
	offsets
	bits       *bitmap.Bitmap
	roundRobin bool
}

func newMoby(roundRobin bool) func(netip.Prefix) addressPool {
	return func(subnet netip.Prefix) addressPool {
		o := newOffsets(subnet)
		return &moby{o, bitmap.New(o.count), roundRobin}
	}
}

func (m *moby) allocate() netip.Addr    { return m.addr(must(m.bits.SetAny(m.roundRobin))) }
func (m *moby) release(addr netip.Addr) { check(m.bits.Unset(m.offset(addr))) }

func (m *moby) load(held []netip.Addr) {
	for _, addr := range held {
		check(m.bits.Set(m.offset(addr)))
	}
}

type kubernetes struct {
	offsets
	bits *allocator.AllocationBitmap
}

func newKubernetes(subnet netip.Prefix) addressPool {
	o := newOffsets(subnet)
	return &kubernetes{o, allocator.NewAllocationMap(int(o.count), subnet.String())}
}

func (k *kubernetes) release(addr netip.Addr) { check(k.bits.Release(int(k.offset(addr)))) }

func (k *kubernetes) allocate() netip.Addr {
	offset, ok, err := k.bits.AllocateNext()
	require(ok && err == nil)
	return k.addr(uint64(offset))
}

func (k *kubernetes) load(held []netip.Addr) {
	for _, addr := range held {
		require(must(k.bits.Allocate(int(k.offset(addr)))))
	}
}

// cilium hands out blocks of one length: /32 for addresses, /24 for prefixes.
type cilium struct{ set *cidrset.CidrSet }

func newCiliumPrefixes(parent netip.Prefix) prefixPool {
	return cilium{must(cidrset.NewCIDRSet(netipx.PrefixIPNet(parent), 24))}
}

func newCiliumAddresses(subnet netip.Prefix) addressPool {
	c := cilium{must(cidrset.NewCIDRSet(netipx.PrefixIPNet(subnet), 32))}
	c.load([]netip.Addr{subnet.Addr(), netipx.PrefixLastIP(subnet)})
	return c
}

func (c cilium) allocate() netip.Addr         { return fromIP(must(c.set.AllocateNext()).IP) }
func (c cilium) release(addr netip.Addr)      { check(c.set.Release(netipx.AddrIPNet(addr))) }
func (c cilium) carve(bits int) netip.Prefix  { return netip.PrefixFrom(c.allocate(), bits) }
func (c cilium) giveBack(prefix netip.Prefix) { check(c.set.Release(netipx.PrefixIPNet(prefix))) }

func (c cilium) load(held []netip.Addr) {
	for _, addr := range held {
		check(c.set.Occupy(netipx.AddrIPNet(addr)))
	}
}

type coreDHCP struct{ bits *dhcpbitmap.IPv4Allocator }

func newCoreDHCP(subnet netip.Prefix) addressPool {
	hosts := ipam.Hosts(subnet)
	return coreDHCP{must(dhcpbitmap.NewIPv4Allocator(hosts.From().AsSlice(), hosts.To().AsSlice()))}
}

func (c coreDHCP) allocate() netip.Addr    { return fromIP(must(c.bits.Allocate(net.IPNet{})).IP) }
func (c coreDHCP) release(addr netip.Addr) { check(c.bits.Free(net.IPNet{IP: addr.AsSlice()})) }

func (c coreDHCP) load(held []netip.Addr) {
	for _, addr := range held {
		must(c.bits.Allocate(net.IPNet{IP: addr.AsSlice()}))
	}
}

// whereabouts releases by container, so an address's bytes serve as its ID.
type whereabouts struct {
	subnet net.IPNet
	held   []types.IPReservation
}

func newWhereabouts(subnet netip.Prefix) addressPool {
	logging.SetLogLevel("error")
	return &whereabouts{subnet: *netipx.PrefixIPNet(subnet)}
}

func (w *whereabouts) allocate() netip.Addr {
	ip, held, err := allocate.IterateForAssignment(w.subnet, nil, nil, w.held, nil, "", "", "")
	check(err)
	addr := fromIP(ip)
	w.held, held[len(held)-1].ContainerID = held, string(addr.AsSlice())
	return addr
}

func (w *whereabouts) release(addr netip.Addr) {
	var ip net.IP
	w.held, ip = allocate.DeallocateIP(w.held, string(addr.AsSlice()), "")
	require(ip != nil)
}

// load cuts the addresses and IDs from two buffers. It is timed, and making each
// on the heap would charge whereabouts for the work of this adapter.
func (w *whereabouts) load(held []netip.Addr) {
	size := len(w.subnet.IP)
	ips := make([]byte, 0, size*len(held))
	for _, addr := range held {
		ips = must(addr.AppendBinary(ips))
	}
	ids := string(ips)
	w.held = make([]types.IPReservation, len(held), len(held)+1)
	for i := range w.held {
		from, to := i*size, (i+1)*size
		w.held[i].IP, w.held[i].ContainerID = ips[from:to:to], ids[from:to]
	}
}

// rangeSet keeps what is free in a netipx builder.
type rangeSet struct{ free netipx.IPSetBuilder }

func newRangeSet(all netipx.IPRange) *rangeSet {
	var s rangeSet
	s.free.AddRange(all)
	return &s
}

func (s *rangeSet) release(addr netip.Addr)      { s.free.Add(addr) }
func (s *rangeSet) giveBack(prefix netip.Prefix) { s.free.AddPrefix(prefix) }

func (s *rangeSet) load(held []netip.Addr) {
	for _, addr := range held {
		s.free.Remove(addr)
	}
}

func (s *rangeSet) allocate() netip.Addr {
	addr := must(s.free.IPSet()).Ranges()[0].From()
	s.free.Remove(addr)
	return addr
}

func (s *rangeSet) carve(bits int) netip.Prefix {
	prefix, _, ok := must(s.free.IPSet()).RemoveFreePrefix(uint8(bits))
	require(ok)
	s.free.RemovePrefix(prefix)
	return prefix
}

func (s *rangeSet) cycleRun(n int) netip.Addr {
	conv := offsets{ipv4: true}
	for _, r := range must(s.free.IPSet()).Ranges() {
		if last := conv.offset(r.From()) + uint64(n-1); last <= conv.offset(r.To()) {
			run := netipx.IPRangeFrom(r.From(), conv.addr(last))
			s.free.RemoveRange(run)
			s.free.AddRange(run)
			return r.From()
		}
	}
	return netip.Addr{}
}

// bitsetScan is what a user would write to find a run, since no peer has the call.
type bitsetScan struct {
	offsets
	used *bitset.BitSet
}

func newBitsetScan(subnet netip.Prefix) runPool {
	o := newOffsets(subnet)
	return &bitsetScan{o, bitset.New(uint(o.count) + 1).Set(uint(o.count))}
}

func (b *bitsetScan) load(held []netip.Addr) {
	for _, addr := range held {
		b.used.Set(uint(b.offset(addr)))
	}
}

func (b *bitsetScan) cycleRun(n int) netip.Addr {
	for first, ok := b.used.NextClear(0); ok; {
		end, _ := b.used.NextSet(first)
		if end-first >= uint(n) {
			b.used.FlipRange(first, first+uint(n)).FlipRange(first, first+uint(n))
			return b.addr(uint64(first))
		}
		first, ok = b.used.NextClear(end)
	}
	return netip.Addr{}
}
