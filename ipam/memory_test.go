package ipam_test

import (
	"fmt"
	"net/netip"
	"runtime"
	"testing"

	"github.com/netclaim/netclaim/ipam"
)

func heapInUse() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first leaves what sync.Pools hold
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestMemoryFollowsWhatIsHeld(t *testing.T) {
	slash16 := shuffled(allocate(parsePool("10.0.0.0/16"), 65_534))
	load := func(addrs []netip.Addr) func(*ipam.Pool) error {
		return func(pool *ipam.Pool) error { return pool.Reserve(addrs...) }
	}
	oneByOne := func(addrs []netip.Addr, call func(netip.Addr) error) error {
		for _, a := range addrs {
			if err := call(a); err != nil {
				return err
			}
		}
		return nil
	}
	stride := func(step uint64) []netip.Addr { return inSlash64(20_000, func(i uint64) uint64 { return 1 + i*step }) }
	many := scattered(100_000)
	for _, test := range []struct {
		name, subnet string
		use          func(*ipam.Pool) error
		limit        int
	}{
		{"nothing held", "::/0", load(nil), 4 << 10},
		{"a /16 filled in order", "10.0.0.0/16", func(p *ipam.Pool) error { allocate(p, 65_534); return nil }, 16 << 10},
		{"a /16 filled in random order", "10.0.0.0/16", func(p *ipam.Pool) error {
			return oneByOne(slash16, func(a netip.Addr) error { return p.Reserve(a) })
		}, 16 << 10},
		{"half of a /16", "10.0.0.0/16", load(slash16[:32_000]), 16 << 10},
		{"one huge range", "::/0", func(p *ipam.Pool) error { return p.ReserveRange(ipRange("1::3-fffe::7")) }, 16 << 10},
		{"2,000 scattered", "2001:db8::/64", load(many[:2000]), 100 * 2000},
		{"10,000 scattered", "2001:db8::/64", load(many[:10_000]), 100 * 10_000},
		{"40,000 scattered", "2001:db8::/64", load(many[:40_000]), 100 * 40_000},
		{"100,000 scattered", "2001:db8::/64", load(many), 100 * 100_000},
		{"every 450th", "2001:db8::/64", load(stride(450)), 100 * 20_000},
		{"every 2,048th", "2001:db8::/64", load(stride(2048)), 100 * 20_000},
		{"100,000 scattered, then released", "2001:db8::/64", func(p *ipam.Pool) error {
			is(t, "Reserve", p.Reserve(many...), nil)
			return oneByOne(many, p.Release)
		}, 256 << 10},
		{"refused calls", "2001:db8::/64", func(p *ipam.Pool) error {
			for _, a := range many[10_000:30_000] {
				is(t, "Release", p.Release(a), ipam.ErrNotAllocated)
			}
			return nil
		}, 4 << 10},
	} {
		t.Run(test.name, func(t *testing.T) {
			before := heapInUse()
			pool := parsePool(test.subnet)
			is(t, "use", test.use(pool), nil)
			retained := heapInUse() - before
			runtime.KeepAlive(pool)
			runtime.KeepAlive(test.use) // or the input would be freed, and hide the pool
			t.Logf("%d bytes", retained)
			if retained > test.limit {
				t.Errorf("the pool keeps %d bytes, want at most %d", retained, test.limit)
			}
		})
	}
}

func TestMemoryOfASubnetDoesNotGrowWithItsSize(t *testing.T) {
	subnets := make([]string, 1000)
	for i := range subnets {
		subnets[i] = fmt.Sprintf("2001:db8:%x::/64", i)
	}
	before := heapInUse()
	pool := parsePool(subnets...)
	each := (heapInUse() - before) / len(subnets)
	runtime.KeepAlive(pool)
	runtime.KeepAlive(subnets)
	if each > 400 {
		t.Errorf("the pool keeps %d bytes a subnet, want at most 400", each)
	}
}

// neverAllocates lets round reach a steady state first.
func neverAllocates(t *testing.T, round func()) {
	t.Helper()
	for range 20 {
		round()
	}
	if allocs := testing.AllocsPerRun(10, round); allocs != 0 {
		t.Errorf("got %v heap allocations a round, want none", allocs)
	}
}

func TestSteadyChurnDoesNotAllocate(t *testing.T) {
	for _, test := range []struct {
		name, subnet string
		held, batch  int
	}{
		{"empty IPv4 pool", "10.0.0.0/16", 1, 1},
		{"empty IPv6 pool", "::/0", 1, 1},
		{"full pool", "10.0.0.0/16", 65_534, 1},
		{"batches", "10.0.0.0/16", 58_981, 1000},
		{"IPv6 batches", "2001:db8::/64", 100_000, 1000},
	} {
		t.Run(test.name, func(t *testing.T) {
			pool := parsePool(test.subnet)
			held, next := shuffled(allocate(pool, test.held)), 0
			neverAllocates(t, func() {
				for range 1000 / test.batch {
					next = (next + test.batch) % (test.held - test.batch + 1)
					batch := held[next:][:test.batch]
					for _, a := range batch {
						must(0, pool.Release(a))
					}
					for range batch {
						must(pool.Allocate())
					}
				}
			})
		})
	}
	t.Run("runs", func(t *testing.T) {
		pool := parsePool("2001:db8::/64")
		neverAllocates(t, func() {
			for n := 1; n < 10_000; n *= 3 {
				must(0, pool.ReleaseRange(must(pool.AllocateRange(n))))
			}
		})
	})
	t.Run("prefixes", func(t *testing.T) {
		pool, held := must(ipam.NewPrefixPool(prefix("10.0.0.0/8"))), make([]netip.Prefix, 500)
		neverAllocates(t, func() {
			for i := range held {
				held[i] = must(pool.Allocate(24 + i*i%5))
			}
			for i := range held {
				must(0, pool.Release(held[i*7%len(held)]))
			}
		})
	})
}
