package netbox

import (
	"errors"
	"fmt"

	"github.com/netclaim/netclaim/internal/errs"
	"github.com/netclaim/netclaim/ipam"
)

// The causes of an [Error], for [errors.Is]. Only ErrInvalid needs a different
// call; after any other, the same call succeeds once the cause is gone.
var (
	// ErrInvalid means that the claim or record can never be served as written.
	ErrInvalid = errors.New("invalid request")
	// ErrNotFound means that NetBox lacks the parent, tenant, site, VRF or
	// custom field.
	ErrNotFound = errors.New("not found in NetBox")
	// ErrExhausted means that the parent has no room.
	ErrExhausted = ipam.ErrExhausted
	// ErrForeign means that the value belongs to someone else.
	ErrForeign = errors.New("value is held by another")
	// ErrAmbiguous means that NetBox has several candidates, or one that
	// contradicts the claim, and a person must decide.
	ErrAmbiguous = errors.New("ambiguous state in NetBox")
	// ErrRefused means that NetBox's validation refused a request.
	ErrRefused = errors.New("refused by NetBox")
	// ErrUnauthorized means that the token is wrong or lacks a permission.
	ErrUnauthorized = errors.New("not authorized by NetBox")
	// ErrSetup means that the server is not a usable NetBox: a wrong address,
	// an old version or no hash field.
	ErrSetup = errors.New("NetBox is not set up")
	// ErrUnavailable means that there was no usable reply. A write may have
	// been applied all the same.
	ErrUnavailable = errors.New("NetBox is unavailable")
	// ErrDryRun means that a write was only reported; see [Options.DryRun].
	ErrDryRun = errors.New("dry run")
)

// An Error says what went wrong in words fit for a status message. It never
// holds the token.
type Error struct {
	// Cause is one of this package's Err values.
	Cause   error
	Message string
	// Items is set by a [Backend] when NetBox named the bad items of a bulk
	// write: one entry per item, nil for the good ones.
	Items []error

	// unclaimed says, of an ErrForeign, that the holder did not come from a claim.
	unclaimed bool
}

// Error returns the message.
func (e *Error) Error() string { return e.Message }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }

func errorf(cause error, format string, args ...any) error {
	return &Error{Cause: cause, Message: fmt.Sprintf(format, args...)}
}

// MayClear reports whether err only asks the caller to wait: for space, or
// for a person to add or tidy something in NetBox.
func MayClear(err error) bool {
	return errs.IsAny(err, ErrNotFound, ErrExhausted, ErrForeign, ErrAmbiguous)
}
