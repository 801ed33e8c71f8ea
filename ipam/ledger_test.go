package ipam_test

import (
	"errors"
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"testing"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/ipam"
)

func setPool[Owner comparable](ledger *ipam.Ledger[Owner], name, entry string) {
	must(0, ledger.SetPool(name, must(ipam.ParseSet(entry))))
}

// ledgerModel is a Ledger made of one list, oldest first.
type ledgerModel struct {
	pools   map[string]*netipx.IPSet
	records []ipam.Record[int]
}

func (m *ledgerModel) addrs(owner int) (addrs []netip.Addr) {
	for _, r := range m.records {
		if r.Owner == owner {
			addrs = append(addrs, r.Addr)
		}
	}
	return addrs
}

func (m *ledgerModel) holder(a netip.Addr) (int, bool) {
	for _, r := range m.records {
		if r.Addr == a {
			return r.Owner, true
		}
	}
	return 0, false
}

func (m *ledgerModel) free(pool string) []netipx.IPRange {
	held := ipRanges("::ffff:0.0.0.0-::ffff:255.255.255.255")
	for _, r := range m.records {
		held = append(held, only(r.Addr))
	}
	return without(m.pools[pool], held...).Ranges()
}

func (m *ledgerModel) claim(owner int, pool string) (netip.Addr, error) {
	if m.pools[pool] == nil {
		return netip.Addr{}, ipam.ErrUnknownPool
	}
	if i := slices.IndexFunc(m.addrs(owner), m.pools[pool].Contains); i >= 0 {
		return m.addrs(owner)[i], nil
	}
	free := m.free(pool)
	if len(free) == 0 {
		return netip.Addr{}, ipam.ErrExhausted
	}
	return free[0].From(), m.hold(owner, free[0].From())
}

func (m *ledgerModel) hold(owner int, a netip.Addr) error {
	if holder, held := m.holder(a); !held {
		m.records = append(m.records, ipam.Record[int]{Owner: owner, Addr: a})
	} else if holder != owner {
		return ipam.ErrAllocated
	}
	return nil
}

func (m *ledgerModel) release(owner int, addrs ...netip.Addr) error {
	for _, a := range addrs {
		i := slices.Index(m.records, ipam.Record[int]{Owner: owner, Addr: a})
		if i < 0 {
			return ipam.ErrNotAllocated
		}
		m.records = slices.Delete(m.records, i, i+1)
	}
	return nil
}

func TestLedgerAgreesWithAList(t *testing.T) {
	forEachArena(t, func(t *testing.T, d *dice) {
		var ledger ipam.Ledger[int]
		model := &ledgerModel{pools: map[string]*netipx.IPSet{}}
		otherFamily := &dice{Rand: d.Rand, arena: prefix("fd00::/124")}
		if d.arena.Addr().Is6() {
			otherFamily.arena = prefix("10.0.0.0/28")
		}
		for range 300 {
			d := pick(d, []*dice{d, d, d, otherFamily})
			owner, pool, a := d.IntN(12), strconv.Itoa(d.IntN(4)), d.addr()
			if len(model.records) > 0 && d.IntN(2) == 0 {
				r := pick(d, model.records)
				owner, a = pick(d, []int{owner, r.Owner}), r.Addr
			}
			switch d.IntN(12) {
			case 0:
				model.pools[pool] = d.set()
				is(t, "SetPool", ledger.SetPool(pool, model.pools[pool]), nil)
			case 1:
				if set := model.pools[pool]; set != nil && d.IntN(3) > 0 {
					is(t, "SetPool again", ledger.SetPool(pool, set), nil)
				} else {
					ledger.RemovePool(pool)
					delete(model.pools, pool)
				}
			case 2, 3:
				is(t, "Hold", ledger.Hold(owner, a), model.hold(owner, a))
			case 4:
				want := model.addrs(owner)
				equal(t, "Release", ledger.Release(owner), want)
				must(0, model.release(owner, want...))
			case 5, 6:
				is(t, "ReleaseAddr", ledger.ReleaseAddr(owner, a), model.release(owner, a))
			case 7:
				if size, free, err := ledger.Usage(pool); model.pools[pool] == nil {
					is(t, "Usage", err, ipam.ErrUnknownPool)
				} else {
					equal(t, "Usage", []*big.Int{size, free}, []*big.Int{count(model.pools[pool].Ranges()...), count(model.free(pool)...)})
				}
			default:
				got, err := ledger.Claim(owner, pool)
				want, wantErr := model.claim(owner, pool)
				is(t, "Claim", err, wantErr)
				equal(t, "Claim", got, want)
			}
			holder, held := ledger.Holder(a)
			wantHolder, wantHeld := model.holder(a)
			equal(t, "Holder", holder, wantHolder)
			equal(t, "held", held, wantHeld)
			equal(t, "Addrs", ledger.Addrs(owner), model.addrs(owner))
		}
	})
}

