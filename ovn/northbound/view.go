package northbound

import (
	"reflect"
	"slices"

	"github.com/ovn-kubernetes/libovsdb/cache"
	"github.com/ovn-kubernetes/libovsdb/model"

	"github.com/netclaim/netclaim/ovn"
)

// A view reads libovsdb's cache.
type view struct{ cache *cache.TableCache }

// nothing is a value that no row has: OVSDB refuses strings with a zero byte.
const nothing = "\x00"

func (v view) Find(name ovn.Table, key, value string) (found []ovn.Row) {
	t := tables[name]
	if t == nil {
		return nil
	}
	// Table waits for an update that is under way, as ovn.View requires.
	rows := v.cache.Table(string(name))
	if key != ovn.KeyUUID && !slices.Contains(t.indexed, key) {
		for _, m := range rows.RowsShallow() {
			marks, _ := reflect.TypeAssert[map[string]string](reflect.ValueOf(m).Elem().Field(marksField))
			if key != ovn.KeyName && marks[key] == value { // a table with names has an index on them
				found = append(found, t.row(name, m))
			}
		}
		return found
	}
	models, _ := rows.RowsByModels([]model.Model{t.example(key, value)}) // it fails only for another table's model
	for _, m := range models {
		found = append(found, t.row(name, m))
	}
	return found
}

// example returns a model that matches by one key alone. libovsdb tries every
// index, and an empty field would match the rows in which it is empty.
func (t *table) example(key, value string) model.Model {
	m, marks := reflect.New(t.model), make(map[string]string, len(t.indexed))
	m.Elem().Field(marksField).Set(reflect.ValueOf(marks))
	if key == ovn.KeyUUID {
		m.Elem().Field(uuidField).SetString(value)
	}
	for _, k := range t.indexed {
		want := nothing
		if k == key {
			want = value
		}
		if k == ovn.KeyName {
			m.Elem().Field(nameField).SetString(want)
		} else {
			marks[k] = want
		}
	}
	return m.Interface()
}
