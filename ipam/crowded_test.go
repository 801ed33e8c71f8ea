package ipam_test

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/ipam"
)

// bitmapModel has one bool for each address. Unlike the models made of sets, it
// is fast enough to fragment a pool all over, fill it up and empty it again.
type bitmapModel struct {
	addrs []netip.Addr
	used  []bool
}

func newBitmapModel(subnet netip.Prefix) *bitmapModel {
	var m bitmapModel
	for a := subnet.Addr(); subnet.Contains(a); a = a.Next() {
		m.addrs, m.used = append(m.addrs, a), append(m.used, false)
	}
	return &m
}

// take takes the lowest n free addresses in a row that start at a multiple of align.
func (m *bitmapModel) take(n, align int) (first int, err error) {
	for first := 0; first+n <= len(m.used); first += align {
		if !slices.Contains(m.used[first:first+n], true) {
			m.set(first, n, true)
			return first, nil
		}
	}
	return 0, ipam.ErrExhausted
}

func (m *bitmapModel) set(first, n int, used bool) {
	for i := range n {
		m.used[first+i] = used
	}
}

func (m *bitmapModel) ipRange(first, n int) netipx.IPRange {
	return netipx.IPRangeFrom(m.addrs[first], m.addrs[first+n-1])
}

// A taker takes something from a pool and from its model, compares the two, and
// returns how to free it in both, or nil if it got nothing.
type taker func(*testing.T) (free func() error)

// crowd takes and frees at random, in tides that fill and drain a subnet.
func crowd(t *testing.T, newTake func(netip.Prefix, *bitmapModel, *rand.Rand) taker) {
	for _, subnet := range prefixes("0.0.0.0/19 ffff:ffff:ffff:ffff:ffff:ffff:ffff:e000/115") {
		t.Run(subnet.String(), func(t *testing.T) {
			random := rand.New(rand.NewPCG(3, 4))
			take := newTake(subnet, newBitmapModel(subnet), random)
			var held []func() error
			for step := range 8000 {
				if rising := step/2000%2 == 0; len(held) == 0 || rising == (random.IntN(5) > 0) {
					if free := take(t); free != nil {
						held = append(held, free)
					}
					continue
				}
				i := random.IntN(len(held))
				is(t, "release", held[i](), nil)
				held = slices.Delete(held, i, i+1)
			}
		})
	}
}

func TestCrowdedPoolAgreesWithABitmap(t *testing.T) {
	crowd(t, func(subnet netip.Prefix, model *bitmapModel, random *rand.Rand) taker {
		pool := wholePool(subnet.String())
		return func(t *testing.T) func() error {
			if i := random.IntN(len(model.addrs)); random.IntN(4) == 0 {
				equal(t, "Reserve fails", pool.Reserve(model.addrs[i]) != nil, model.used[i])
				if model.used[i] {
					return nil
				}
				model.used[i] = true
				return func() error { model.used[i] = false; return pool.Release(model.addrs[i]) }
			}
			n := 1 + random.IntN([]int{1, 1, 8, 150}[random.IntN(4)])
			first, wantErr := model.take(n, 1)
			got, err := takeRun(pool, n)
			is(t, "allocation", err, wantErr)
			if err != nil {
				return nil
			}
			equal(t, "allocation", got, model.ipRange(first, n))
			return func() error { model.set(first, n, false); return pool.ReleaseRange(got) }
		}
	})
}

func takeRun(pool *ipam.Pool, n int) (netipx.IPRange, error) {
	if n > 1 {
		return pool.AllocateRange(n)
	}
	a, err := pool.Allocate()
	return only(a), err
}

func TestCrowdedPrefixPoolAgreesWithABitmap(t *testing.T) {
	crowd(t, func(subnet netip.Prefix, model *bitmapModel, random *rand.Rand) taker {
		pool := must(ipam.NewPrefixPool(subnet))
		return func(t *testing.T) func() error {
			order := random.IntN(1 + random.IntN(9))
			first, wantErr := model.take(1<<order, 1<<order)
			got, err := pool.Allocate(subnet.Addr().BitLen() - order)
			is(t, "Allocate", err, wantErr)
			if err != nil {
				return nil
			}
			equal(t, "Allocate", netipx.RangeOfPrefix(got), model.ipRange(first, 1<<order))
			return func() error { model.set(first, 1<<order, false); return pool.Release(got) }
		}
	})
}
