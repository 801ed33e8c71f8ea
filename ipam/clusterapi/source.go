package clusterapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/netclaim/netclaim/ipam"
	"github.com/netclaim/netclaim/netbox"
)

const (
	// instancePrefix keeps these marks apart from those of the netbox.dev kinds
	// under the same instance name.
	instancePrefix = "clusterapi/"
	// linger lets claims that trickle in share requests.
	linger = 500 * time.Millisecond
)

// ErrOutOfStep means that NetBox lacks an object that the pool relies on. Call
// [Source.Prepare], and [Source.Keep] for the claims that it finds missing.
var ErrOutOfStep = errors.New("NetBox offered an address that is in use or kept back")

// A Source takes a pool's addresses from NetBox. Their marks are made of the
// pool's instance and prefix and the claim's name, so any copy of the pool
// finds them. It is safe for concurrent use, and every call can be repeated.
//
// Each method takes the pool as it is now; only its NetBox field must stay the
// same. The errors are those of package netbox.
type Source struct {
	client *netbox.Client
	book   *Book
}

// A Lease is an address that a claim has from NetBox.
type Lease struct {
	Name Name
	Addr netip.Addr
	// ID and Established are as in [netbox.Record].
	ID          int64
	Established bool
}

// NewSource returns the source of a NetBox pool, which must be set in the book.
// It makes no request. Grace is as in [netbox.Options].
func NewSource(backend netbox.Backend, book *Book, p *Pool, grace time.Duration) (*Source, error) {
	if p.NetBox == nil {
		return nil, errors.New("the pool has no spec.netbox")
	}
	client, err := netbox.NewClient(backend, netbox.Options{
		Instance: instancePrefix + strings.TrimSpace(p.NetBox.Instance), HashField: p.NetBox.HashField, Grace: grace, Linger: linger,
	})
	if err != nil {
		return nil, err
	}
	return &Source{client, book}, nil
}

// Claim returns the address that NetBox has for a claim, or else its fixed one,
// or else a new one. The inventory is one that [Source.Prepare] made.
//
// If NetBox chooses the gateway, another's fixed address or one in use, because
// its object is missing, Claim gives it back and fails with [ErrOutOfStep].
func (s *Source) Claim(ctx context.Context, p *Pool, inv Inventory, name Name) (Lease, error) {
	// A claim keeps what it had before that, or another address, was fixed.
	if addr, fixed := p.fixed[name]; fixed || len(inv.Taken) > 0 {
		earlier, found, err := s.client.Lookup(ctx, claimOf(p, name))
		switch {
		case err != nil:
			return Lease{}, err
		case found && (fixed || p.Contains(earlier.Value.Addr()) && !p.open.Contains(earlier.Value.Addr())):
			return s.Keep(ctx, p, inv, Lease{Name: name, Addr: earlier.Value.Addr()})
		case fixed:
			return s.Keep(ctx, p, inv, Lease{Name: name, Addr: addr})
		}
	}
	got, err := s.client.Claim(ctx, claimOf(p, name))
	if err != nil {
		return Lease{}, err
	}
	addr := got.Value.Addr()
	if s.book.inUse(name, Holding{Pool: p.Key, Addr: addr}) || !p.open.Contains(addr) {
		return Lease{}, cmp.Or(s.client.Release(ctx, claimOf(p, name)), fmt.Errorf("%w: %s", ErrOutOfStep, addr))
	}
	return Lease{Name: name, Addr: addr, ID: got.ID}, nil
}

// Keep makes sure that NetBox still has a lease, and puts it back if not. For an
// address outside the pool's prefix, the error is [ipam.ErrOutsidePool].
func (s *Source) Keep(ctx context.Context, p *Pool, inv Inventory, l Lease) (Lease, error) {
	if !p.parent.Contains(l.Addr) {
		return l, fmt.Errorf("%s is %w, whose prefix in NetBox is %s", l.Addr, ipam.ErrOutsidePool, p.parent)
	}
	record := s.recordOf(p, l)
	record.VRF = inv.survey.Parent.VRF.Name
	got, err := s.client.Ensure(ctx, record)
	l.ID = cmp.Or(got.ID, l.ID)
	return l, err
}

// Release frees what a claim has; without an Addr in the prefix, whatever bears
// its mark. A fixed address stays in NetBox for the next claim of that name.
func (s *Source) Release(ctx context.Context, p *Pool, l Lease) error {
	switch {
	case p.Err != nil: // so it is unknown what is fixed
		return invalid(p)
	case !p.parent.Contains(l.Addr):
		return s.client.Release(ctx, claimOf(p, l.Name))
	case p.fixed[l.Name] == l.Addr:
		return nil
	}
	if err := s.client.Remove(ctx, s.recordOf(p, l)); err != nil {
		return err
	}
	// A claim that was restored before its IPAddress may have taken another.
	if err := s.client.Release(ctx, claimOf(p, l.Name)); !errors.Is(err, netbox.ErrAmbiguous) {
		return err
	}
	return nil
}

// Unsettled is [netbox.Client.Unsettled] for a claim: call Keep until it is false.
func (s *Source) Unsettled(name Name) bool {
	return s.client.Unsettled(netbox.Address, netbox.Owner(name))
}

func claimOf(p *Pool, name Name) netbox.Claim {
	return netbox.Claim{
		Owner: netbox.Owner(name), Kind: netbox.Address, Parent: p.parent.String(), VRF: p.NetBox.VRF,
		Metadata: netbox.Metadata{Tenant: strings.TrimSpace(p.NetBox.Tenant), Description: "Cluster API address"},
	}
}

// recordOf accepts two marks, the claim's and one for this address alone, and
// writes the second while the address is fixed. So fixing or unfixing the
// address of a living claim changes no value, and its next one is no twin.
func (s *Source) recordOf(p *Pool, l Lease) netbox.Record {
	claim, instance := claimOf(p, l.Name), s.client.Options().Instance
	record := netbox.Record{
		Owner: claim.Owner, Metadata: claim.Metadata, ID: l.ID, Established: l.Established,
		Value: addressValue(l.Addr, l.Addr.BitLen()), Hash: claim.Hash(instance),
	}
	claim.Parent = l.Addr.String()
	if record.FormerHash = claim.Hash(instance); p.fixed[l.Name] == l.Addr {
		record.Hash, record.FormerHash = record.FormerHash, record.Hash
	}
	return record
}

func addressValue(addr netip.Addr, bits int) netbox.Value {
	return netbox.Value{Kind: netbox.Address, CIDR: netip.PrefixFrom(addr, bits)}
}

func invalid(p *Pool) error {
	return &netbox.Error{Cause: netbox.ErrInvalid, Message: p.Key.String() + " must be corrected first: " + p.Err.Error()}
}
