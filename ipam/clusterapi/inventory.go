package clusterapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"net/netip"
	"slices"

	"go4.org/netipx"
	"golang.org/x/sync/errgroup"

	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/netbox"
)

// together is how many fixed addresses share their requests.
const together = 500

// An Inventory is what NetBox held for a pool when it was prepared.
type Inventory struct {
	// Recorded is for [v1alpha1.PoolStatus.Recorded].
	Recorded []v1alpha1.FixedAddress
	// Taken explains, in order, each fixed address that someone else has. Only
	// its own claim suffers.
	Taken []string
	// Missing has the claims whose addresses NetBox has lost, and shows as free.
	Missing []Name

	pool        *Pool
	survey      netbox.Survey
	total, free *big.Int
	used        int
}

// Prepare makes a pool ready for claims. It records in NetBox what NetBox must
// not choose, which is the gateway and the fixed addresses, and counts the rest.
//
// Pass the last inventory, which spares requests while the pool is the same. At
// first, set only its Recorded, from the pool's status: what is no longer fixed
// is deleted, unless the book has it in use. A gateway is never deleted.
func (s *Source) Prepare(ctx context.Context, p *Pool, last Inventory) (Inventory, error) {
	if p.Err != nil {
		return last, invalid(p)
	}
	if last.pool != p {
		if err := s.client.Check(ctx, netbox.Address); err != nil {
			return last, err
		}
	}
	spared, err := s.Unfix(ctx, p, last.Recorded)
	if err != nil {
		return last, err
	}
	survey, err := s.client.Survey(ctx, p.parent, p.NetBox.VRF)
	if err != nil {
		return last, err
	}
	inv := Inventory{Recorded: spared, pool: p, survey: survey, Missing: s.book.usersIn(p.Key, survey.Free), used: s.book.Usage(p.Key).Used}
	due := func(addr netip.Addr) bool { return last.pool != p || survey.Free.Contains(addr) }

	for _, record := range p.keptBack(survey) {
		if due(record.Value.Addr()) {
			if err := s.client.Reserve(ctx, record); err != nil {
				return last, fmt.Errorf("recording the %s: %w", record.Description, err)
			}
		}
	}
	names := slices.SortedFunc(maps.Keys(p.fixed), func(a, b Name) int { return p.fixed[a].Compare(p.fixed[b]) })
	taken := make([]string, len(names))
	var group errgroup.Group
	group.SetLimit(together)
	for i, name := range names {
		addr := p.fixed[name]
		inv.Recorded = append(inv.Recorded, entryOf(name, addr))
		if due(addr) || len(last.Taken) > 0 {
			group.Go(func() error {
				_, err := s.Keep(ctx, p, Inventory{survey: survey}, Lease{Name: name, Addr: addr, Established: true})
				if errors.Is(err, netbox.ErrForeign) {
					taken[i], err = err.Error(), nil
				}
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return last, fmt.Errorf("recording the fixed addresses: %w", err)
	}
	inv.Taken = slices.DeleteFunc(taken, func(s string) bool { return s == "" })

	var total, free netipx.IPSetBuilder
	total.AddRange(survey.Usable)
	total.Intersect(p.open)
	free.AddSet(survey.Free)
	free.Intersect(p.open)
	inv.total, inv.free = sizeOf(setOf(&total)), sizeOf(setOf(&free))
	inv.total.Add(inv.total, big.NewInt(int64(len(p.fixed))))
	return inv, nil
}

// Count returns u, the book's usage of the pool, with NetBox's total and free
// addresses. It allows for the claims that have come and gone since.
func (inv Inventory) Count(u Usage) Usage {
	if inv.pool != nil {
		u.Total, u.Free = inv.total, new(big.Int).Add(inv.free, big.NewInt(int64(inv.used-u.Used)))
		if u.Free.Sign() < 0 {
			u.Free.SetInt64(0)
		}
	}
	return u
}

// keptBack returns the gateway and, if NetBox would choose them, the subnet's
// network and broadcast address.
func (p *Pool) keptBack(survey netbox.Survey) (records []netbox.Record) {
	add := func(addr netip.Addr, bits int, what string) {
		records = append(records, netbox.Record{
			// No namespace or claim has capitals in its name.
			Owner: netbox.Owner{Namespace: cmp.Or(p.Key.Namespace, "Global"), Name: p.Key.Kind() + "/" + p.Key.Name},
			Value: addressValue(addr, bits), VRF: survey.Parent.VRF.Name,
			Metadata: netbox.Metadata{Tenant: p.NetBox.Tenant, Description: what},
		})
	}
	if p.Gateway.IsValid() && (!p.Gateway.IsLinkLocalUnicast() || p.parent.Contains(p.Gateway)) {
		add(p.Gateway, p.Bits, "gateway")
	}
	for _, end := range []netip.Addr{survey.Usable.From(), survey.Usable.To()} {
		if !p.Contains(end) && end != p.Gateway {
			add(end, end.BitLen(), "network or broadcast address")
		}
	}
	return records
}

// Unfix is the part of [Source.Prepare] that deletes the recorded addresses
// that are no longer fixed. It returns those that it spares as being in use:
// their claims may be going just now, in the belief that they are fixed.
func (s *Source) Unfix(ctx context.Context, p *Pool, recorded []v1alpha1.FixedAddress) (spared []v1alpha1.FixedAddress, _ error) {
	var group errgroup.Group
	group.SetLimit(together)
	for _, lease := range p.Unfixed(recorded) {
		if s.book.storedAt(lease.Name) == lease.Addr {
			spared = append(spared, entryOf(lease.Name, lease.Addr))
			continue
		}
		record := s.recordOf(p, lease)
		// The claim's own mark is on an address that NetBox chose for it.
		record.Hash, record.FormerHash = record.FormerHash, ""
		group.Go(func() error { return s.client.Remove(ctx, record) })
	}
	return spared, group.Wait()
}
