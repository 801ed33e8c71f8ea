package northbound

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/ovn-kubernetes/libovsdb/ovsdb"

	"github.com/netclaim/netclaim/ovn"
)

// operations turns a transaction into OVSDB's operations.
func operations(tx ovn.Transaction) (ops []ovsdb.Operation) {
	now := new(0)
	for _, row := range tx.Unchanged {
		t := tables[row.Table]
		ops = append(ops, ovsdb.Operation{
			Op: ovsdb.OperationWait, Table: string(row.Table), Timeout: now, Where: whereIs(row),
			Columns: t.names, Until: string(ovsdb.WaitConditionEqual), Rows: []ovsdb.Row{t.encode(row, true)},
		})
	}
	for _, row := range tx.Unnamed {
		// libovsdb cannot send the plainer "until no rows".
		name := row.Get("name")
		ops = append(ops, ovsdb.Operation{
			Op: ovsdb.OperationWait, Table: string(row.Table), Timeout: now, Where: []ovsdb.Condition{ovsdb.NewCondition("name", ovsdb.ConditionEqual, name)},
			Columns: []string{"name"}, Until: string(ovsdb.WaitConditionNotEqual), Rows: []ovsdb.Row{{"name": name}},
		})
	}
	for _, row := range tx.Insert {
		op := ovsdb.Operation{Op: ovsdb.OperationInsert, Table: string(row.Table), Row: tables[row.Table].encode(row, false)}
		if isUUID(row.UUID) {
			op.UUID = row.UUID
		} else {
			op.UUIDName = row.UUID
		}
		ops = append(ops, op)
	}
	for _, change := range tx.Update {
		ops = append(ops, tables[change.Before.Table].update(change.Before, change.After)...)
	}
	for _, row := range tx.Delete {
		ops = append(ops, ovsdb.Operation{Op: ovsdb.OperationDelete, Table: string(row.Table), Where: whereIs(row)})
	}
	// A wait sees the changes before it, so here too it never expects no rows.
	for _, switches := range tx.Segments {
		wire := encodeMap(map[string]string{ovn.MarkSegment: switches[0].Key(ovn.MarkSegment)})
		op := ovsdb.Operation{
			Op: ovsdb.OperationWait, Table: string(ovn.LogicalSwitch), Timeout: now, Where: []ovsdb.Condition{ovsdb.NewCondition(externalIDs, ovsdb.ConditionIncludes, wire)},
			Columns: []string{externalIDs}, Until: string(ovsdb.WaitConditionEqual),
		}
		for _, row := range switches {
			op.Rows = append(op.Rows, ovsdb.Row{externalIDs: encodeMap(row.Maps[externalIDs])})
		}
		ops = append(ops, op)
	}
	return ops
}

// update mutates maps and sets of children, which others also write to, and
// sets any other column.
func (t *table) update(before, after ovn.Row) (ops []ovsdb.Operation) {
	set := ovsdb.Row{}
	var mutations []ovsdb.Mutation
	mutate := func(c column, how ovsdb.Mutator, n int, value any) {
		if n > 0 {
			mutations = append(mutations, ovsdb.Mutation{Column: c.name, Mutator: how, Value: value})
		}
	}
	for _, c := range t.columns {
		was, is := before.Columns[c.name], after.Columns[c.name]
		switch {
		case c.Type.Kind() == reflect.Map:
			gone, added := pairsOnlyIn(before.Maps[c.name], after.Maps[c.name]), pairsOnlyIn(after.Maps[c.name], before.Maps[c.name])
			mutate(c, ovsdb.MutateOperationDelete, len(gone), encodeMap(gone))
			mutate(c, ovsdb.MutateOperationInsert, len(added), encodeMap(added))
		case slices.Contains(before.Table.Children(), c.name):
			gone, added := onlyIn(was, is), onlyIn(is, was)
			mutate(c, ovsdb.MutateOperationDelete, len(gone), c.encode(before.Table, gone))
			mutate(c, ovsdb.MutateOperationInsert, len(added), c.encode(before.Table, added))
		case !slices.Equal(was, is):
			set[c.name] = c.encode(before.Table, is)
		}
	}
	if len(set) > 0 {
		ops = append(ops, ovsdb.Operation{Op: ovsdb.OperationUpdate, Table: string(before.Table), Where: whereIs(before), Row: set})
	}
	if len(mutations) > 0 {
		ops = append(ops, ovsdb.Operation{Op: ovsdb.OperationMutate, Table: string(before.Table), Where: whereIs(before), Mutations: mutations})
	}
	return ops
}

