package ovn

import (
	"slices"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/internal/errs"
)

// checkSegment refuses a second underlay network for the same addresses on the
// same wire, since the two would give one address to two uplinks. Another
// instance cannot use ours, so it may have its own with other ranges.
func (u UnderlayNetwork) checkSegment(p *planner) error {
	for _, sw := range p.find(LogicalSwitch, MarkSegment, u.segment()) {
		other, ours := sw.Owner(p.instance)
		for _, cidr := range sw.cidrs() {
			if ours && other != u.ID() && slices.ContainsFunc(u.CIDRs, cidr.Overlaps) {
				return errs.New(ErrAllocated, "cidrs: %s has %s on the same physicalNetwork and vlan", other, cidr)
			}
		}
		for _, r := range split(sw.Key(markRanges), netipx.ParseIPRange) {
			if !ours && slices.ContainsFunc(u.AddressRanges, r.Overlaps) {
				return errs.New(ErrAllocated, "addressRanges: %s has %s on the same physicalNetwork and vlan", sw.whose(), r)
			}
		}
	}
	return nil
}

// takesSegment reports whether n is a switch with a change that checkSegment has
// allowed. No row stands for a wire, so that needs a guard of its own.
func (n *node) takesSegment() bool {
	return n.Table == LogicalSwitch && !n.deleted && n.Key(MarkSegment) != "" &&
		slices.ContainsFunc([]string{MarkSegment, markCIDRs, markRanges}, func(key string) bool { return n.Key(key) != n.before.Key(key) })
}

func (d *draft) switchesOn(segment string) (rows Rows) {
	for _, n := range d.find(LogicalSwitch, MarkSegment, segment) {
		rows = append(rows, n.Row)
	}
	return rows
}
