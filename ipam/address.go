package ipam

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"

	"go4.org/netipx"
)

// family converts between addresses and numbers. Its value is the length of an
// address in bits, or zero for a pool without addresses.
type family uint8

const (
	ipv4 family = 32
	ipv6 family = 128
)

func familyOf(addr netip.Addr) family { return family(addr.BitLen()) }

func from16(b *[16]byte) uint128 {
	return uint128{binary.BigEndian.Uint64(b[:8]), binary.BigEndian.Uint64(b[8:])}
}

// number returns addr as a number, and false unless addr is of this family and
// has no zone.
func (f family) number(addr netip.Addr) (uint128, bool) {
	if f == ipv4 && (addr.Is4() || addr.Is4In6() && addr.Zone() == "") {
		b := addr.As4()
		return from64(uint64(binary.BigEndian.Uint32(b[:]))), true
	}
	if f == ipv6 && addr.Is6() && addr.Zone() == "" {
		return from16((*[16]byte)(addr.AsSlice())), true
	}
	return uint128{}, false
}

func (f family) addr(n uint128) netip.Addr {
	if f == ipv4 {
		var b [4]byte
		binary.BigEndian.PutUint32(b[:], uint32(n.lo))
		return netip.AddrFrom4(b)
	}
	var b [16]byte
	binary.BigEndian.PutUint64(b[:8], n.hi)
	binary.BigEndian.PutUint64(b[8:], n.lo)
	return netip.AddrFrom16(b)
}

// span returns r as numbers, and false unless both ends are of this family.
func (f family) span(r netipx.IPRange) (span, bool) {
	first, firstOK := f.number(r.From())
	last, lastOK := f.number(r.To())
	return span{first, last}, firstOK && lastOK
}

func (f family) ipRange(s span) netipx.IPRange {
	return netipx.IPRangeFrom(f.addr(s.first), f.addr(s.last))
}

// prefix returns the prefix of 2^order addresses that starts at first.
func (f family) prefix(first uint128, order uint) netip.Prefix {
	return netip.PrefixFrom(f.addr(first), int(f)-int(order))
}

// checkAddr says why addr cannot belong to any pool.
func checkAddr(addr netip.Addr) error {
	if !addr.IsValid() {
		return errors.New("the zero netip.Addr is not an address")
	}
	if addr.Zone() != "" {
		return fmt.Errorf("address %s has a zone: remove %q", addr, "%"+addr.Zone())
	}
	return nil
}

// checkRange says why r is not a range.
func checkRange(r netipx.IPRange) error {
	switch from, to := r.From(), r.To(); {
	case !from.IsValid() || !to.IsValid():
		return errors.New("a range needs an address at both ends")
	case from.BitLen() != to.BitLen():
		return fmt.Errorf("range %s-%s mixes IPv4 and IPv6", from, to)
	case to.Less(from):
		return fmt.Errorf("range is reversed: %s comes after %s", from, to)
	}
	return nil
}

// checkPrefix says why p is not a prefix, or not clearly one of either family.
func checkPrefix(p netip.Prefix) error {
	switch addr := p.Addr(); {
	case !addr.IsValid():
		return errors.New("the zero netip.Prefix is not a prefix")
	case !p.IsValid():
		return fmt.Errorf("the prefix of %s needs a length from 0 to %d", addr, addr.BitLen())
	case addr.Is4In6() && p.Bits() < int(ipv6-ipv4):
		// A 16-byte net.IP with an IPv4 length gives this. Masked, it would be ::/n.
		return fmt.Errorf("/%d is ambiguous after an IPv4-mapped address: write the address as %s", p.Bits(), addr.Unmap())
	}
	return nil
}

// unmapRange returns r as IPv4 if all of it is IPv4-mapped.
func unmapRange(r netipx.IPRange) netipx.IPRange {
	if from, to := r.From().Unmap(), r.To().Unmap(); from.Is4() && to.Is4() {
		return netipx.IPRangeFrom(from, to)
	}
	return r
}

// network returns p without host bits, and as IPv4 if all of it is IPv4-mapped.
func network(p netip.Prefix) netip.Prefix {
	p = p.Masked()
	if p.Addr().Is4In6() {
		return netip.PrefixFrom(p.Addr().Unmap(), p.Bits()-int(ipv6-ipv4))
	}
	return p
}