func onlyIn(a, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(s string) bool { _, found := slices.BinarySearch(sorted, s); return found })
}

func pairsOnlyIn(a, b map[string]string) map[string]string {
	only := maps.Clone(a)
	maps.DeleteFunc(only, func(key, value string) bool { other, found := b[key]; return found && other == value })
	return only
}

func whereIs(row ovn.Row) []ovsdb.Condition {
	return []ovsdb.Condition{ovsdb.NewCondition(ovn.KeyUUID, ovsdb.ConditionEqual, encodeUUID(row.UUID))}
}

// encode writes a row in the notation of RFC 7047, section 5.1. It uses plain
// lists, since each of libovsdb's own types costs a nested pass of the encoder.
func (t *table) encode(row ovn.Row, evenEmpty bool) ovsdb.Row {
	out := make(ovsdb.Row, len(t.columns))
	for _, c := range t.columns {
		switch values, m := row.Columns[c.name], row.Maps[c.name]; {
		case len(values)+len(m) == 0 && !evenEmpty:
		case c.Type.Kind() == reflect.Map:
			out[c.name] = encodeMap(m)
		default:
			out[c.name] = c.encode(row.Table, values)
		}
	}
	return out
}

func (c column) encode(of ovn.Table, values []string) any {
	kind, children := c.Type.Kind(), slices.Contains(of.Children(), c.name)
	atoms := make([]any, len(values))
	for i, value := range values {
		switch {
		case children:
			atoms[i] = encodeUUID(value)
		case kind == reflect.Int || kind == reflect.Pointer:
			atoms[i], _ = strconv.Atoi(value) // package ovn formatted it
		default:
			atoms[i] = value
		}
	}
	switch {
	case len(atoms) == 1:
		return atoms[0]
	case kind == reflect.String:
		return ""
	}
	return [2]any{"set", atoms}
}

func encodeMap(m map[string]string) any {
	list := make([][2]string, 0, len(m))
	for key, value := range m {
		list = append(list, [2]string{key, value})
	}
	return [2]any{"map", list}
}

// isUUID tells a UUID from a placeholder, which is far shorter.
func isUUID(s string) bool { return len(s) == len("00000000-0000-0000-0000-000000000000") }

func encodeUUID(uuid string) any {
	if isUUID(uuid) {
		return [2]string{"uuid", uuid}
	}
	return [2]string{"named-uuid", uuid}
}

// verdict reads the results of a transaction. One more result than operations
// tells of a failure to commit.
func verdict(ops []ovsdb.Operation, results []ovsdb.OperationResult) error {
	for i, r := range results {
		switch {
		case r.Error == "":
		case r.Error == "timed out" && i < len(ops) && ops[i].Op == ovsdb.OperationWait:
			return fmt.Errorf("%w, in table %s", ovn.ErrStale, ops[i].Table)
		case r.Error == "cluster error" || r.Error == "I/O error":
			return fmt.Errorf("%w: %s: %s", ovn.ErrUnavailable, r.Error, r.Details)
		default:
			return fmt.Errorf("%w: %s: %s", ovn.ErrRefused, r.Error, r.Details)
		}
	}
	if len(results) < len(ops) {
		return fmt.Errorf("%w: it answered %d of %d operations", ovn.ErrUnavailable, len(results), len(ops))
	}
	return nil
}
