package egress

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"unicode"
)

// ParseAddresses reads the value of [NamespaceAssociationAnnotation]. Blanks
// and repeats are ignored. With an error it also returns what it could read.
func ParseAddresses(value string) (addrs []netip.Addr, err error) {
	for field := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		switch addr, ok := parseAddr(field); {
		case !ok && err == nil:
			err = fmt.Errorf("%.60q is not an IP address", field)
		case !ok || slices.Contains(addrs, addr):
		case len(addrs) == MaxCIDRs:
			return addrs, fmt.Errorf("there are more than %d addresses", MaxCIDRs)
		default:
			addrs = append(addrs, addr)
		}
	}
	return addrs, err
}

func parseAddr(text string) (netip.Addr, bool) {
	addr, err := netip.ParseAddr(text)
	return addr.Unmap(), err == nil && addr.Zone() == ""
}

// parseAll skips what is no address, and ignores prefix lengths.
func parseAll[S ~string](texts []S) []netip.Addr {
	addrs := make([]netip.Addr, 0, len(texts))
	for _, text := range texts {
		text, _, _ := strings.Cut(string(text), "/")
		if addr, ok := parseAddr(text); ok {
			addrs = append(addrs, addr)
		}
	}
	return addrs
}

// parsePrefix drops host bits.
func parsePrefix(text string) (netip.Prefix, bool) {
	prefix, err := netip.ParsePrefix(strings.TrimSpace(text))
	return prefix.Masked(), err == nil && !prefix.Addr().Is4In6()
}

func texts[T fmt.Stringer](values []T) []string {
	out := make([]string, len(values))
	for i, value := range values {
		out[i] = value.String()
	}
	return out
}

func join[T fmt.Stringer](values []T) string { return strings.Join(texts(values), ",") }

// filter returns a new slice of the items that pass.
func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// among returns a test for being in any of the lists.
func among[T comparable](lists ...[]T) func(T) bool {
	return func(item T) bool {
		return slices.ContainsFunc(lists, func(list []T) bool { return slices.Contains(list, item) })
	}
}

// within returns a test for being in any of the prefixes.
func within(prefixes ...netip.Prefix) func(netip.Addr) bool {
	return func(addr netip.Addr) bool {
		return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Contains(addr) })
	}
}

func not[T any](test func(T) bool) func(T) bool { return func(item T) bool { return !test(item) } }
