// Package ipam does CIDR math and hands out addresses and prefixes from memory.
//
//   - [Pool] hands out single addresses and runs of them.
//   - [PrefixPool] carves prefixes of mixed lengths out of parents.
//   - [Ledger] records who holds which address, across pools and goroutines.
//   - [ParseSet], [ParsePool] and [Spec] read addresses as people type them.
//
// Allocators give the lowest free value, so the same calls always have the same
// results. They take any size up to ::/0, and a call that fails changes nothing
// unless it says otherwise. Nothing is stored: after a restart, load what is in
// use with [Pool.Reserve], [PrefixPool.Reserve] or [Ledger.Restore].
//
// Each address has one identity. A prefix's host bits are ignored, an
// IPv4-mapped address such as ::ffff:10.0.0.5 is its IPv4 address, and an
// address with a zone is refused. The one exception is an IPv6 range that
// reaches beyond the mapped block, such as ::/0: there the mapped addresses are
// members like any other.
// A mapped address with a length under 96, such as ::ffff:10.0.0.0/24, could mean
// either family and is refused as ambiguous.
package ipam
