package netbox

import (
	"context"
	"net/netip"
	"slices"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/ipam"
)

// allocateRanges chooses and creates ranges, for which NetBox has no allocator.
func (l *lane) allocateRanges(ctx context.Context, parent Object, jobs []*job) {
	if err := l.chooseRanges(ctx, parent, jobs); err != nil {
		setErr(jobs, err)
	}
	l.insert(ctx, alive(jobs), nil)
}

func (l *lane) chooseRanges(ctx context.Context, parent Object, jobs []*job) error {
	cidr := parent.Value.CIDR
	taken, err := l.backend.List(ctx, Range, Query{Family: family(cidr.Addr()), Brief: true})
	if err != nil {
		return err
	}
	// One page of free addresses is nearly always enough, and costs the same
	// however many are in use.
	page, err := l.backend.Free(ctx, Address, parent.ID)
	if err != nil {
		return err
	}
	if len(page) > 0 && !cidr.Overlaps(page[0]) {
		return parentChanged(parent)
	}
	placeRanges(jobs, parent, page, taken)
	if len(page) == 0 || len(failed(jobs, ErrExhausted)) == 0 {
		return nil
	}

	addresses, err := l.backend.List(ctx, Address, Query{Inside: []netip.Prefix{cidr}, Brief: true})
	if err != nil {
		return err
	}
	usable := ipam.Hosts(cidr).Prefixes()
	if parent.IsPool {
		usable = []netip.Prefix{cidr}
	}
	placeRanges(jobs, parent, usable, slices.Concat(taken, addresses))
	return nil
}

// placeRanges gives each job the lowest free run of its size, or ErrExhausted.
func placeRanges(jobs []*job, parent Object, usable []netip.Prefix, taken []Object) {
	var b netipx.IPSetBuilder
	for _, p := range usable {
		b.AddPrefix(p)
	}
	pool, poolErr := ipam.NewPool(without(&b, parent, taken))
	for _, j := range jobs {
		j.value, j.err = Value{}, j.noRoom(parent)
		if poolErr != nil {
			continue // nothing is free
		}
		if run, err := pool.AllocateRange(j.claim.Size); err == nil {
			j.value, j.vrfID, j.err = Value{Range, host(run.From()), host(run.To())}, parent.VRF.ID, nil
		}
	}
}

// without removes the objects that use up a parent's space. A container in the
// global table counts those of every VRF, as it does in NetBox.
func without(free *netipx.IPSetBuilder, parent Object, taken []Object) *netipx.IPSet {
	for _, o := range taken {
		if o.VRF.ID == parent.VRF.ID || parent.VRF.ID == 0 && parent.Status == "container" {
			free.RemoveRange(o.Value.Span())
		}
	}
	set, _ := free.IPSet() // NetBox holds no invalid value
	return set
}
