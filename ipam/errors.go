package ipam

import "errors"

// The reasons why an allocator refuses a well-formed request. They come wrapped
// in a message that names the value, so test for them with [errors.Is].
var (
	// ErrExhausted means that nothing of the size asked for is free.
	ErrExhausted = errors.New("pool exhausted")
	// ErrAllocated means that the value, or a part of it, is in use.
	ErrAllocated = errors.New("already allocated")
	// ErrNotAllocated means that the value to release is not in use.
	ErrNotAllocated = errors.New("not allocated")
	// ErrOutsidePool means that the value, or a part of it, is not the pool's
	// to give: it is excluded, of the other family or just elsewhere.
	ErrOutsidePool = errors.New("outside the pool")
	// ErrUnknownPool means that a [Ledger] has no pool of the given name.
	ErrUnknownPool = errors.New("unknown pool")
)
