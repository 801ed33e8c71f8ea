package netbox

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// refsLifetime bounds how long a lane relies on what it has looked up. It
// forgets sooner when a job fails in a way that stale knowledge could explain.
const refsLifetime = 10 * time.Minute

// refs remembers what seldom changes. Only the lane's batch touches it.
type refs struct {
	since   time.Time
	schema  Schema
	ids     memo[refKey, int64]
	parents memo[parentKey, Object]
}

type refKey struct {
	kind RefKind
	name string
}

type parentKey struct {
	prefix netip.Prefix
	vrf    string
}

// A memo keeps answers, and keeps errors until the batch ends.
type memo[K comparable, V any] map[K]answer[V]

type answer[V any] struct {
	value V
	err   error
}

func (m memo[K, V]) get(key K, ask func() (V, error)) (V, error) {
	a, ok := m[key]
	if !ok {
		a.value, a.err = ask()
		m[key] = a
	}
	return a.value, a.err
}

func (m memo[K, V]) dropErrors() {
	maps.DeleteFunc(m, func(_ K, a answer[V]) bool { return a.err != nil })
}

// begin starts a batch and reports whether it inherits any knowledge.
func (r *refs) begin() bool {
	if time.Since(r.since) > refsLifetime {
		r.forget()
	}
	r.ids.dropErrors()
	r.parents.dropErrors()
	return r.schema.Version != ""
}

func (r *refs) forget() {
	*r = refs{since: time.Now(), ids: memo[refKey, int64]{}, parents: memo[parentKey, Object]{}}
}

// checkedSchema returns the schema if hashes can be written and searched.
func (l *lane) checkedSchema(ctx context.Context) (Schema, error) {
	if l.schema.Version != "" {
		return l.schema, nil
	}
	s, err := l.backend.Schema(ctx)
	if err != nil {
		return Schema{}, err
	}
	f, err := s.field(l.kind, l.opts.HashField)
	switch {
	case s.before(4, 2, 0):
		return Schema{}, errorf(ErrSetup, "NetBox is at version %q, and 4.2 or later is needed", s.Version)
	case err != nil:
		return Schema{}, l.noHashField()
	case f.Type != "text" && f.Type != "longtext":
		return Schema{}, errorf(ErrSetup, "custom field %q on %s is of type %s, and must be text", l.opts.HashField, objectTypes[l.kind], f.Type)
	case f.Unfiltered:
		return Schema{}, errorf(ErrSetup, "custom field %q on %s has its filter logic disabled; set it to exact", l.opts.HashField, objectTypes[l.kind])
	}
	return s, nil
}

func (l *lane) noHashField() error {
	return errorf(ErrSetup, "NetBox has no custom field %q on %s; add it as a text field, or let the token view custom fields",
		l.opts.HashField, objectTypes[l.kind])
}

func (s Schema) before(version ...int) bool {
	have := make([]int, 3)
	_, _ = fmt.Sscanf(s.Version, "%d.%d.%d", &have[0], &have[1], &have[2]) // what is missing counts as 0
	return slices.Compare(have, version) < 0
}

// id returns the ID of the tenant, site or VRF with a name, and 0 for no name.
func (l *lane) id(ctx context.Context, kind RefKind, name string) (int64, error) {
	if name == "" {
		return 0, nil
	}
	return l.ids.get(refKey{kind, name}, func() (int64, error) {
		found, err := l.backend.Named(ctx, kind, name)
		switch {
		case err != nil:
			return 0, err
		case len(found) == 0:
			return 0, errorf(ErrNotFound, "NetBox has no %s named %q (the name, not the slug; case matters)", kind, name)
		case len(found) > 1:
			return 0, errorf(ErrAmbiguous, "NetBox has %d objects of type %s named %q; rename all but one", len(found), kind, name)
		}
		return found[0].ID, nil
	})
}

func (l *lane) parent(ctx context.Context, key parentKey) (Object, error) {
	return l.parents.get(key, func() (Object, error) {
		found, err := l.backend.List(ctx, Prefix, Query{Values: []Value{{Kind: Prefix, CIDR: key.prefix}}})
		if err != nil {
			return Object{}, err
		}
		return chooseParent(found, key)
	})
}

// chooseParent picks the prefix in the named VRF; without a name, the one in
// the global table, or else the only one.
func chooseParent(found []Object, key parentKey) (Object, error) {
	found = slices.DeleteFunc(found, func(o Object) bool { return o.Value.CIDR != key.prefix })
	elsewhere := func(o Object) bool { return o.VRF.Name != key.vrf }
	if here := slices.DeleteFunc(slices.Clone(found), elsewhere); len(here) > 0 || key.vrf != "" {
		found = here
	}
	var vrfs []string
	for _, o := range found {
		if o.VRF == found[0].VRF && len(vrfs) > 0 {
			continue // copies in one table share their free space
		}
		vrfs = append(vrfs, fmt.Sprintf("%q", o.VRF.Name))
	}
	switch {
	case len(found) == 0 && key.vrf != "":
		return Object{}, errorf(ErrNotFound, "NetBox has no parent prefix %s in VRF %q", key.prefix, key.vrf)
	case len(found) == 0:
		return Object{}, errorf(ErrNotFound, "NetBox has no parent prefix %s", key.prefix)
	case len(vrfs) > 1:
		return Object{}, errorf(ErrAmbiguous, "parent prefix %s is in VRFs %s; name one (on a resource, with the annotation %s)",
			key.prefix, strings.Join(vrfs, ", "), VRFAnnotationName)
	}
	return found[0], nil
}
