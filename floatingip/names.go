package floatingip

import (
	"context"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/netclaim/netclaim/internal/errs"
)

// nameAge is how long the list of networks serves for names that it has.
const nameAge = 5 * time.Minute

// names turns the names of networks and subnets into IDs.
type names struct {
	backend            Backend
	external, internal memo[[]Network]
	subnets            sync.Map // of *memo[[]Subnet], by network ID
}

func newNames(backend Backend) *names {
	n := &names{backend: backend}
	n.external.init(func(ctx context.Context) ([]Network, error) { return backend.Networks(ctx, true) })
	n.internal.init(func(ctx context.Context) ([]Network, error) { return backend.Networks(ctx, false) })
	return n
}

// lookup picks from a list that began after since and, if that fails, from one
// that began after retry. While no list is to be had, an older one serves for
// the names that it has, so that an outage does not unsettle every claim.
func lookup[V, R any](ctx context.Context, m *memo[V], since, retry time.Time, pick func(V) (R, error)) (found R, err error) {
	for _, since := range []time.Time{since, retry} {
		list, listErr := m.get(ctx, since)
		if found, err = pick(list); err == nil {
			break
		}
		if listErr != nil {
			return found, listErr
		}
	}
	return found, err
}

// called returns the items that have the ID, else the name, else the name in
// another letter case.
func called[T any](items []T, written string, idAndName func(T) (id, name string)) (found []T) {
	for _, matches := range []func(id, name string) bool{
		func(id, _ string) bool { return strings.EqualFold(id, written) },
		func(_, name string) bool { return name == written },
		func(_, name string) bool { return strings.EqualFold(strings.TrimSpace(name), written) },
	} {
		for _, item := range items {
			if matches(idAndName(item)) {
				found = append(found, item)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

func pickNetwork(networks []Network, field, kind, written string) (Network, error) {
	switch found := called(networks, written, func(n Network) (string, string) { return n.ID, n.Name }); len(found) {
	case 0:
		return Network{}, errs.New(ErrNoNetwork, "%s: the project sees no %s with the name or ID %q", field, kind, written)
	case 1:
		return found[0], nil
	default:
		return Network{}, errs.New(ErrNoNetwork, "%s: %d %ss are called %q; give the ID", field, len(found), kind, written)
	}
}

func (n *names) network(ctx context.Context, written string, since, retry time.Time) (Network, error) {
	return lookup(ctx, &n.external, since, retry, func(all []Network) (Network, error) {
		return pickNetwork(all, "network", "external network", written)
	})
}

func (n *names) portNetwork(ctx context.Context, written string, since, retry time.Time) (Network, error) {
	return lookup(ctx, &n.internal, since, retry, func(all []Network) (Network, error) {
		return pickNetwork(all, "portNetwork", "private network", written)
	})
}

// subnet returns the ID of a subnet. Clouds often hide an external network's
// subnets, but never their IDs.
func (n *names) subnet(ctx context.Context, network, written string, since, retry time.Time) (string, error) {
	var ids []string
	for _, since := range []time.Time{since, retry} {
		parent, err := n.network(ctx, network, since, retry)
		if err != nil {
			return "", err
		}
		if i := slices.IndexFunc(parent.SubnetIDs, func(id string) bool { return strings.EqualFold(id, written) }); i >= 0 {
			return parent.SubnetIDs[i], nil
		}
		visible, err := n.subnetsOf(parent.ID).get(ctx, since)
		if err != nil {
			return "", err
		}
		cidr, _ := netip.ParsePrefix(written)
		found := called(visible, written, func(s Subnet) (string, string) {
			if cidr.IsValid() && s.CIDR == cidr.Masked() {
				return written, s.Name
			}
			return s.ID, s.Name
		})
		if len(found) == 1 {
			return found[0].ID, nil
		}
		ids = slices.Sorted(slices.Values(parent.SubnetIDs))
	}
	return "", errs.New(ErrNoSubnet, "subnet: the project sees no single subnet %q in network %s; give one of the IDs %s", written, network, strings.Join(ids, ", "))
}

func (n *names) subnetsOf(networkID string) *memo[[]Subnet] {
	m := &memo[[]Subnet]{}
	m.init(func(ctx context.Context) ([]Subnet, error) { return n.backend.Subnets(ctx, networkID) })
	stored, _ := n.subnets.LoadOrStore(networkID, m)
	return stored.(*memo[[]Subnet])
}
