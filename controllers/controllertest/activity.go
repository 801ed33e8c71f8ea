package controllertest

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
)

const (
	// maxErrors is how many different errors are kept for a failed test's log.
	maxErrors = 10
	// settling covers the gap between one reconcile and the next that is queued.
	settling = 50 * time.Millisecond
)

// activity is what one manager's controllers have done. It is read from
// controller-runtime's log, the only place that tells of it per manager.
type activity struct {
	mu sync.Mutex
	// starting counts the controllers without workers yet, running the reconciles.
	starting, running int
	last              time.Time
	reconciled        map[string]bool
	failures          []string
}

func (a *activity) note(resource, message string, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil && len(a.failures) < maxErrors && !slices.Contains(a.failures, err.Error()) {
		a.failures = append(a.failures, err.Error())
	}
	switch {
	case message == "Starting Controller":
		a.starting++
	case message == "Starting workers":
		a.starting--
	case message == "Reconciling":
		a.running++
	case message == "Reconcile successful" || message == "Reconciler error" || strings.HasPrefix(message, "Reconcile done"):
		if a.reconciled == nil {
			a.reconciled = map[string]bool{}
		}
		a.running--
		a.reconciled[resource] = true
	default:
		return
	}
	a.last = time.Now()
}

// idle reports whether the controllers have started and have nothing to do.
func (a *activity) idle() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return !a.last.IsZero() && a.starting == 0 && a.running == 0 && time.Since(a.last) > settling
}

func (a *activity) resources() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.reconciled)
}

func (a *activity) errors() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.failures)
}

// reconcileLog is the [logr.LogSink] that feeds an activity.
type reconcileLog struct {
	activity *activity
	resource string
}

func (reconcileLog) Init(logr.RuntimeInfo)          {}
func (reconcileLog) Enabled(int) bool               { return true }
func (l reconcileLog) WithName(string) logr.LogSink { return l }

func (l reconcileLog) WithValues(pairs ...any) logr.LogSink {
	for pair := range slices.Chunk(pairs, 2) {
		if key := pair[0]; key == "controller" || key == "namespace" || key == "name" {
			l.resource += fmt.Sprint(pair)
		}
	}
	return l
}

func (l reconcileLog) Error(err error, message string, _ ...any) {
	l.activity.note(l.resource, message, err)
}
func (l reconcileLog) Info(_ int, message string, _ ...any) {
	l.activity.note(l.resource, message, nil)
}