func TestRestoreReportsBadRecordsAndGoesOn(t *testing.T) {
	var ledger ipam.Ledger[string]
	skipped := ledger.Restore([]ipam.Record[string]{
		{"web", addr("10.0.0.1")},
		{"db", addr("::ffff:10.0.0.1")},
		{"web", addr("10.0.0.1")},
		{"broken", netip.Addr{}},
		{"db", addr("10.0.0.2")},
	}...)
	equal(t, "number skipped", len(skipped), 2)
	conflict, _ := errors.AsType[*ipam.ConflictError[string]](skipped[0])
	equal(t, "conflict", conflict, &ipam.ConflictError[string]{Addr: addr("10.0.0.1"), Holder: "web", Refused: "db"})
	says(t, skipped[1], "owner broken")

	setPool(&ledger, "lan", "10.0.0.1-10.0.0.9")
	equal(t, "Claim of a restored owner", must(ledger.Claim("db", "lan")), addr("10.0.0.2"))
	equal(t, "Claim of a new owner", must(ledger.Claim("cache", "lan")), addr("10.0.0.3"))
}

func TestLedgerGivesAnAddressOneIdentity(t *testing.T) {
	var ledger ipam.Ledger[string]
	is(t, "Hold", ledger.Hold("a", addr("::ffff:0.0.0.0")), nil)
	holder, _ := ledger.Holder(addr("0.0.0.0"))
	equal(t, "Holder", holder, "a")

	setPool(&ledger, "around the mapped block", "::fffe:ffff:ffff-::1:0:0:0")
	equal(t, "Claim before the block", must(ledger.Claim("b", "around the mapped block")), addr("::fffe:ffff:ffff"))
	equal(t, "Claim after the block", must(ledger.Claim("c", "around the mapped block")), addr("::1:0:0:0"))

	zoned := addr("::ffff:0.0.0.0%eth0")
	_, held := ledger.Holder(zoned)
	equal(t, "Holder with a zone", held, false)
	says(t, ledger.Hold("b", zoned), "zone")
	says(t, ledger.ReleaseAddr("a", zoned), "zone")
	is(t, "ReleaseAddr", ledger.ReleaseAddr("a", addr("::ffff:0.0.0.0")), nil)
}

func TestRefusedSetPoolKeepsThePool(t *testing.T) {
	var ledger ipam.Ledger[string]
	setPool(&ledger, "lan", "10.0.0.1")
	says(t, ledger.SetPool("lan", nil), `pool "lan"`)
	says(t, ledger.SetPool("lan", must(ipam.ParseSet("10.0.0.2", "fd00::2"))), "one pool for each family")
	equal(t, "Claim", must(ledger.Claim("a", "lan")), addr("10.0.0.1"))
}

func TestConcurrentOwnersNeverShareAnAddress(t *testing.T) {
	const goroutines, owners = 8, 200
	var ledger ipam.Ledger[int]
	pools := []string{"10.0.0.0/21", "10.0.1.0-10.0.15.255"}
	var group sync.WaitGroup
	for g := range goroutines {
		group.Go(func() {
			for i := range owners {
				owner, pool := g*owners+i, pools[i%2]
				setPool(&ledger, pool, pool)
				must(ledger.Claim(owner, pool))
				ledger.Release(owner)
				a := must(ledger.Claim(owner, pool))
				if holder, _ := ledger.Holder(a); holder != owner {
					t.Errorf("%d claimed %s, but %d holds it", owner, a, holder)
				}
				if _, free, err := ledger.Usage(pool); err != nil || free.Sign() == 0 {
					t.Errorf("got %v free and error %v, want some and none", free, err)
				}
			}
		})
	}
	group.Wait()
	distinct := map[netip.Addr]bool{}
	for owner := range goroutines * owners {
		addrs := ledger.Addrs(owner)
		equal(t, "addresses of an owner", len(addrs), 1)
		distinct[addrs[0]] = true
	}
	equal(t, "distinct addresses", len(distinct), goroutines*owners)
}
