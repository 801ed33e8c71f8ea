package main

import (
	"net/netip"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/ipam"
)

// A shape is a load that only we run, at several sizes n, to show how time grows.
type shape struct {
	name  string
	setUp func(n int) trial
}

var shapes = []shape{
	{"fill n", func(n int) trial { return fill(n)(newOurPool(slash8)) }},
	{"churn, n held", func(n int) trial { return churnOf(newOurPool(slash8), lowest(slash8, n), 1) }},
	{"churn in batches, n held", func(n int) trial { return churnOf(newOurPool(slash8), lowest(slash8, n), 1000) }},
	{"churn, n held in a /64", func(n int) trial { return churnOf(newOurPool(slash64), lowest(slash64, n), 1) }},
	{"churn, n scattered in a /64", churnScattered},
	{"load n scattered in a /64", func(n int) trial {
		return restart(func() []netip.Addr { return scattered(n) })(newOurPool(slash64))
	}},
	{"load n adjacent in a /64", func(n int) trial {
		return restart(func() []netip.Addr { return shuffled(lowest(slash64, n)) })(newOurPool(slash64))
	}},
	{"release n from the top down", releaseDownwards},
	{"churn, n held in ranges of 4", churnInSmallRanges},
	{"parse n exclusions", parseExclusions},
	{"run of 16, n held", func(n int) trial {
		held, want := fragmented(slash8, 2*n, 2*n/16*15/16*16+1)
		return cycleRuns(newOurPool(slash8), held, want)
	}},
	{"mixed prefixes, n held", func(n int) trial { return carveChurn(netclaim.prefixes(slash1), n, 24, 5) }},
	{"mixed IPv6 prefixes, n held", func(n int) trial {
		return carveChurn(netclaim.prefixes(netip.MustParsePrefix("2001:db8::/32")), n, 60, 5)
	}},
	{"equal prefixes, n held", func(n int) trial { return carveChurn(netclaim.prefixes(slash1), n, 24, 1) }},
	{"mixed prefixes, n parents", carveFromManyParents},
	{"ledger churn, n owners", func(n int) trial { return ledgerChurn(n, 1, 1) }},
	{"ledger churn, n owners, 1,000 pools", func(n int) trial { return ledgerChurn(n, 1000, 1) }},
	{"ledger churn, n owners, 8 goroutines", func(n int) trial { return ledgerChurn(n, 1, 8) }},
	{"ledger restore of n", ledgerRestore},
}

// churnOf releases held addresses in random order, and after each batch allocates
// as many. It reads its own list from end to end, so that at a million addresses
// the cache misses are the pool's alone.
func churnOf(p ourPool, held []netip.Addr, batch int) trial {
	const ops = 100_000
	p.load(shuffled(held))
	return trial{steps: ops / batch, ops: ops, step: func(i int) {
		these := held[i*batch%len(held):][:batch]
		for _, addr := range these {
			p.release(addr)
		}
		for j := range these {
			these[j] = p.allocate()
		}
	}}
}

// churnScattered replaces each address that it releases with another random one.
// Allocating the lowest instead would soon leave nothing scattered.
func churnScattered(n int) trial {
	const ops = 100_000
	p, addrs := newOurPool(slash64), scattered(n+ops)
	p.load(addrs[:n])
	return trial{steps: ops, ops: ops, step: func(i int) {
		p.release(addrs[i])
		check(p.Reserve(addrs[n+i]))
	}}
}

func releaseDownwards(n int) trial {
	p, held := newOurPool(slash8), lowest(slash8, n)
	p.load(held)
	return trial{steps: n, ops: n, step: func(i int) { p.release(held[n-1-i]) }}
}

func churnInSmallRanges(n int) trial {
	var b netipx.IPSetBuilder
	var held []netip.Addr
	for group := range slices.Chunk(lowest(slash8, n/4*7), 7) {
		b.AddRange(netipx.IPRangeFrom(group[0], group[3]))
		held = append(held, group[:4]...)
	}
	return churnOf(ourPool{must(ipam.NewPool(must(b.IPSet())))}, held, 1)
}

func carveFromManyParents(n int) trial {
	parents, conv, random := make([]netip.Prefix, n), newOffsets(slash1), newRand()
	for i := range parents {
		parents[i] = netip.PrefixFrom(conv.addr(uint64(i)<<9), 23+random.IntN(10))
	}
	return carveChurn(ourPrefixes{must(ipam.NewPrefixPool(parents...))}, n, 28, 5)
}

func parseExclusions(n int) trial {
	exclude := make([]string, n)
	for i, addr := range shuffled(lowest(slash8, 4*n))[:n] {
		exclude[i] = addr.String()
	}
	return trial{steps: 1, ops: n, step: func(int) { must(ipam.ParsePool([]string{slash8.String()}, exclude)) }}
}

// ledgerChurn has random owners release their address and claim another. With
// several goroutines it uses all cores, so that the lock is really contended.
func ledgerChurn(owners, pools, goroutines int) trial {
	const ops = 100_000
	var ledger ipam.Ledger[int32]
	var names []string
	for subnet := range must(ipam.Subnets(netip.MustParsePrefix("0.0.0.0/0"), 12)) {
		if len(names) < pools {
			names = append(names, strconv.Itoa(len(names)))
			check(ledger.SetPool(names[len(names)-1], must(ipam.ParseSet(subnet.String()))))
		}
	}
	claim := func(owner int32) { must(ledger.Claim(owner, names[int(owner)%pools])) }
	for owner := range int32(owners) {
		claim(owner)
	}
	victims := draws(newRand(), ops, owners)
	return trial{steps: 1, ops: ops, step: func(int) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(min(goroutines, runtime.NumCPU())))
		var group sync.WaitGroup
		for share := range slices.Chunk(victims, ops/goroutines) {
			group.Go(func() {
				for _, owner := range share {
					ledger.Release(owner)
					claim(owner)
				}
			})
		}
		group.Wait()
	}}
}

func ledgerRestore(n int) trial {
	var ledger ipam.Ledger[int]
	check(ledger.SetPool("all", must(ipam.ParseSet(slash8.String()))))
	records := make([]ipam.Record[int], n)
	for i, addr := range shuffled(lowest(slash8, n)) {
		records[i] = ipam.Record[int]{Owner: i, Addr: addr}
	}
	return trial{steps: 1, ops: n, step: func(int) { require(ledger.Restore(records...) == nil) }}
}
