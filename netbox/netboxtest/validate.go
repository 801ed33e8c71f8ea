package netboxtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
	"unicode/utf8"

	"github.com/netclaim/netclaim/netbox"
)

// An item is one object of a write. Fields that are absent are left alone,
// and those that are not listed here, such as a prefix's site, are ignored.
type item struct {
	ID           int64           `json:"id"`
	Length       int             `json:"prefix_length"`
	Address      netip.Prefix    `json:"address"`
	Prefix       netip.Prefix    `json:"prefix"`
	Start        netip.Prefix    `json:"start_address"`
	End          netip.Prefix    `json:"end_address"`
	VRF          json.RawMessage `json:"vrf"`
	Tenant       json.RawMessage `json:"tenant"`
	ScopeID      json.RawMessage `json:"scope_id"`
	Status       string          `json:"status"`
	Description  *string         `json:"description"`
	Comments     *string         `json:"comments"`
	DNSName      *string         `json:"dns_name"`
	IsPool       *bool           `json:"is_pool"`
	Populated    *bool           `json:"mark_populated"`
	CustomFields doc             `json:"custom_fields"`
}

func problem(field, format string, args ...any) doc {
	return doc{field: []string{fmt.Sprintf(format, args...)}}
}

func set[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

// apply returns o as the item would leave it, or the body of a 400.
func (s *Server) apply(o row, in item) (row, doc) {
	o = o.clone()
	o.value.Kind = o.Kind
	o.value.CIDR, o.value.End = cmp.Or(in.Address, in.Prefix, in.Start, o.value.CIDR), cmp.Or(in.End, o.value.End)
	o.Status = cmp.Or(in.Status, o.Status)
	set(&o.Description, in.Description)
	set(&o.Comments, in.Comments)
	set(&o.DNSName, in.DNSName)
	set(&o.IsPool, in.IsPool)
	if s.since(4, 3) {
		set(&o.Populated, in.Populated)
	}
	o.Description, o.Comments = strings.TrimSpace(o.Description), strings.TrimSpace(o.Comments)
	if utf8.RuneCountInString(o.Description) > 200 {
		return o, problem("description", "Ensure this field has no more than 200 characters.")
	}
	for _, ref := range []struct {
		field string
		kind  netbox.RefKind
		given json.RawMessage
		name  *string
	}{{"vrf", netbox.VRF, in.VRF, &o.VRF}, {"tenant", netbox.Tenant, in.Tenant, &o.Tenant}, {"scope_id", netbox.Site, in.ScopeID, &o.Site}} {
		if ref.given == nil {
			continue
		}
		var err error
		if *ref.name, err = s.refName(ref.kind, ref.given); err != nil {
			return o, problem(ref.field, "%v", err)
		}
	}
	for name, value := range in.CustomFields {
		f, ok := s.field(o.Kind, name)
		if !ok {
			return o, doc{"custom_fields": doc{name: fmt.Sprintf("Custom field '%s' does not exist for this object type.", name)}}
		}
		if wrong := f.validate(value); wrong != "" {
			return o, problem("__all__", "Invalid value for custom field '%s': %s", name, wrong)
		}
		if o.CustomFields[name] = value; value == nil {
			delete(o.CustomFields, name)
		}
	}
	return o, s.checkValue(o)
}

func (s *Server) checkValue(o row) doc {
	field := strings.Replace(string(o.Kind), "range", "end_address", 1)
	if _, err := netbox.ParseValue(o.Kind, o.value.String()); err != nil {
		return problem(field, "%v", err)
	}
	other, clash := s.clash(o, o.Kind)
	switch {
	case clash && o.Kind == netbox.Range:
		return problem("__all__", "Defined addresses overlap with range %s in VRF %s", other.Value, cmp.Or(o.VRF, "None"))
	case clash:
		return problem(field, "Duplicate %s found in %s: %s", o.Kind, cmp.Or(o.VRF, "global table"), other.Value)
	case o.Kind == netbox.Address && o.ID == 0:
		if other, clash := s.clash(o, netbox.Range); clash && other.Populated {
			return problem(field, "Cannot create IP address %s inside range %s.", o.value, other.Value)
		}
	}
	return nil
}
