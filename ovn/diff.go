package ovn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/netclaim/netclaim/internal/errs"
)

// An identity tells a resource's rows apart. A row keeps its UUID for as long
// as it keeps its identity.
type identity struct {
	table Table
	a, b  string
}

func (r Row) identity() identity {
	id := identity{table: r.Table}
	switch r.Table {
	case StaticRoute:
		id.a, id.b = r.Get("ip_prefix"), r.Get("nexthop")
	case NAT:
		id.a = r.Get("logical_ip")
	case ACL:
		id.a = r.Get("match")
	case GatewayChassis:
		id.a = r.Get("name")
	case DHCPOptions:
		id.a = r.UUID
	case LogicalSwitchPort, LogicalRouterPort:
		// The port that stands for an allocation is replaced with it, which
		// changes the row that guards allocations.
		if r.Table == LogicalSwitchPort || r.Key(MarkKind) == string(KindSubnet) {
			id.a = r.Key(markCIDRs)
		}
	}
	return id
}

// replace makes want the owner's rows in the tables, and reports whether that
// changed any. After an error it has changed nothing.
func (d *draft) replace(owner ID, want Rows, tables ...Table) (changed bool, err error) {
	place := make(map[identity]int, len(want))
	for i, row := range want {
		place[row.identity()] = i
	}
	kept := make([]*node, len(want))
	var surplus []*node
	for _, table := range tables {
		for _, n := range d.owned(owner, table) {
			if i, ok := place[n.identity()]; ok && kept[i] == nil {
				kept[i] = n
			} else {
				surplus = append(surplus, n)
			}
		}
	}
	if err := checkChildless(surplus); err != nil {
		return false, err
	}
	for i, row := range want {
		if kept[i] == nil || kept[i].Get("name") != row.Get("name") {
			if err := d.checkFree(owner, row); err != nil {
				return false, err
			}
		}
	}

	for _, n := range surplus {
		d.detach(n, d.holder(owner, n.Row))
		d.edit(n).deleted, changed = true, true
	}
	for i, row := range want {
		n, holder := kept[i], d.holder(owner, row)
		switch {
		case n == nil:
			n, changed = d.insert(inherit(row, surplus)), true
		case !n.has(row):
			if old := d.holder(owner, n.Row); old != holder {
				d.detach(n, old)
			}
			d.update(n, row)
			changed = true
		}
		changed = d.attach(n, holder) || changed
	}
	return changed, nil
}

// inherit adds to a row the keys that others set on the one that it replaces.
func inherit(row Row, surplus []*node) Row {
	name := row.Get("name")
	if name == "" {
		return row
	}
	for _, n := range surplus {
		if n.Table == row.Table && n.Get("name") == name {
			heir := Row{Table: row.Table, Maps: n.Maps}.clone()
			heir.merge(row)
			return heir
		}
	}
	return row
}

// holder returns the row that should hold one of the owner's, or nil.
func (d *draft) holder(owner ID, r Row) *node {
	h, held := holders[r.Table]
	switch {
	case !held:
		return nil
	case h.table == LogicalRouter && owner.Kind != KindVPC:
		owner = vpcID(r.Key(MarkVPC))
	case h.table == LogicalSwitch && owner.Kind == KindVPC:
		owner = underlayID(r.Key(MarkUnderlay))
	}
	return d.only(owner, h.table)
}

func (d *draft) attach(n, holder *node) (changed bool) {
	if holder == nil {
		return false
	}
	column := holders[n.Table].column
	i, held := slices.BinarySearch(holder.Columns[column], n.UUID)
	if !held {
		cols := d.edit(holder).Columns
		cols[column] = slices.Insert(cols[column], i, n.UUID)
	}
	return !held
}

func (d *draft) detach(n, holder *node) {
	if holder == nil {
		return
	}
	column := holders[n.Table].column
	if i, held := slices.BinarySearch(holder.Columns[column], n.UUID); held {
		cols := d.edit(holder).Columns
		cols[column] = slices.Delete(cols[column], i, i+1)
	}
}

// checkChildless fails if the database would delete other rows along with these.
func checkChildless(doomed []*node) error {
	uuids := make(map[string]bool, len(doomed))
	for _, n := range doomed {
		uuids[n.UUID] = true
	}
	for _, n := range doomed {
		for _, column := range childColumns[n.Table] {
			if slices.ContainsFunc(n.Columns[column], func(child string) bool { return !uuids[child] }) {
				return errs.New(ErrInUse, "%s %s still has others' rows in %s; remove them first", n.Table, n.Get("name"), column)
			}
		}
	}
	return nil
}

// checkFree fails if another owner's row has the name or UUID that want needs.
func (d *draft) checkFree(owner ID, want Row) error {
	key, tables := KeyName, []Table{want.Table}
	switch want.Table {
	case DHCPOptions:
		key = KeyUUID
	case LogicalRouterPort, LogicalSwitchPort:
		tables = []Table{LogicalRouterPort, LogicalSwitchPort} // they share one name space
	}
	value := want.Key(key)
	if value == "" {
		return nil
	}
	for _, table := range tables {
		for _, n := range d.find(table, key, value) {
			if id, ours := n.Owner(d.instance); !ours || id != owner {
				return errs.New(ErrForeign, "%s %s exists and belongs to %s; remove it or choose another name", table, value, n.whose())
			}
		}
	}
	return nil
}

func (r Row) whose() string {
	instance := r.Key(MarkInstance)
	if instance == "" {
		return "someone else"
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s of instance %s", r.Key(MarkKind), r.Key(MarkName), instance))
}
