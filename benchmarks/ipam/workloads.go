package main

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"

	"github.com/netclaim/netclaim/ipam"
)

var (
	slash1  = netip.MustParsePrefix("0.0.0.0/1")
	slash8  = netip.MustParsePrefix("10.0.0.0/8")
	slash15 = netip.MustParsePrefix("10.0.0.0/15")
	slash16 = netip.MustParsePrefix("10.0.0.0/16")
	slash64 = netip.MustParsePrefix("2001:db8::/64")
)

type workload struct {
	name, title string
	goal        float64 // the ratio to the best peer that we aim for
	// enter returns the set-up of a trial, or nil if c cannot do the job.
	enter func(c contender) func() trial
}

var workloads = []workload{
	{"W1", "fill", 2, onAddresses(slash16, fill(65_534))},
	{"W2a", "churn", 2, onAddresses(slash16, churn(ninetyPercent, 1))},
	{"W2b", "churn in batches", 2, onAddresses(slash16, churn(ninetyPercent, 1000))},
	{"W3a", "IPv6 fill", 2, onAddresses(slash64, fill(100_000))},
	{"W3b", "IPv6 churn", 2, onAddresses(slash64, churn(func() []netip.Addr { return lowest(slash64, 100_000) }, 1))},
	{"W4a", "equal prefixes", 2, onPrefixes(false, carveEqual)},
	{"W4b", "mixed prefixes", 10, onPrefixes(true, func(p prefixPool) trial { return carveChurn(p, 4096, 24, 5) })},
	{"W5a", "restart", 2, onAddresses(slash15, restart(func() []netip.Addr { return shuffled(lowest(slash15, 131_070))[:100_000] }))},
	{"W5b", "IPv6 restart", 2, onAddresses(slash64, restart(func() []netip.Addr { return scattered(100_000) }))},
	{"W6", "run of 16", 10, findRun},
}

// run races those of the field that can do the job, and returns their names.
func (w workload) run(field []contender) (names []string, results []result) {
	var setUps []func() trial
	for _, c := range field {
		if setUp := w.enter(c); setUp != nil && c.skip != w.name {
			names, setUps = append(names, c.name), append(setUps, setUp)
		}
	}
	return names, race(runLimit, setUps...)
}

func onAddresses(subnet netip.Prefix, setUp func(addressPool) trial) func(contender) func() trial {
	return func(c contender) func() trial {
		if c.addresses == nil || subnet.Addr().Is6() && !c.ipv6 {
			return nil
		}
		return func() trial { return setUp(c.addresses(subnet)) }
	}
}

func onPrefixes(mixed bool, setUp func(prefixPool) trial) func(contender) func() trial {
	return func(c contender) func() trial {
		if c.prefixes == nil || mixed && !c.mixedLengths {
			return nil
		}
		return func() trial { return setUp(c.prefixes(slash8)) }
	}
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// draws returns count random numbers below n, so that drawing is not timed.
func draws(random *rand.Rand, count, n int) []int32 {
	list := make([]int32, count)
	for i := range list {
		list[i] = random.Int32N(int32(n))
	}
	return list
}

func shuffled[T any](list []T) []T {
	newRand().Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

// lowest returns the n addresses after the first of subnet.
func lowest(subnet netip.Prefix, n int) []netip.Addr {
	addrs, conv := make([]netip.Addr, n), newOffsets(subnet)
	for i := range addrs {
		addrs[i] = conv.addr(uint64(i))
	}
	return addrs
}

func ninetyPercent() []netip.Addr { return shuffled(lowest(slash16, 65_534))[:58_981] }

func scattered(n int) []netip.Addr {
	addrs, random, b := make([]netip.Addr, n), newRand(), slash64.Addr().As16()
	for i := range addrs {
		binary.BigEndian.PutUint64(b[8:], random.Uint64())
		addrs[i] = netip.AddrFrom16(b)
	}
	return addrs
}

func checkDistinct(addrs []netip.Addr) {
	addrs = slices.SortedFunc(slices.Values(addrs), netip.Addr.Compare)
	if n := len(addrs); len(slices.Compact(addrs)) != n || !addrs[0].IsValid() {
		panic("an address is invalid or was handed out twice")
	}
}

func fill(n int) func(addressPool) trial {
	return func(p addressPool) trial {
		held := make([]netip.Addr, n)
		clear(held) // so that page faults are not timed
		done := 0
		return trial{n, n, func(i int) { held[i], done = p.allocate(), i+1 }, func() { checkDistinct(held[:done]) }}
	}
}

// churn releases batch distinct random addresses, then allocates as many.
func churn(start func() []netip.Addr, batch int) func(addressPool) trial {
	const ops = 100_000
	return func(p addressPool) trial {
		held, random := start(), newRand()
		p.load(held)
		victims, lastBatch := make([]int32, 0, ops), make([]int, len(held))
		for len(victims) < ops {
			if v, b := random.IntN(len(held)), 1+len(victims)/batch; lastBatch[v] != b {
				victims, lastBatch[v] = append(victims, int32(v)), b
			}
		}
		return trial{ops / batch, ops, func(i int) {
			these := victims[i*batch:][:batch]
			for _, v := range these {
				p.release(held[v])
			}
			for _, v := range these {
				held[v] = p.allocate()
			}
		}, func() { checkDistinct(held) }}
	}
}

func restart(stored func() []netip.Addr) func(addressPool) trial {
	return func(p addressPool) trial {
		held := stored()
		var next netip.Addr
		return trial{1, len(held), func(int) {
			p.load(held)
			next = p.allocate()
		}, func() { checkDistinct(append(held, next)) }}
	}
}

func carveEqual(p prefixPool) trial {
	held := make([]netip.Prefix, 4096)
	clear(held)
	done := 0
	return trial{len(held), len(held), func(i int) { held[i], done = p.carve(24), i+1 }, func() { check(ipam.CheckDisjoint(held[:done]...)) }}
}

// carveChurn holds n prefixes of some adjacent lengths, and replaces random ones.
func carveChurn(p prefixPool, n, shortest, choices int) trial {
	const ops = 20_000
	held, random := make([]netip.Prefix, n), newRand()
	for i := range held {
		held[i] = p.carve(shortest + random.IntN(choices))
	}
	victims, lengths := draws(random, ops, n), draws(random, ops, choices)
	return trial{ops, ops, func(i int) {
		p.giveBack(held[victims[i]])
		held[victims[i]] = p.carve(shortest + int(lengths[i]))
	}, func() { check(ipam.CheckDisjoint(held...)) }}
}

// fragmented returns held addresses among which the only free run of 16 starts
// at offset run, which must be one more than a multiple of 16.
func fragmented(subnet netip.Prefix, size, run int) (held []netip.Addr, first netip.Addr) {
	random, addrs := newRand(), lowest(subnet, size)
	for i, addr := range addrs {
		offset := i + 1
		inUse := offset%16 == 0 || random.IntN(2) == 0 || offset == run+16
		if inUse && (offset < run || offset >= run+16) {
			held = append(held, addr)
		}
	}
	return held, addrs[run-1]
}

func findRun(c contender) func() trial {
	if c.runs == nil {
		return nil
	}
	return func() trial {
		held, want := fragmented(slash16, 65_534, 60_001)
		return cycleRuns(c.runs(slash16), held, want)
	}
}

func cycleRuns(p runPool, held []netip.Addr, want netip.Addr) trial {
	p.load(held)
	return trial{steps: 1000, ops: 1000, step: func(int) {
		if got := p.cycleRun(16); got != want {
			panic(fmt.Sprintf("the first run starts at %s, not at %s", want, got))
		}
	}}
}
