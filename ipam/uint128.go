package ipam

import (
	"math"
	"math/big"
	"math/bits"
)

// uint128 is an address or a count. Its arithmetic wraps around.
type uint128 struct{ hi, lo uint64 }

func from64(n uint64) uint128 { return uint128{lo: n} }

// fromBig converts n, which must be in [0, 2^128).
func fromBig(n *big.Int) uint128 {
	return from16((*[16]byte)(n.FillBytes(make([]byte, 16))))
}

// ones returns the number whose n lowest bits are set.
func ones(n uint) uint128 {
	if n < 64 {
		return uint128{0, 1<<(n&63) - 1}
	}
	return uint128{1<<(n-64) - 1, math.MaxUint64}
}

func (u uint128) or(v uint128) uint128     { return uint128{u.hi | v.hi, u.lo | v.lo} }
func (u uint128) xor(v uint128) uint128    { return uint128{u.hi ^ v.hi, u.lo ^ v.lo} }
func (u uint128) andNot(v uint128) uint128 { return uint128{u.hi &^ v.hi, u.lo &^ v.lo} }
func (u uint128) next() uint128            { return u.add(from64(1)) }
func (u uint128) prev() uint128            { return u.sub(from64(1)) }

// floor and ceil return the ends of the aligned block of 2^order around u.
func (u uint128) floor(order uint) uint128 { return u.andNot(ones(order)) }
func (u uint128) ceil(order uint) uint128  { return u.or(ones(order)) }

func (u uint128) add(v uint128) uint128 {
	lo, carry := bits.Add64(u.lo, v.lo, 0)
	return uint128{u.hi + v.hi + carry, lo}
}

func (u uint128) sub(v uint128) uint128 {
	lo, borrow := bits.Sub64(u.lo, v.lo, 0)
	return uint128{u.hi - v.hi - borrow, lo}
}

func (u uint128) shl(n uint) uint128 {
	if n < 64 {
		return uint128{u.hi<<(n&63) | u.lo>>1>>(^n&63), u.lo << (n & 63)}
	}
	return uint128{u.lo << (n - 64), 0}
}

func (u uint128) shr(n uint) uint128 {
	if n < 64 {
		return uint128{u.hi >> (n & 63), u.lo>>(n&63) | u.hi<<1<<(^n&63)}
	}
	return uint128{0, u.hi >> (n - 64)}
}

func (u uint128) less(v uint128) bool {
	_, borrow := bits.Sub64(u.lo, v.lo, 0)
	_, borrow = bits.Sub64(u.hi, v.hi, borrow)
	return borrow != 0
}

func (u uint128) bitLen() uint {
	if u.hi != 0 {
		return 64 + uint(bits.Len64(u.hi))
	}
	return uint(bits.Len64(u.lo))
}

func (u uint128) big() *big.Int {
	n := new(big.Int).SetUint64(u.hi)
	return n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(u.lo))
}

// plusOne returns u+1 exactly, even where that is 2^128.
func (u uint128) plusOne() *big.Int {
	n := u.big()
	return n.Add(n, big.NewInt(1))
}
