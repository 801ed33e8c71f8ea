package ovn

import (
	"github.com/netclaim/netclaim/internal/errs"
)

func (p *planner) delete(id ID) error {
	if user, used := p.userOf(id); used {
		return errs.New(ErrInUse, "%s still uses it", user)
	}
	vpc, _ := p.storedSubnet(id)
	changed, err := p.replace(id, nil, tablesOf[id.Kind]...)
	if changed && vpc.Name != "" {
		p.rerouted[vpc] = true
	}
	return err
}

// userOf returns a resource whose rows depend on id's. It is the last by name,
// so the answer lasts while they are deleted in order.
func (p *planner) userOf(id ID) (user ID, used bool) {
	note := func(other ID) {
		if !used || compareIDs(other, user) > 0 {
			user, used = other, true
		}
	}
	switch id.Kind {
	case KindVPC, KindUnderlayNetwork:
		p.only(id, tablesOf[id.Kind][0]) // the guarded row is read first
		for _, e := range p.allocations(id) {
			note(e.owner)
		}
		if id.Kind == KindVPC {
			for _, route := range p.ours(KindRouteTable, StaticRoute, MarkVPC, id.Name) {
				note(p.owner(route))
			}
		}
	case KindRouteTable:
		if route := p.only(id, StaticRoute); route != nil {
			for _, port := range p.ours(KindSubnet, LogicalRouterPort, MarkVPC, route.Key(MarkVPC)) {
				if port.Maps["options"]["route_table"] == id.key() {
					note(p.owner(port))
				}
			}
		}
	}
	return user, used
}
