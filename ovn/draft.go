package ovn

import (
	"cmp"
	"slices"
	"strconv"
)

// A draft is the observed rows with the changes planned so far. It reads each
// row once, on demand, so a plan costs what it touches.
type draft struct {
	instance string
	observed View

	nodes map[string]*node
	// found has, for each search, the nodes that matched it at some time.
	found map[search]*matches
	// changed is in the order of the first change.
	changed []*node
}

// A node is a row of a draft.
type node struct {
	Row
	// before is the observed row, or the zero Row for a new one.
	before          Row
	edited, deleted bool
}

func (n *node) isNew() bool { return n.before.Table == "" }

type search struct {
	table      Table
	key, value string
}

type matches struct {
	nodes []*node
	// complete is set once the observed rows have been searched.
	complete bool
}

// indexedKeys are those by which changed rows can be found again.
var indexedKeys = []string{KeyName, MarkName, MarkVPC, MarkUnderlay, MarkSegment}

func (d *draft) matches(s search) *matches {
	m := d.found[s]
	if m == nil {
		m = &matches{}
		d.found[s] = m
	}
	return m
}

// find is [View.Find] with the changes, in a repeatable order.
func (d *draft) find(table Table, key, value string) (found []*node) {
	m := d.matches(search{table, key, value})
	if !m.complete {
		m.complete = true
		rows := slices.Clone(d.observed.Find(table, key, value))
		slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(a.UUID, b.UUID) })
		for _, row := range rows {
			n := d.nodes[row.UUID]
			if n == nil {
				n = &node{Row: row, before: row}
				d.nodes[row.UUID] = n
			}
			if !n.edited || !slices.Contains(m.nodes, n) {
				m.nodes = append(m.nodes, n)
			}
		}
	}
	for _, n := range m.nodes {
		if !n.deleted && n.Key(key) == value {
			found = append(found, n)
		}
	}
	return found
}

// ours is find for the instance's rows of one kind.
func (d *draft) ours(kind Kind, table Table, key, value string) []*node {
	return slices.DeleteFunc(d.find(table, key, value), func(n *node) bool {
		id, ours := n.Owner(d.instance)
		return !ours || id.Kind != kind
	})
}

func (d *draft) owner(n *node) ID {
	id, _ := n.Owner(d.instance)
	return id
}

// owned returns a resource's rows in a table. Of two copies that someone made,
// the one with more children comes first, and is kept.
func (d *draft) owned(id ID, table Table) []*node {
	nodes := d.ours(id.Kind, table, MarkName, id.path())
	if childColumns[table] != nil {
		slices.SortStableFunc(nodes, func(a, b *node) int { return b.children() - a.children() })
	}
	return nodes
}

// only returns a resource's row in a table where it has one, or nil.
func (d *draft) only(id ID, table Table) *node {
	if nodes := d.owned(id, table); len(nodes) > 0 {
		return nodes[0]
	}
	return nil
}

func (r Row) children() (n int) {
	for _, column := range childColumns[r.Table] {
		n += len(r.Columns[column])
	}
	return n
}

// edit returns n, ready to be changed in place.
func (d *draft) edit(n *node) *node {
	if !n.edited {
		n.Row, n.edited = n.clone(), true
		d.changed = append(d.changed, n)
	}
	return n
}

func (d *draft) update(n *node, want Row) {
	var moved []search
	for _, key := range indexedKeys {
		if value := want.Key(key); value != "" && value != n.Key(key) {
			moved = append(moved, search{n.Table, key, value})
		}
	}
	fresh := n.isNew() && !n.edited
	d.edit(n).merge(want)
	for _, s := range moved {
		if m := d.matches(s); fresh || !slices.Contains(m.nodes, n) {
			m.nodes = append(m.nodes, n)
		}
	}
}

func (d *draft) insert(want Row) *node {
	n := d.nodes[want.UUID]
	if n == nil {
		uuid := want.UUID
		if uuid == "" {
			uuid = "row" + strconv.Itoa(len(d.changed))
		}
		n = &node{Row: Row{Table: want.Table, UUID: uuid}}
		d.nodes[uuid] = n
	}
	n.deleted = false // a fixed UUID may come back within one transaction
	d.update(n, want)
	return n
}

// transaction returns the net changes. It guards each row that changes, and
// the router or underlay switch under it. Whatever takes or frees a prefix or
// an address also changes their ports, so two writers cannot both succeed.
func (d *draft) transaction() (tx Transaction) {
	guarded := map[*node]bool{}
	guard := func(n *node) {
		if n != nil && !n.isNew() && !guarded[n] {
			guarded[n] = true
			tx.Unchanged = append(tx.Unchanged, n.before)
		}
	}
	bases, segments := map[ID]bool{}, map[string]bool{}
	for _, n := range d.changed {
		switch {
		case n.deleted && n.isNew(), !n.deleted && !n.isNew() && n.equal(n.before):
			continue
		case n.deleted:
			tx.Delete = append(tx.Delete, n.before)
		case n.isNew():
			tx.Insert = append(tx.Insert, n.Row)
		default:
			tx.Update = append(tx.Update, Change{n.before, n.Row})
		}
		guard(n)
		if vpc := d.vpcOf(n); vpc.Name != "" && !bases[vpc] {
			bases[vpc] = true
			guard(d.only(vpc, LogicalRouter))
		}
		if underlay := underlayID(n.Key(MarkUnderlay)); underlay.Name != "" && !bases[underlay] {
			bases[underlay] = true
			guard(d.only(underlay, LogicalSwitch))
		}
		if d.takesRouterName(n) {
			tx.Unnamed = append(tx.Unnamed, n.Row)
		}
		if segment := n.Key(MarkSegment); n.takesSegment() && !segments[segment] {
			segments[segment] = true
			tx.Segments = append(tx.Segments, d.switchesOn(segment))
		}
	}
	return tx
}

// vpcOf returns the VPC that a row is part of. Its name is empty for none.
func (d *draft) vpcOf(n *node) ID {
	if id := d.owner(n); id.Kind == KindVPC {
		return id
	}
	return vpcID(n.Key(MarkVPC))
}

// takesRouterName reports whether n needs a guard on its name. The database
// lets routers and switches share names, but a switch comes with a port, and
// those it keeps unique.
func (d *draft) takesRouterName(n *node) bool {
	if n.Table != LogicalRouter || n.deleted {
		return false
	}
	name := n.Get("name")
	return !slices.ContainsFunc(d.matches(search{LogicalRouter, KeyName, name}).nodes, func(other *node) bool {
		return other.before.Get("name") == name && (other == n || other.deleted)
	}) && n.before.Get("name") != name
}
