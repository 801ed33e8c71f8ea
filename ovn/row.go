package ovn

import (
	"maps"
	"slices"
)

// A Table is a table of the northbound database.
type Table string

// The tables that resources have rows in.
const (
	LogicalRouter     Table = "Logical_Router"
	LogicalRouterPort Table = "Logical_Router_Port"
	StaticRoute       Table = "Logical_Router_Static_Route"
	NAT               Table = "NAT"
	GatewayChassis    Table = "Gateway_Chassis"
	LogicalSwitch     Table = "Logical_Switch"
	LogicalSwitchPort Table = "Logical_Switch_Port"
	ACL               Table = "ACL"
	DHCPOptions       Table = "DHCP_Options"
)

// tablesOf says where each kind has rows.
var tablesOf = map[Kind][]Table{
	KindUnderlayNetwork: {LogicalSwitch, LogicalSwitchPort},
	KindVPC:             {LogicalRouter, LogicalRouterPort, GatewayChassis, LogicalSwitchPort, NAT, ACL, StaticRoute},
	KindSubnet:          {LogicalSwitch, LogicalRouterPort, LogicalSwitchPort, DHCPOptions},
	KindRouteTable:      {StaticRoute},
}

// holders says which column of which table keeps a table's rows alive.
var holders = map[Table]struct {
	table  Table
	column string
}{
	LogicalRouterPort: {LogicalRouter, "ports"},
	StaticRoute:       {LogicalRouter, "static_routes"},
	NAT:               {LogicalRouter, "nat"},
	GatewayChassis:    {LogicalRouterPort, "gateway_chassis"},
	LogicalSwitchPort: {LogicalSwitch, "ports"},
	ACL:               {LogicalSwitch, "acls"},
}

var childColumns = map[Table][]string{
	LogicalRouter:     {"ports", "static_routes", "nat", "policies"},
	LogicalRouterPort: {"gateway_chassis"},
	LogicalSwitch:     {"ports", "acls", "qos_rules", "forwarding_groups"},
}

// Children returns the table's columns that hold the UUIDs of child rows. The
// database deletes a child that no row holds.
func (t Table) Children() []string { return slices.Clip(childColumns[t]) }

// A Row is a row of the database, as far as this package cares.
type Row struct {
	Table Table
	// UUID is a placeholder, such as "row7", in most rows that are yet to be
	// inserted.
	UUID string
	// Columns has the sorted values of each column that is no map, numbers in
	// decimal. An empty string, an empty set and an absent column are the same.
	Columns map[string][]string
	// Maps has the other columns, such as external_ids.
	Maps map[string]map[string]string
}

type (
	columns = map[string][]string
	pairs   = map[string]string
)

const externalIDs = "external_ids"

// Get returns the value of a column that has at most one.
func (r Row) Get(column string) string {
	if values := r.Columns[column]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// Key returns what [View.Find] compares.
func (r Row) Key(key string) string {
	switch key {
	case KeyUUID:
		return r.UUID
	case KeyName:
		return r.Get(KeyName)
	}
	return r.Maps[externalIDs][key]
}

func (r Row) clone() Row {
	c := Row{r.Table, r.UUID, make(columns, len(r.Columns)), make(map[string]pairs, len(r.Maps))}
	for column, values := range r.Columns {
		c.Columns[column] = slices.Clone(values)
	}
	for column, m := range r.Maps {
		c.Maps[column] = maps.Clone(m)
	}
	return c
}

// has reports whether r is as wanted. A wanted row says nothing about the
// columns and keys that it lacks; one with an empty value must be absent.
func (r Row) has(want Row) bool {
	for column, values := range want.Columns {
		if !slices.Equal(r.Columns[column], values) {
			return false
		}
	}
	for column, m := range want.Maps {
		for key, value := range m {
			if r.Maps[column][key] != value {
				return false
			}
		}
	}
	return true
}

func (r Row) equal(other Row) bool { return r.has(other) && other.has(r) }

// merge changes r in place so that it has want.
func (r Row) merge(want Row) {
	maps.Copy(r.Columns, want.Columns)
	for column, m := range want.Maps {
		if r.Maps[column] == nil {
			r.Maps[column] = pairs{}
		}
		for key, value := range m {
			if r.Maps[column][key] = value; value == "" {
				delete(r.Maps[column], key)
			}
		}
	}
}

// one is the value of a column that has at most one.
func one(value string) []string {
	if value == "" {
		return nil
	}
	return []string{value}
}

// A View reads rows. It may move on while it is read, as long as a read that
// saw any part of a transaction is followed only by reads that see all of it.
type View interface {
	// Find returns the rows of a table that have the value at key, in any
	// order. The key is [KeyUUID], [KeyName] or one of external_ids. The caller
	// does not change the rows.
	Find(table Table, key, value string) []Row
}

// Rows is a [View] of a fixed list.
type Rows []Row

// Find implements [View].
func (rows Rows) Find(table Table, key, value string) (found []Row) {
	for _, r := range rows {
		if r.Table == table && r.Key(key) == value {
			found = append(found, r)
		}
	}
	return found
}

// A Change is a row before and after. The zero Row stands for none.
type Change struct{ Before, After Row }

// A Transaction is a set of changes, and what they assume. If a guard does not
// hold, nothing may be written.
type Transaction struct {
	// Unchanged guards rows that must still be as given.
	Unchanged Rows
	// Unnamed guards rows of Insert or Update whose name no row may have yet.
	Unnamed Rows
	// Segments has the switches on each wire where an underlay network changes.
	// After the changes, the switches with their [MarkSegment] must be just these,
	// with these external_ids.
	Segments []Rows

	Insert Rows
	Update []Change
	Delete Rows
}

// Empty reports whether the transaction changes nothing.
func (tx Transaction) Empty() bool { return len(tx.Insert)+len(tx.Update)+len(tx.Delete) == 0 }
