package ipam

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go4.org/netipx"
)

// Spec describes a pool's addresses as a configuration file would. Each entry
// has one of the forms that [ParseSet] reads.
type Spec struct {
	// Include lists the pool's addresses. A CIDR stands for its [Hosts].
	Include []string
	// Exclude lists what to leave out, such as a gateway. A CIDR is left out
	// whole. Entries may overlap, and may lie partly or wholly outside Include.
	Exclude []string
	// WholeSubnets makes an included CIDR stand for all of its addresses, with
	// the network and broadcast address. Exclude still applies.
	WholeSubnets bool
}

// Set returns the addresses, for [NewPool] or [Ledger.SetPool]. It is an error
// if there are none.
func (s Spec) Set() (*netipx.IPSet, error) {
	subnet := Hosts
	if s.WholeSubnets {
		subnet = netipx.RangeOfPrefix
	}
	var b netipx.IPSetBuilder
	anyIPv6 := false
	include := func(r netipx.IPRange) {
		b.AddRange(r)
		anyIPv6 = anyIPv6 || r.From().Is6()
	}
	exclude := func(r netipx.IPRange) {
		b.RemoveRange(r)
		if anyIPv6 && r.From().Is4() { // something like ::/0 has it in mapped form
			b.RemoveRange(netipx.IPRangeFrom(netip.AddrFrom16(r.From().As16()), netip.AddrFrom16(r.To().As16())))
		}
	}
	if err := parseEach(s.Include, subnet, include); err != nil {
		return nil, fmt.Errorf("include %w", err)
	}
	if err := parseEach(s.Exclude, netipx.RangeOfPrefix, exclude); err != nil {
		return nil, fmt.Errorf("exclude %w", err)
	}
	if len(s.Include) == 0 {
		return nil, errors.New("the pool has no addresses: include at least one entry")
	}
	set, err := b.IPSet()
	if err == nil && len(set.Ranges()) == 0 {
		return nil, errors.New("the pool has no addresses: all that it includes is also excluded")
	}
	return set, err
}

// ParsePool returns a pool of the included addresses without the excluded ones.
// An included CIDR gives its [Hosts]; see [Spec] for the details.
func ParsePool(include, exclude []string) (*Pool, error) {
	set, err := Spec{Include: include, Exclude: exclude}.Set()
	if err != nil {
		return nil, err
	}
	return NewPool(set)
}

// ParseSet returns the union of entries, each of which is an address
// ("10.0.0.5"), a range ("10.0.0.5-10.0.0.9") or a whole CIDR ("10.0.0.0/24").
// Families may be mixed. Letter case does not matter, nor does white space
// around an entry or its separator, and a typeset dash counts as a hyphen.
//
// An empty entry, a zone, a reversed range and an IPv4 number with a leading
// zero are errors. The error names the first bad entry, counting from one.
func ParseSet(entries ...string) (*netipx.IPSet, error) {
	var b netipx.IPSetBuilder
	if err := parseEach(entries, netipx.RangeOfPrefix, b.AddRange); err != nil {
		return nil, err
	}
	return b.IPSet()
}

// parseEach passes the range of each entry to use. A CIDR's comes from subnet.
func parseEach(entries []string, subnet func(netip.Prefix) netipx.IPRange, use func(netipx.IPRange)) error {
	for i, entry := range entries {
		r, err := parseEntry(entry, subnet)
		if err != nil {
			return fmt.Errorf("entry %d (%q): %w", i+1, entry, explain(entry, err))
		}
		use(r)
	}
	return nil
}

// explain returns the error for a bad entry: what to write instead if it is a
// common mistake, or else err.
func explain(entry string, err error) error {
	if strings.ContainsAny(entry, ",;") || isList(strings.Fields(entry)) {
		return errors.New("this is a list: give each address, range or CIDR as an entry of its own")
	}
	first, last, isRange := cutDash(entry)
	if !isRange || !isEntry(first) {
		return err
	}
	if strings.Contains(entry, "/") {
		return errors.New("a range cannot have a prefix length: write either first-last or a CIDR")
	}
	if _, notNumber := strconv.ParseUint(trim(last), 16, 16); notNumber == nil {
		return fmt.Errorf("%q is not an address: write both ends of a range in full", trim(last))
	}
	return err
}

func isList(words []string) bool { return len(words) > 1 && isEntry(words[0]) && isEntry(words[1]) }

func isEntry(text string) bool {
	_, err := parseEntry(text, netipx.RangeOfPrefix)
	return err == nil
}

func parseEntry(entry string, subnet func(netip.Prefix) netipx.IPRange) (netipx.IPRange, error) {
	if strings.Contains(entry, "%") {
		return netipx.IPRange{}, errors.New(`an address in a pool cannot have a zone: remove "%" and the name after it`)
	}
	if addr, length, ok := strings.Cut(entry, "/"); ok {
		prefix, err := parsePrefix(addr, length)
		return subnet(network(prefix)), err
	}
	first, last, isRange := cutDash(entry)
	from, err := parseAddr(first)
	to := from
	if err == nil && isRange {
		to, err = parseAddr(last)
	}
	if err != nil {
		return netipx.IPRange{}, err
	}
	r := unmapRange(netipx.IPRangeFrom(from, to))
	return r, checkRange(r)
}

// cutDash also cuts at the dashes that word processors make of a hyphen.
func cutDash(text string) (before, after string, found bool) {
	for i, r := range text {
		if r == '-' || r > unicode.MaxASCII && unicode.Is(unicode.Dash, r) {
			return text[:i], text[i+utf8.RuneLen(r):], true
		}
	}
	return text, "", false
}

func parsePrefix(addrText, length string) (netip.Prefix, error) {
	addr, err := parseAddr(addrText)
	if err != nil {
		return netip.Prefix{}, err
	}
	length = trim(length)
	bits, err := strconv.ParseUint(length, 10, 8)
	if err != nil || int(bits) > addr.BitLen() || length != "0" && length[0] == '0' {
		return netip.Prefix{}, fmt.Errorf("prefix length %q is not a plain number from 0 to %d", length, addr.BitLen())
	}
	prefix := netip.PrefixFrom(addr, int(bits))
	return prefix, checkPrefix(prefix)
}

func parseAddr(text string) (netip.Addr, error) {
	text = trim(text)
	if text == "" {
		return netip.Addr{}, errors.New("an address is missing")
	}
	addr, err := netip.ParseAddr(text)
	if err != nil {
		cause := strings.TrimPrefix(err.Error(), fmt.Sprintf("ParseAddr(%q): ", text))
		return netip.Addr{}, fmt.Errorf("%q is not an address: %s", text, cause)
	}
	return addr, nil
}

// trim removes white space, and the invisible characters that come along with
// pasted text, such as a byte order mark.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) })
}
