package netbox

import (
	"crypto/sha1"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/netclaim/netclaim/internal/instancename"
)

// IpAddressClaimRestorationData identifies an address claim. Its fields, and
// those of its two siblings, are hashed exactly as the user wrote them.
type IpAddressClaimRestorationData struct {
	Namespace    string
	Name         string
	ParentPrefix string
	Tenant       string
}

// ComputeHash returns netbox-operator's restoration hash, or "" for nil.
func (rd *IpAddressClaimRestorationData) ComputeHash() string {
	if rd == nil {
		return ""
	}
	return digest("", rd.Namespace, rd.Name, rd.ParentPrefix, rd.Tenant)
}

// IpRangeClaimRestorationData identifies a range claim.
type IpRangeClaimRestorationData struct {
	Namespace    string
	Name         string
	ParentPrefix string
	Tenant       string
	Size         string // in decimal
}

// ComputeHash returns netbox-operator's restoration hash, or "" for nil.
func (rd *IpRangeClaimRestorationData) ComputeHash() string {
	if rd == nil {
		return ""
	}
	return digest("", rd.Namespace, rd.Name, rd.ParentPrefix, rd.Tenant, rd.Size)
}

// PrefixClaimRestorationData identifies a prefix claim.
type PrefixClaimRestorationData struct {
	Namespace            string
	Name                 string
	ParentPrefix         string
	PrefixLength         string // with its slash
	Tenant               string
	ParentPrefixSelector string // see [Selector.String]
}

// ComputeHash returns netbox-operator's restoration hash, or "" for nil.
func (rd *PrefixClaimRestorationData) ComputeHash() string {
	if rd == nil {
		return ""
	}
	return digest("", rd.Namespace, rd.Name, rd.ParentPrefix, rd.PrefixLength, rd.Tenant, rd.ParentPrefixSelector)
}

// String returns the selector as it is hashed: "k1_v1_k2_v2", keys in byte order.
func (s Selector) String() string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(s)) {
		parts = append(parts, key, s[key])
	}
	return strings.Join(parts, "_")
}

// Hash returns the mark that an instance puts on the claim's object. It covers
// the owner, the parent or selector, the length or size, and the tenant.
func (c Claim) Hash(instance string) string {
	var hash string
	parent := strings.TrimSpace(c.Parent)
	switch c.Kind {
	case Address:
		hash = (&IpAddressClaimRestorationData{c.Namespace, c.Name, parent, c.Tenant}).ComputeHash()
	case Prefix:
		length := "/" + strconv.Itoa(c.Length)
		hash = (&PrefixClaimRestorationData{c.Namespace, c.Name, parent, length, c.Tenant, c.Selector.String()}).ComputeHash()
	case Range:
		hash = (&IpRangeClaimRestorationData{c.Namespace, c.Name, parent, c.Tenant, strconv.Itoa(c.Size)}).ComputeHash()
	}
	if instance = instancename.Clean(instance); instance == OperatorInstance {
		return hash
	}
	return c.mark(instance, hash)
}

// Recognize reports whether a resource with this hash and tenant was made for
// the claim, and returns the hash to use from now on: the same one, unless the
// claim's tenant has changed. Every instance recognizes a hash that
// netbox-operator made, and keeps it of that kind.
func (c Claim) Recognize(instance, hash, tenant string) (current string, ok bool) {
	for _, maker := range []string{instance, OperatorInstance} {
		if current = c.Hash(maker); hash == current || hash == c.withTenant(tenant).Hash(maker) {
			return current, true
		}
	}
	return "", false
}

func (c Claim) withTenant(tenant string) Claim {
	c.Tenant = tenant
	return c
}

// fixedMark starts the mark of a value that no claim chose.
const fixedMark = "fixed:"

// mark hashes with separators, so that no two owners or instances hash alike.
func (o Owner) mark(instance, subject string) string {
	return digest("\x00", instance, o.Namespace, o.Name, subject)
}

func digest(separator string, parts ...string) string {
	sum := sha1.Sum([]byte(strings.Join(parts, separator)))
	return hex.EncodeToString(sum[:])
}
