package egressctrl

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/metrics"
)

// reminder keeps a lasting problem's event from expiring, which takes an hour.
const reminder = 30 * time.Minute

// A teller tells namespaces their problems, as events: they have no status of ours.
type teller struct {
	r      *EgressIPAMReconciler
	events record.EventRecorder
	// By namespace: when a passing problem was first seen, and what was last told.
	seen, told sync.Map
	backlog    metrics.Backlog
}

type telling struct {
	message string
	at      time.Time
}

// tell returns when to look again, or zero if the namespace has no problem.
func (t *teller) tell(ctx context.Context, name string) time.Duration {
	key := client.ObjectKey{Name: name}
	problem, ok := t.r.planner.Problem(name)
	if problem.Passing {
		t.seen.LoadOrStore(name, time.Now())
	} else {
		t.seen.Delete(name)
	}
	if !ok {
		t.told.Delete(name)
		t.backlog.Forget(key)
		return 0
	}
	t.backlog.Wait(key, "", problem.Reason, time.Now())
	if wait := t.graceLeft(problem); wait > 0 {
		return wait
	}
	if last, ok := t.told.Load(name); ok && last.(telling).message == problem.Message {
		if wait := reminder - time.Since(last.(telling).at); wait > 0 {
			return wait
		}
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var ns corev1.Namespace
	if t.r.client.Get(ctx, key, &ns) != nil || problem.Reason == egress.ReasonPoolNotFound && t.poolExists(ctx, problem.Pool) {
		return maxLag // the planner is about to learn of it
	}
	// The event goes into the namespace, where its owners can read it.
	about := &corev1.ObjectReference{APIVersion: "v1", Kind: "Namespace", Namespace: name, Name: name, UID: ns.UID}
	t.events.Event(about, corev1.EventTypeWarning, problem.Reason, problem.Message)
	log.FromContext(ctx).Info(problem.Message, "reason", problem.Reason)
	t.told.Store(name, telling{problem.Message, time.Now()})
	t.r.feed.add(egress.Task{Kind: egress.PoolTask, Name: problem.Pool})
	return reminder
}

// poolExists asks the server only if the cache has not seen the pool.
func (t *teller) poolExists(ctx context.Context, name string) bool {
	key, pool := client.ObjectKey{Name: name}, &v1alpha1.EgressIPAM{}
	return t.r.client.Get(ctx, key, pool) == nil || t.r.live.Get(ctx, key, pool) == nil
}

// graceLeft is how long a problem is still no news.
func (t *teller) graceLeft(problem egress.Problem) time.Duration {
	switch seen, ok := t.seen.Load(problem.Namespace); {
	case !problem.Passing:
		return 0
	case !problem.Since.IsZero():
		return t.r.opts.Grace - time.Since(problem.Since)
	case ok:
		return t.r.opts.Grace - time.Since(seen.(time.Time))
	}
	return t.r.opts.Grace
}
