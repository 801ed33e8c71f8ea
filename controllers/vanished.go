package controllers

import (
	"cmp"
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// vanishedFor is how long a resource that is gone is finalized at most. Nobody
// could take a finalizer off it to end that.
const vanishedFor = time.Hour

// noteVanished keeps a resource that went although it had the finalizer. The API
// server looks for finalizers once, when a deletion arrives, so it misses one
// that is added before the deletion is stored. Sync may have run by then.
//
// Whoever removes the finalizer by hand leaves another last state: one without
// it, or one that is being deleted.
func (l *Loop[T]) noteVanished(e event.DeleteEvent) bool {
	if !e.DeleteStateUnknown && e.Object.GetDeletionTimestamp() == nil && controllerutil.ContainsFinalizer(e.Object, l.Finalizer) {
		obj := Copy(e.Object.(T))
		obj.SetDeletionTimestamp(new(metav1.Now()))
		l.vanished.Store(types.NamespacedName{Namespace: obj.GetNamespace(), Name: obj.GetName()}, obj)
	}
	return true
}

// succeed lets a resource take over what a vanished one of its name has left.
func (l *Loop[T]) succeed(key types.NamespacedName, obj T) {
	if stored, ok := l.vanished.Load(key); ok && stored.(T).GetUID() != obj.GetUID() {
		l.vanished.CompareAndDelete(key, stored)
	}
}

// finalizeVanished returns when to try again, and 0 if nothing is left to do.
func (l *Loop[T]) finalizeVanished(ctx context.Context, key types.NamespacedName) (time.Duration, error) {
	stored, ok := l.vanished.Load(key)
	if !ok {
		return 0, nil
	}
	outcome, err := l.finalizeIfGone(ctx, key, Copy(stored.(T)))
	switch {
	case err == nil && outcome.state == done:
	case time.Since(stored.(T).GetDeletionTimestamp().Time) > vanishedFor:
		log.FromContext(ctx).Error(err, "Giving up on finalizing a resource that is gone", "reason", outcome.reason, "message", outcome.message)
	default:
		return cmp.Or(outcome.after, PollInterval), err
	}
	l.vanished.CompareAndDelete(key, stored)
	return 0, nil
}

// finalizeIfGone asks the API server, since a resource also leaves a cache whose
// selector it no longer matches, and a successor may not have reached it yet.
func (l *Loop[T]) finalizeIfGone(ctx context.Context, key types.NamespacedName, obj T) (Outcome, error) {
	if err := l.live.Get(ctx, key, New[T]()); !apierrors.IsNotFound(err) {
		return Done("", ""), err
	}
	if skip, err := l.skips(ctx, obj); skip || err != nil {
		return Done("", ""), err
	}
	outcome := l.Finalize(ctx, obj)
	return outcome, outcome.err
}
