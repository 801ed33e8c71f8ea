// Package errs makes errors that have a cause for programs and a message for people.
package errs

import (
	"errors"
	"fmt"
	"slices"
)

type caused struct {
	cause   error
	message string
}

func (e caused) Error() string { return e.message }
func (e caused) Unwrap() error { return e.cause }

// New returns an error that wraps cause, without repeating it in its message.
func New(cause error, format string, args ...any) error {
	return caused{cause, fmt.Sprintf(format, args...)}
}

// IsAny reports whether err has one of the causes.
func IsAny(err error, causes ...error) bool {
	return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
}
