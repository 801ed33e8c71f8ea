package netbox

import (
	"context"
	"errors"
	"net/netip"
	"strings"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/ipam"
)

// A Survey is the addresses of a parent prefix at one moment.
type Survey struct {
	Parent Object
	// Usable is what NetBox chooses from, and Free the part that is not taken.
	Usable netipx.IPRange
	Free   *netipx.IPSet
}

// Survey finds out which addresses [Client.Claim] could get from a parent, which
// it picks as a claim with this Parent and VRF would. It lists every address
// in the parent, and writes nothing.
func (c *Client) Survey(ctx context.Context, parent netip.Prefix, vrf string) (Survey, error) {
	if !parent.IsValid() {
		return Survey{}, errorf(ErrInvalid, "a survey needs a parent prefix")
	}
	l := &lane{Client: c, kind: Address}
	l.forget()
	found, err := l.parent(ctx, parentKey{parent.Masked(), strings.TrimSpace(vrf)})
	if err != nil {
		return Survey{}, err
	}
	s := Survey{Parent: found, Usable: ipam.Hosts(parent)}
	if found.IsPool {
		s.Usable = found.Value.Span()
	}
	var free netipx.IPSetBuilder
	free.AddRange(s.Usable)
	for _, kind := range []Kind{Address, Range} {
		objects, err := c.backend.List(ctx, kind, Query{Inside: []netip.Prefix{found.Value.CIDR}, Brief: kind == Address})
		if err != nil {
			return Survey{}, err
		}
		for _, o := range objects {
			if occupies(o, found) {
				free.RemoveRange(o.Value.Span())
			}
		}
	}
	s.Free, err = free.IPSet()
	return s, err
}

// occupies reports whether NetBox avoids o when it chooses from parent.
func occupies(o, parent Object) bool {
	if o.Value.Kind == Range {
		return o.VRF == parent.VRF && o.Value.inside(parent.Value.CIDR) && (o.Populated == nil || *o.Populated)
	}
	return o.VRF == parent.VRF || parent.VRF == Ref{} && parent.Status == "container"
}

// Reserve keeps a value, such as a gateway, from every claim. It is like
// [Client.Ensure], but is content with another's object of that value, and
// leaves that as it is. The error is [ErrForeign] only if a claim has the value.
func (c *Client) Reserve(ctx context.Context, record Record) error {
	_, err := c.Ensure(ctx, record)
	if e, ok := errors.AsType[*Error](err); ok && e.unclaimed {
		return nil
	}
	return err
}
