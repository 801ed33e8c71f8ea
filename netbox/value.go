package netbox

import (
	"iter"
	"math/big"
	"net/netip"
	"strings"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/ipam"
)

// A Kind is one of NetBox's three kinds of address space.
type Kind string

// The kinds. Their values are words for messages.
const (
	Address Kind = "address"
	Prefix  Kind = "prefix"
	Range   Kind = "range"
)

// objectTypes has NetBox's name for each kind.
var objectTypes = map[Kind]string{Address: "ipam.ipaddress", Prefix: "ipam.prefix", Range: "ipam.iprange"}

// A Value is an address with its mask, a prefix, or a range. It is comparable.
type Value struct {
	Kind Kind
	// CIDR is the address, the prefix or the range's first address.
	CIDR netip.Prefix
	// End is a range's last address, and zero for the other kinds.
	End netip.Prefix
}

// ParseValue reads "192.0.2.1/32", "192.0.2.0/28" or
// "192.0.2.1/32-192.0.2.9/32". An address without a mask gets /32 or /128.
// The error is [ErrInvalid].
func ParseValue(kind Kind, text string) (Value, error) {
	v := Value{Kind: kind}
	var err error
	switch kind {
	case Prefix:
		v.CIDR, err = parseCIDR(text)
	case Range:
		start, end, ok := strings.Cut(text, "-")
		if !ok {
			return Value{}, errorf(ErrInvalid, "range %q must be written as start-end", text)
		}
		if v.CIDR, err = parseAddress(start); err == nil {
			v.End, err = parseAddress(end)
		}
	default:
		v.CIDR, err = parseAddress(text)
	}
	if err != nil {
		return Value{}, err
	}
	return v, v.check()
}

func parseCIDR(text string) (netip.Prefix, error) {
	p, err := netip.ParsePrefix(strings.TrimSpace(text))
	if err != nil {
		return p, errorf(ErrInvalid, "%q is not a CIDR such as 192.0.2.0/24 or 2001:db8::/64", text)
	}
	return p, nil
}

func parseAddress(text string) (netip.Prefix, error) {
	if addr, err := netip.ParseAddr(strings.TrimSpace(text)); err == nil && addr.Zone() == "" {
		return host(addr), nil
	}
	return parseCIDR(text)
}

func host(addr netip.Addr) netip.Prefix { return netip.PrefixFrom(addr, addr.BitLen()) }

func (v Value) check() error {
	switch {
	case objectTypes[v.Kind] == "" || !v.CIDR.IsValid():
		return errorf(ErrInvalid, "a value needs a kind and a CIDR; make it with ParseValue")
	case v.Kind == Prefix && v.CIDR != v.CIDR.Masked():
		return errorf(ErrInvalid, "prefix %s has host bits set; write %s", v.CIDR, v.CIDR.Masked())
	case v.Kind == Range && !v.Span().IsValid():
		return errorf(ErrInvalid, "range %s must have ends of one family, the lower one first", v)
	case v.Kind == Range && v.CIDR.Bits() != v.End.Bits():
		return errorf(ErrInvalid, "range %s must have the same mask at both ends", v)
	}
	return nil
}

// String returns the form that [ParseValue] reads.
func (v Value) String() string {
	if v.Kind == Range {
		return v.CIDR.String() + "-" + v.End.String()
	}
	return v.CIDR.String()
}

// Addr returns the address, or the first one of a prefix or range.
func (v Value) Addr() netip.Addr { return v.CIDR.Addr() }

// Span returns the addresses that the value covers. Masks of addresses and
// ranges play no part.
func (v Value) Span() netipx.IPRange {
	switch v.Kind {
	case Prefix:
		return netipx.RangeOfPrefix(v.CIDR)
	case Range:
		return netipx.IPRangeFrom(v.Addr(), v.End.Addr())
	}
	return netipx.IPRangeFrom(v.Addr(), v.Addr())
}

// Addrs yields the addresses of [Value.Span] in order.
func (v Value) Addrs() iter.Seq[netip.Addr] {
	return func(yield func(netip.Addr) bool) {
		span := v.Span()
		for a := span.From(); span.Contains(a) && yield(a); {
			a = a.Next()
		}
	}
}

// HasSize reports whether the value covers exactly n addresses.
func (v Value) HasSize(n int) bool { return ipam.Size(v.Span()).Cmp(big.NewInt(int64(n))) == 0 }

func (v Value) inside(parent netip.Prefix) bool {
	span := v.Span()
	return parent.Contains(span.From()) && parent.Contains(span.To())
}

// family returns 4 or 6.
func family(addr netip.Addr) int {
	if addr.Is4() {
		return 4
	}
	return 6
}
