package controllers

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/conditions"
)

// PollInterval is how often a waiting resource is tried again.
const PollInterval = 10 * time.Second

type state int

const (
	pending state = iota
	done
	waiting
	invalid
	failed
)

// An Outcome is what became of one Sync or Finalize. Its reason, a CamelCase
// word, and its message go into the Ready condition. The zero Outcome is
// [Pending].
type Outcome struct {
	state           state
	reason, message string
	err             error
	after           time.Duration
	warnings        []warning
}

type warning struct{ reason, message string }

// Done means that the resource is served or, from Finalize, may go.
func Done(reason, message string) Outcome {
	return Outcome{state: done, reason: reason, message: message}
}

// Waiting means that something outside the resource is missing. It is tried
// again within [PollInterval], at the same moment as all others that wait, so
// that they can share requests.
func Waiting(reason, message string) Outcome {
	next := time.Now().Truncate(PollInterval).Add(PollInterval)
	return Outcome{state: waiting, reason: reason, message: message, after: max(time.Until(next), 1)}
}

// Invalid means that the resource cannot be served as written. It is not tried
// again until it changes.
func Invalid(reason string, err error) Outcome {
	return Outcome{state: invalid, reason: reason, message: fmt.Sprint(err)}
}

// Failed means that trying again may help, which the loop does with backoff.
// A conflict in the Kubernetes API is retried without being reported.
func Failed(reason string, err error) Outcome {
	return Outcome{state: failed, reason: reason, message: fmt.Sprint(err), err: err}
}

// Pending means that work is under way and a watch will bring the resource
// back. The Ready condition stays as it is, which saves a write and an event.
func Pending() Outcome { return Outcome{} }

// After has the resource tried again after d, or with 0 only when a watch
// fires. It has no effect on [Failed].
func (o Outcome) After(d time.Duration) Outcome {
	o.after = d
	return o
}

// Delay returns after how long the resource is tried again, and 0 if only a
// watch does that. It lets one outcome take over the timing of another.
func (o Outcome) Delay() time.Duration { return o.after }

// Warn adds a Warning event, which is emitted only if the outcome changes the
// Ready condition or the generation that it has observed.
func (o Outcome) Warn(reason, message string) Outcome {
	o.warnings = append(slices.Clip(o.warnings), warning{reason, message})
	return o
}

// Ready returns the Ready condition for the outcome, and false for [Pending].
func (o Outcome) Ready() (metav1.Condition, bool) {
	if o.state == done {
		return conditions.True(conditions.Ready, o.reason, o.message), true
	}
	return conditions.False(conditions.Ready, o.reason, o.message), o.state != pending
}
