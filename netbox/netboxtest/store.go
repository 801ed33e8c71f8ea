package netboxtest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/netclaim/netclaim/netbox"
)

// An Object is an address, prefix or range in the simulator.
type Object struct {
	Kind netbox.Kind
	// ID counts from 1 for each kind.
	ID int64
	// Value is in the form that [netbox.ParseValue] reads.
	Value string
	// VRF, Tenant and Site are names. One that is new is created.
	VRF, Tenant, Site string
	// Status is "active" if empty.
	Status                         string
	Description, Comments, DNSName string
	// CustomFields holds what encoding/json makes of each value, so numbers
	// are float64. A null field has no entry.
	CustomFields         map[string]any
	IsPool, Populated    bool
	Created, LastUpdated time.Time
}

type row struct {
	Object
	value netbox.Value
}

func (r row) clone() row {
	r.CustomFields = maps.Clone(r.CustomFields)
	if r.CustomFields == nil {
		r.CustomFields = map[string]any{}
	}
	return r
}

type store struct {
	rows   map[netbox.Kind]map[int64]row
	lastID map[netbox.Kind]int64
	// refs has the names of tenants, sites and VRFs; an ID is an index plus one.
	refs   map[netbox.RefKind][]string
	fields []Field
	// ahead is how far the simulated clock is ahead, since people take time.
	ahead time.Duration
}

func newStore() store {
	return store{
		rows:   map[netbox.Kind]map[int64]row{netbox.Address: {}, netbox.Prefix: {}, netbox.Range: {}},
		lastID: map[netbox.Kind]int64{},
		refs:   map[netbox.RefKind][]string{},
	}
}

// Add stores an object without validating it, and returns it with its ID. It
// panics if the value cannot be parsed.
func (s *Server) Add(o Object) Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.admit(o)
	s.lastID[o.Kind]++
	r.ID = s.lastID[o.Kind]
	return s.put(r).clone().Object
}

// AddPrefix is [Server.Add] for a plain prefix in the global table.
func (s *Server) AddPrefix(cidr string) Object {
	return s.Add(Object{Kind: netbox.Prefix, Value: cidr})
}

// Edit changes a stored object, a few simulated seconds after the last change.
// It panics if there is no such object.
func (s *Server) Edit(kind netbox.Kind, id int64, edit func(*Object)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, ok := s.rows[kind][id]
	if !ok {
		panic(fmt.Sprintf("netboxtest: no %s with ID %d", kind, id))
	}
	o := r.clone().Object
	edit(&o)
	s.ahead += 5 * time.Second
	s.put(s.admit(o))
}

// Delete deletes an object, if it exists.
func (s *Server) Delete(kind netbox.Kind, id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.rows[kind], id)
}

// Objects returns copies of the objects of a kind, in the order of their IDs.
func (s *Server) Objects(kind netbox.Kind) []Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	var objects []Object
	for _, r := range s.rows[kind] {
		objects = append(objects, r.clone().Object)
	}
	slices.SortFunc(objects, func(a, b Object) int { return cmp.Compare(a.ID, b.ID) })
	return objects
}

func (s *store) admit(o Object) row {
	value, err := netbox.ParseValue(o.Kind, o.Value)
	if err != nil {
		panic("netboxtest: " + err.Error())
	}
	s.addRef(netbox.VRF, o.VRF)
	s.addRef(netbox.Tenant, o.Tenant)
	s.addRef(netbox.Site, o.Site)
	return row{o, value}.clone()
}

// put saves a row. Like NetBox, it moves LastUpdated even if nothing changed.
func (s *store) put(r row) row {
	r.Value, r.Status = r.value.String(), cmp.Or(r.Status, "active")
	r.LastUpdated = time.Now().Add(s.ahead).UTC().Truncate(time.Microsecond)
	if r.Created.IsZero() {
		r.Created = r.LastUpdated
	}
	s.rows[r.Kind][r.ID] = r
	return r
}

// clash returns an object of a kind in the same VRF that shares an address
// with r; for prefixes, an equal one.
func (s *store) clash(r row, kind netbox.Kind) (row, bool) {
	span := r.value.Span()
	for _, o := range s.rows[kind] {
		if o.VRF != r.VRF || o.Kind == r.Kind && o.ID == r.ID {
			continue
		}
		if kind == netbox.Prefix && o.value == r.value || kind != netbox.Prefix && o.value.Span().Overlaps(span) {
			return o, true
		}
	}
	return row{}, false
}
