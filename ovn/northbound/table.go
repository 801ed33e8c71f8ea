package northbound

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/ovn-kubernetes/libovsdb/client"
	"github.com/ovn-kubernetes/libovsdb/model"
	"github.com/ovn-kubernetes/libovsdb/ovsdb"

	"github.com/netclaim/netclaim/ovn"
)

const externalIDs = "external_ids"

// Every model starts with these fields. The name is third where there is one.
const (
	uuidField = iota
	marksField
	nameField
)

// A table translates between a libovsdb model and an [ovn.Row].
type table struct {
	model reflect.Type
	// columns are the model's fields after the UUID.
	columns []column
	names   []string
	// indexed are the keys that the cache can look up without a scan.
	indexed []string
	where   []ovsdb.Condition
}

type column struct {
	name string
	reflect.StructField
}

func newTable(m model.Model, indexed ...string) *table {
	t := &table{model: reflect.TypeOf(m).Elem(), indexed: indexed}
	for _, field := range reflect.VisibleFields(t.model)[marksField:] {
		name := field.Tag.Get("ovsdb")
		t.columns, t.names = append(t.columns, column{name, field}), append(t.names, name)
	}
	return t
}

// onlyMarked leaves other programs' rows out of the cache. That suits a table
// without names, where they cannot be in the way.
func (t *table) onlyMarked() *table {
	for _, kind := range []ovn.Kind{ovn.KindVPC, ovn.KindRouteTable} { // a monitor takes a row that meets any condition
		t.where = append(t.where, ovsdb.NewCondition(externalIDs, ovsdb.ConditionIncludes, encodeMap(map[string]string{ovn.MarkKind: string(kind)})))
	}
	return t
}

func databaseModel() (model.ClientDBModel, error) {
	models, indexes := map[string]model.Model{}, map[string][]model.ClientIndex{}
	for name, t := range tables {
		models[string(name)] = reflect.New(t.model).Interface()
		for _, key := range t.indexed {
			column := model.ColumnKey{Column: externalIDs, Key: key}
			if key == ovn.KeyName {
				column = model.ColumnKey{Column: key}
			}
			indexes[string(name)] = append(indexes[string(name)], model.ClientIndex{Columns: []model.ColumnKey{column}})
		}
	}
	db, err := model.NewClientDBModel(database, models)
	db.SetIndexes(indexes)
	return db, err
}

// newMonitor returns one monitor for all tables. It names the columns, because
// libovsdb drops an update that has any which the model lacks.
func newMonitor() *client.Monitor {
	// Unlike with its successor, libovsdb disconnects when it cannot apply one
	// of this method's updates.
	m := &client.Monitor{Method: ovsdb.ConditionalMonitorRPC}
	for name, t := range tables {
		m.Tables = append(m.Tables, client.TableMonitor{Table: string(name), Fields: t.names, Conditions: t.where})
	}
	return m
}

// row converts a model, or nil. The row shares the model's maps.
func (t *table) row(name ovn.Table, m model.Model) ovn.Row {
	if m == nil {
		return ovn.Row{}
	}
	v := reflect.ValueOf(m).Elem()
	row := ovn.Row{Table: name, UUID: v.Field(uuidField).String(), Columns: map[string][]string{}, Maps: map[string]map[string]string{}}
	for _, c := range t.columns {
		switch field := v.FieldByIndex(c.Index).Addr().Interface().(type) {
		case *string:
			if *field != "" {
				row.Columns[c.name] = []string{*field}
			}
		case *int:
			row.Columns[c.name] = []string{strconv.Itoa(*field)}
		case **int:
			if *field != nil {
				row.Columns[c.name] = []string{strconv.Itoa(**field)}
			}
		case *[]string:
			if len(*field) > 0 {
				row.Columns[c.name] = slices.Clone(*field)
				slices.Sort(row.Columns[c.name])
			}
		case *map[string]string:
			if len(*field) > 0 {
				row.Maps[c.name] = *field
			}
		}
	}
	return row
}

func clone[T any](m *T) *T {
	c := new(*m)
	v := reflect.ValueOf(c).Elem()
	for i := marksField; i < v.NumField(); i++ {
		switch field := v.Field(i).Addr().Interface().(type) {
		case **int:
			if *field != nil {
				*field = new(**field)
			}
		case *[]string:
			*field = slices.Clone(*field)
		case *map[string]string:
			*field = maps.Clone(*field)
		}
	}
	return c
}
