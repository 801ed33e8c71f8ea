// Package controllers holds one reconcile loop for any custom resource. A kind
// supplies Sync and Finalize and returns an [Outcome]; the [Loop] does the
// fetching, finalizer, status, events and requeueing.
//
// The packages below this one are the reference controllers, built on it.
package controllers

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/internal/metrics"
)

// A Loop reconciles resources of type T, a pointer to a struct with a status
// subresource. Only Sync is required; see [Loop.Builder] to run it.
//
// A settled resource costs no write and no event. The manager's metrics show how
// long resources take to be Ready, and which are not.
type Loop[T client.Object] struct {
	// Sync serves the resource. It may change the status in memory, and the
	// loop stores the difference. It must be safe to repeat after a crash at
	// any point.
	Sync func(context.Context, T) Outcome

	// Finalizer is stored on the resource before Sync first runs. When the
	// resource is deleted, Finalize runs until it is [Done]. If a deletion overtakes
	// the finalizer, it gets the last copy of a resource that no longer exists.
	Finalizer string
	Finalize  func(context.Context, T) Outcome
	// NeedsFinalizer is asked before each Sync, and the finalizer is added or
	// removed to match. If nil, it is always needed. It may set annotations
	// that Finalize will need, which are stored in the same write.
	NeedsFinalizer func(context.Context, T) bool

	// Skip leaves a resource wholly alone, also when it is deleted: one that
	// is paused, or someone else's.
	Skip func(context.Context, T) (bool, error)
	// Gone is told of a resource that no longer exists.
	Gone func(types.NamespacedName)
	// Conditions finds the conditions of a T that is no
	// [conditions.ObjectWithConditions].
	Conditions func(T) *[]metav1.Condition
	// Quiet picks the changes of a condition that get no event.
	Quiet func(T, metav1.Condition) bool
	// NextCheck says when to Sync a resource again that is Done. If nil, or
	// if it returns the zero time, only a watch does that.
	NextCheck func(now time.Time) time.Time

	// Client and Recorder come from the manager if they are nil.
	Client   client.Client
	Recorder *conditions.EventStatusRecorder

	lag     lag
	backlog metrics.Backlog
	// live reads past the cache.
	live client.Reader
	// vanished has each T that is gone and yet to be finalized, by name.
	vanished sync.Map
}

// Reconcile implements [reconcile.Reconciler].
func (l *Loop[T]) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	obj := New[T]()
	err := l.Client.Get(ctx, req.NamespacedName, obj)
	switch {
	case apierrors.IsNotFound(err):
		return l.gone(ctx, req.NamespacedName)
	case err != nil:
		return reconcile.Result{}, err
	}
	l.succeed(req.NamespacedName, obj)
	if wait := l.lag.behind(obj); wait > 0 {
		return reconcile.Result{RequeueAfter: wait}, nil
	}

	outcome, err := l.serve(ctx, obj)
	if apierrors.IsConflict(err) {
		return reconcile.Result{RequeueAfter: l.lag.conflict(req.NamespacedName)}, nil
	}
	l.lag.resolved(req.NamespacedName)
	switch {
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		return reconcile.Result{}, nil
	case err != nil:
		return reconcile.Result{}, err
	case outcome.state == done && outcome.after == 0 && l.NextCheck != nil:
		if next := l.NextCheck(time.Now()); !next.IsZero() {
			outcome.after = max(time.Until(next), catchUp)
		}
	}
	return reconcile.Result{RequeueAfter: outcome.after}, nil
}

func (l *Loop[T]) gone(ctx context.Context, key types.NamespacedName) (reconcile.Result, error) {
	l.lag.forget(key)
	l.backlog.Forget(key)
	switch again, err := l.finalizeVanished(ctx, key); {
	case err != nil:
		return reconcile.Result{}, err
	case again > 0:
		return reconcile.Result{RequeueAfter: again}, nil
	case l.Gone != nil:
		l.Gone(key)
	}
	return reconcile.Result{}, nil
}

func (l *Loop[T]) serve(ctx context.Context, obj T) (Outcome, error) {
	switch skip, err := l.skips(ctx, obj); {
	case err != nil:
		return Pending(), err
	case skip:
		l.backlog.Forget(client.ObjectKeyFromObject(obj))
		return Pending(), nil
	}
	l.track(obj)
	deleting, step := obj.GetDeletionTimestamp() != nil, l.Sync
	switch {
	case deleting:
		step = l.Finalize
	case l.Finalizer != "":
		if err := l.setFinalizer(ctx, obj); err != nil {
			return Pending(), client.IgnoreNotFound(err)
		}
	}

	before := Copy(obj)
	outcome := step(ctx, obj)
	switch {
	case deleting && outcome.state == done:
		return Pending(), client.IgnoreNotFound(l.setFinalizer(ctx, obj))
	case apierrors.IsConflict(outcome.err) || errors.Is(outcome.err, context.Canceled):
		return outcome, outcome.err
	}
	if err := l.report(ctx, before, obj, outcome); err != nil {
		return Pending(), client.IgnoreNotFound(err)
	}
	l.track(obj)
	return outcome, outcome.err
}

// skips is also true of a deleted resource that the loop does not hold.
func (l *Loop[T]) skips(ctx context.Context, obj T) (bool, error) {
	if l.Skip != nil {
		if skip, err := l.Skip(ctx, obj); skip || err != nil {
			return skip, err
		}
	}
	return obj.GetDeletionTimestamp() != nil && !controllerutil.ContainsFinalizer(obj, l.Finalizer), nil
}

// setFinalizer adds or removes the finalizer; from a deleted resource, it removes it.
func (l *Loop[T]) setFinalizer(ctx context.Context, obj T) error {
	changed, err := Patch(ctx, l.Client, obj, func() {
		if obj.GetDeletionTimestamp() == nil && (l.NeedsFinalizer == nil || l.NeedsFinalizer(ctx, obj)) {
			controllerutil.AddFinalizer(obj, l.Finalizer)
		} else {
			controllerutil.RemoveFinalizer(obj, l.Finalizer)
		}
	})
	if err != nil {
		return fmt.Errorf("setting finalizer %s: %w", l.Finalizer, err)
	}
	if changed {
		l.lag.wrote(obj)
	}
	return nil
}

// report stores the status, and only then emits events, so that a failed write
// announces nothing.
func (l *Loop[T]) report(ctx context.Context, before, obj T, outcome Outcome) error {
	ready, known := outcome.Ready()
	changed := known && conditions.Set(l.view(obj), ready)
	news := conditions.News(*l.view(before).Conditions(), *l.view(obj).Conditions())
	stored, err := l.Recorder.Store(ctx, before, obj)
	if !stored {
		return err
	}
	l.lag.wrote(obj)
	for _, c := range news {
		if l.Quiet == nil || !l.Quiet(obj, c) {
			l.Recorder.Announce(ctx, obj, c, "")
		}
	}
	if changed {
		for _, w := range outcome.warnings {
			l.Recorder.Recorder().Event(obj, corev1.EventTypeWarning, w.reason, w.message)
		}
	}
	return nil
}

// view returns nil if the loop cannot find the conditions of a T.
func (l *Loop[T]) view(obj T) conditions.ObjectWithConditions {
	if l.Conditions != nil {
		return withConditions{obj, l.Conditions(obj)}
	}
	view, _ := client.Object(obj).(conditions.ObjectWithConditions)
	return view
}

type withConditions struct {
	client.Object
	list *[]metav1.Condition
}

func (w withConditions) Conditions() *[]metav1.Condition { return w.list }
