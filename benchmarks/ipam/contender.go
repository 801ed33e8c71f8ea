package main

import (
	"encoding/binary"
	"net/netip"

	"github.com/netclaim/netclaim/ipam"
)

// A contender makes a pool for each kind of job that it can do. All are called
// through the same interfaces, with netip values in and out.
type contender struct {
	name         string
	addresses    func(subnet netip.Prefix) addressPool
	prefixes     func(parent netip.Prefix) prefixPool
	runs         func(subnet netip.Prefix) runPool
	ipv6         bool   // addresses takes a /64
	mixedLengths bool   // prefixes takes lengths other than /24
	skip         string // a workload that would take minutes and cannot be cut short
}

// addressPool hands out the [ipam.Hosts] of a subnet.
type addressPool interface {
	load(held []netip.Addr)
	allocate() netip.Addr
	release(netip.Addr)
}

type prefixPool interface {
	carve(bits int) netip.Prefix
	giveBack(netip.Prefix)
}

type runPool interface {
	load(held []netip.Addr)
	// cycleRun takes the first free run of n, frees it, and returns its start.
	cycleRun(n int) netip.Addr
}

var netclaim = contender{
	name:      "netclaim",
	addresses: func(subnet netip.Prefix) addressPool { return newOurPool(subnet) },
	prefixes:  func(parent netip.Prefix) prefixPool { return ourPrefixes{must(ipam.NewPrefixPool(parent))} },
	runs:      func(subnet netip.Prefix) runPool { return newOurPool(subnet) },
	ipv6:      true, mixedLengths: true,
}

type ourPool struct{ *ipam.Pool }

func newOurPool(subnet netip.Prefix) ourPool {
	return ourPool{must(ipam.ParsePool([]string{subnet.String()}, nil))}
}

func (p ourPool) load(held []netip.Addr)  { check(p.Reserve(held...)) }
func (p ourPool) allocate() netip.Addr    { return must(p.Allocate()) }
func (p ourPool) release(addr netip.Addr) { check(p.Release(addr)) }

func (p ourPool) cycleRun(n int) netip.Addr {
	run := must(p.AllocateRange(n))
	check(p.ReleaseRange(run))
	return run.From()
}

type ourPrefixes struct{ *ipam.PrefixPool }

func (p ourPrefixes) carve(bits int) netip.Prefix  { return must(p.Allocate(bits)) }
func (p ourPrefixes) giveBack(prefix netip.Prefix) { check(p.Release(prefix)) }

// offsets numbers the hosts of a subnet from zero, for the peers that work on
// integers. It checks nothing, which is in their favour.
type offsets struct {
	ipv4               bool
	high, first, count uint64
}

func newOffsets(subnet netip.Prefix) offsets {
	hosts, b := ipam.Hosts(subnet), subnet.Addr().As16()
	o := offsets{ipv4: subnet.Addr().Is4(), high: binary.BigEndian.Uint64(b[:8]), count: ipam.Size(hosts).Uint64()}
	o.first = o.offset(hosts.From())
	return o
}

func (o *offsets) offset(addr netip.Addr) uint64 {
	if o.ipv4 {
		b := addr.As4()
		return uint64(binary.BigEndian.Uint32(b[:])) - o.first
	}
	b := addr.As16()
	return binary.BigEndian.Uint64(b[8:]) - o.first
}

func (o *offsets) addr(offset uint64) netip.Addr {
	if o.ipv4 {
		var b [4]byte
		binary.BigEndian.PutUint32(b[:], uint32(o.first+offset))
		return netip.AddrFrom4(b)
	}
	var b [16]byte
	binary.BigEndian.PutUint64(b[:8], o.high)
	binary.BigEndian.PutUint64(b[8:], o.first+offset)
	return netip.AddrFrom16(b)
}
