package netbox

import (
	"net/netip"
	"strings"
)

// MaxRangeSize is the largest [Claim.Size].
const MaxRangeSize = 1 << 16

// Metadata is what is kept on an object beside its value. An empty Tenant or
// Site, and custom fields that are not named, are left as they are in NetBox.
type Metadata struct {
	// Tenant and Site are names. Only prefixes have a site.
	Tenant, Site          string
	Description, Comments string
	// CustomFields are converted to each field's type. An empty value clears
	// the field.
	CustomFields map[string]string
}

// A Claim asks NetBox to choose a value. Claims with the same [Claim.Hash] are
// the same claim: they get the same object.
type Claim struct {
	Owner
	Kind Kind
	// Parent is the CIDR of a prefix in NetBox.
	Parent string
	// Selector finds the parent of a Prefix claim, in place of Parent.
	Selector Selector
	// Length is the length of the wanted Prefix.
	Length int
	// Size is the number of addresses in the wanted Range.
	Size int
	// VRF names the parent's VRF. Without it the parent is the one in the
	// global table, or else the only one.
	VRF string
	// FormerTenants are the tenants, "" for none, that this very claim has been
	// made with before. An object from then is kept, not replaced.
	FormerTenants []string
	Metadata
}

// An Allocation is the object that a claim holds.
type Allocation struct {
	Object
	// Hash is the claim's mark on the object.
	Hash string
	// Parent is zero if a claim with a Selector found its object again:
	// NetBox does not record where a prefix was taken from.
	Parent netip.Prefix
}

// A Record asks for an object with a given value.
type Record struct {
	Owner
	Value Value
	// VRF names the VRF to create the object in; empty is the global table.
	VRF string
	// ID is the object's ID when it was last seen, or 0. It helps to recognize
	// an object whose marks were edited, and proves nothing by itself.
	ID int64
	// Hash is [Allocation.Hash] if the value came from a claim, and FormerHash
	// one that the object may still carry in its place.
	Hash, FormerHash string
	// Parent is [Allocation.Parent], if known. When a claimed prefix has to be
	// created again, it tells the prefix's ancestors from its rivals.
	Parent netip.Prefix
	// Established says that the object has long been in use and checked, so
	// that it has no twin. Ensure then looks it up by value, for which NetBox
	// has an index, and not by hash, for which it has none.
	Established bool
	// Adopt takes over an object with this value that no other owner has
	// marked, and lets a range cover such addresses.
	Adopt bool
	Metadata
}

func (o Owner) check() error {
	if !validOwner.MatchString(o.String()) || strings.Contains(o.Namespace, "/") {
		return errorf(ErrInvalid, "owner %q needs a namespace and a name, without blanks and with no slash in the namespace", o.String())
	}
	return nil
}

func newRequest(owner Owner, kind Kind, vrf string, meta Metadata) (request, error) {
	meta.Tenant, meta.Site = strings.TrimSpace(meta.Tenant), strings.TrimSpace(meta.Site)
	if meta.Site != "" && kind != Prefix {
		return request{}, errorf(ErrInvalid, "site %q is set, but only a prefix can have one", meta.Site)
	}
	return request{owner: owner, vrf: strings.TrimSpace(vrf), meta: meta}, owner.check()
}

func (c Claim) parse(instance string) (request, error) {
	r, err := newRequest(c.Owner, c.Kind, c.VRF, c.Metadata)
	if err != nil {
		return r, err
	}
	r.claim, r.hashes = &c, []string{c.Hash(instance)}
	for _, tenant := range c.FormerTenants {
		r.hashes = append(r.hashes, c.withTenant(tenant).Hash(instance))
	}
	switch {
	case objectTypes[c.Kind] == "":
		return r, errorf(ErrInvalid, "kind %q is not address, prefix or range", c.Kind)
	case c.Kind != Prefix && (c.Length != 0 || len(c.Selector) > 0):
		return r, errorf(ErrInvalid, "only a prefix claim can have a length or a selector")
	case c.Kind != Range && c.Size != 0:
		return r, errorf(ErrInvalid, "only a range claim can have a size")
	case c.Kind == Range && (c.Size < 2 || c.Size > MaxRangeSize):
		return r, errorf(ErrInvalid, "size %d is not between 2 and %d", c.Size, MaxRangeSize)
	case (c.Parent == "") == (len(c.Selector) == 0):
		return r, errorf(ErrInvalid, "a claim needs either a parent prefix or, for a prefix, a selector with at least one entry")
	case len(c.Selector) > 0:
		return r, c.Selector.check(c.Length)
	}
	parent, err := parseCIDR(c.Parent)
	if err != nil {
		return r, errorf(ErrInvalid, "parent prefix %v", err)
	}
	r.parent = parent.Masked()
	if c.Kind == Prefix && !holdsLength(r.parent, c.Length) {
		return r, errorf(ErrInvalid, "prefix length /%d does not fit parent %s: it must be longer than /%d and at most /%d",
			c.Length, r.parent, parent.Bits(), parent.Addr().BitLen())
	}
	return r, nil
}

func holdsLength(parent netip.Prefix, length int) bool {
	return parent.Bits() < length && length <= parent.Addr().BitLen()
}

func (rec Record) parse(instance string) (request, error) {
	r, err := newRequest(rec.Owner, rec.Value.Kind, rec.VRF, rec.Metadata)
	if err != nil {
		return r, err
	}
	r.record, r.parent = &rec, rec.Parent
	switch {
	case rec.Hash != "":
		r.hashes = []string{rec.Hash}
	case instance != OperatorInstance:
		// netbox-operator leaves such objects unmarked, so that two clusters
		// with one manifest share them.
		r.hashes = []string{fixedMark + rec.mark(instance, rec.Value.Span().String())}
	}
	if rec.FormerHash != "" && rec.Hash != "" && rec.FormerHash != rec.Hash {
		r.hashes = append(r.hashes, rec.FormerHash)
	}
	return r, rec.Value.check()
}
