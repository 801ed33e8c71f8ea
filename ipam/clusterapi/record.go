package clusterapi

import (
	"fmt"
	"net/netip"
	"strings"
)

// FormatRecord returns the text with which a claim remembers its address. It names
// the pool and the claim, so that a copy under another name holds nothing.
func FormatRecord(name Name, pool PoolKey, addr netip.Addr) string {
	return addr.String() + recordSuffix(name, pool)
}

// ParseRecord returns the address in a text that [FormatRecord] made for this claim
// and pool, or else the zero Addr.
func ParseRecord(name Name, pool PoolKey, text string) netip.Addr {
	if text, ok := strings.CutSuffix(strings.TrimSpace(text), recordSuffix(name, pool)); ok {
		return ParseAddress(text)
	}
	return netip.Addr{}
}

// ParseAddress reads an IPAddress's spec.address, or returns the zero Addr.
func ParseAddress(text string) netip.Addr {
	addr, _ := netip.ParseAddr(strings.TrimSpace(text)) // zero on error
	return addr.Unmap().WithZone("")
}

func recordSuffix(name Name, pool PoolKey) string {
	return fmt.Sprintf(" from %s/%s for %s", pool.Kind(), pool.Name, name)
}
