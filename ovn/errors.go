package ovn

import (
	"errors"

	"github.com/netclaim/netclaim/internal/errs"
	"github.com/netclaim/netclaim/ipam"
)

// The reasons why a resource is refused. Test for them with [errors.Is]; the
// message names the field and the value.
var (
	// ErrInvalid means that the resource cannot be built as written.
	ErrInvalid = errors.New("invalid resource")
	// ErrNotFound means that something the resource refers to does not exist.
	ErrNotFound = errors.New("something it refers to is missing")
	// ErrAllocated means that another resource has the prefix or address.
	ErrAllocated = ipam.ErrAllocated
	// ErrExhausted means that no prefix or address is free.
	ErrExhausted = ipam.ErrExhausted
	// ErrForeign means that someone else's row has a name that it needs.
	ErrForeign = errors.New("someone else's row is in the way")
	// ErrInUse means that a deletion or change would break what depends on it.
	ErrInUse = errors.New("in use")
)

// The errors of a [Backend].
var (
	// ErrStale means that a guard failed, so nothing was written.
	ErrStale = errors.New("the database changed meanwhile")
	// ErrRefused means that the database rejected a whole transaction.
	ErrRefused = errors.New("the database refused the transaction")
	// ErrUnavailable means that the database did not answer. A transaction
	// may or may not have been committed.
	ErrUnavailable = errors.New("the northbound database is unavailable")
)

func invalid(format string, args ...any) error { return errs.New(ErrInvalid, format, args...) }
