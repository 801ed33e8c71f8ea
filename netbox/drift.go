package netbox

import (
	"context"
	"maps"
	"slices"
)

// drift returns the write that gives an object all that the job manages, and
// the names of the fields in it. For a new object, have is the zero Object.
func (l *lane) drift(ctx context.Context, j *job, have Object) (w Write, changed []string, err error) {
	w.ID = have.ID
	note := func(name string, differs bool) bool {
		if differs {
			changed = append(changed, name)
		}
		return differs
	}

	want := have.Value
	switch {
	case j.record != nil:
		want = j.record.Value
	case l.kind == Address && have.pending():
		want.CIDR = host(want.Addr())
	}
	if note("value", want != have.Value) {
		w.Value = want
	}
	if description, _ := j.owner.Describe(j.meta.Description); note("description", description != have.Description) {
		w.Description = description
	}
	if text := comments(j.meta.Comments); note("comments", text != have.Comments) {
		w.Comments = text
	}
	// People turn prefixes into containers, so theirs is set only at first.
	if note("status", have.Status != "active" && (l.kind != Prefix || have.ID == 0)) {
		w.Status = "active"
	}
	w.Populated = note("mark_populated", l.kind == Range && (have.ID == 0 || have.Populated != nil && !*have.Populated))
	if note("tenant", differs(j.meta.Tenant, have.Tenant.Name)) {
		if w.TenantID, err = l.id(ctx, Tenant, j.meta.Tenant); err != nil {
			return w, nil, err
		}
	}
	if note("site", differs(j.meta.Site, have.Site.Name)) {
		if w.SiteID, err = l.id(ctx, Site, j.meta.Site); err != nil {
			return w, nil, err
		}
	}

	if w.CustomFields, err = l.schema.encode(l.kind, j.meta.CustomFields); err != nil {
		return w, nil, err
	}
	if len(j.hashes) > 0 {
		w.CustomFields[l.opts.HashField] = toJSON(j.hashes[0])
	}
	for _, name := range slices.Sorted(maps.Keys(w.CustomFields)) {
		// A new object is told even of empty fields, or it would get their defaults.
		same := have.ID != 0 && l.schema.Fields[name].holds(have.CustomFields[name], w.CustomFields[name])
		if !note("custom field "+name, !same) {
			delete(w.CustomFields, name)
		}
	}
	return w, changed, nil
}
