package ipam

import (
	"math/bits"
	"net/netip"
)

// minBulk is the length from which sorting a list into a bitmap pays.
const minBulk = 256

// reserveDense is the fast way to take a list that is long for its pool. It
// collects the addresses in a plain bitmap and takes them 64 at a time. It
// reports false, with nothing changed, if the list is not that dense or if any
// address is refused: finding out which one is left to the slow way.
func (p *Pool) reserveDense(addrs []netip.Addr) bool {
	if len(addrs) < minBulk || len(p.spans) == 0 {
		return false
	}
	hull := p.spans.hull()
	base := hull.first.floor(slotBits)
	lastWord := hull.last.sub(base).shr(slotBits)
	if !lastWord.less(from64(uint64(len(addrs)))) {
		return false
	}
	words := make([]uint64, lastWord.lo+1)
	for _, addr := range addrs {
		n, ok := p.family.number(addr)
		offset := n.sub(base)
		i := offset.lo >> slotBits
		if !ok || offset.hi != 0 || i >= uint64(len(words)) {
			return false
		}
		words[i] |= 1 << (offset.lo & 63)
	}
	distinct := 0
	for _, word := range words {
		distinct += bits.OnesCount64(word)
	}
	if distinct != len(addrs) {
		return false
	}
	moved := p.free.moveWords(base, words, false)
	if moved < len(words) {
		p.free.moveWords(base, words[:moved], true)
	}
	return moved == len(words)
}

// moveWords adds or removes the numbers in a bitmap that starts at base. It
// stops at the first word that is refused, and returns how many came before.
func (t *tree) moveWords(base uint128, words []uint64, add bool) int {
	for i, word := range words {
		if word != 0 && !t.apply(&edit{base.add(from64(uint64(i) << slotBits)), 0, word, add}) {
			return i
		}
	}
	return len(words)
}
