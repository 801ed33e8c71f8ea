package egressctrl

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/egress"
)

const (
	// maxLag bounds the wait for a watch to show a write.
	maxLag = 10 * time.Second
	// While namespaces are being written, a node is written once in nodePace,
	// and looks every nodeTick whether they are done.
	nodePace, nodeTick = time.Second, 20 * time.Millisecond
)

var errUndone = errors.New("the server accepts the write but changes nothing; an admission webhook or policy may undo it")

func (r *EgressIPAMReconciler) reconcileNamespace(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if r.migrating.Load() {
		return reconcile.Result{}, nil
	}
	defer r.feed.dispatch()
	wait := r.namespaces.write(ctx, req)
	if wait == 0 {
		r.namespaces.attempts.Delete(req.Name)
	}
	if again := r.teller.tell(ctx, req.Name); again > 0 && (wait == 0 || again < wait) {
		wait = again
	}
	return reconcile.Result{RequeueAfter: wait}, nil
}

func (r *EgressIPAMReconciler) reconcileNode(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if r.migrating.Load() {
		return reconcile.Result{}, nil
	}
	recent := time.Since(r.nodes.last(req.Name).at) < nodePace
	if recent && r.namespaces.busy.Load() > 0 {
		return reconcile.Result{RequeueAfter: nodeTick}, nil
	}
	defer r.feed.dispatch()
	wait := r.nodes.write(ctx, req)
	if wait == 0 && !recent {
		r.nodes.attempts.Delete(req.Name)
	}
	return reconcile.Result{RequeueAfter: wait}, nil
}

// A writer makes the planner's writes for one kind of task.
type writer struct {
	r        *EgressIPAMReconciler
	kind     egress.TaskKind
	attempts sync.Map // by name
	backoff  workqueue.TypedRateLimiter[reconcile.Request]
	busy     atomic.Int64
}

// An attempt is a task's last write.
type attempt struct {
	at time.Time
	// old is the version that it was made for.
	old egress.Object
	// awaited says that a watch is about to show a newer one, and doubtful that
	// some write for this one got no clear answer.
	awaited, doubtful bool
	// retry ends the backoff, which holds however often the task comes due.
	retry time.Time
}

func newWriter(r *EgressIPAMReconciler, kind egress.TaskKind) *writer {
	return &writer{r: r, kind: kind, backoff: controllers.Workers(0).RateLimiter}
}

func (w *writer) last(name string) attempt {
	stored, _ := w.attempts.Load(name)
	last, _ := stored.(attempt)
	return last
}

// write makes a task's next write. It returns when to look again, or zero if
// there is nothing to write.
func (w *writer) write(ctx context.Context, req reconcile.Request) time.Duration {
	task, last := egress.Task{Kind: w.kind, Name: req.Name}, w.last(req.Name)
	if wait := time.Until(last.retry); wait > 0 {
		return wait
	}
	next := w.r.planner.Next(task)
	if next == nil {
		w.succeeded(task, req)
		w.attempts.Store(req.Name, attempt{at: last.at})
		return 0
	}
	if wait := maxLag - time.Since(last.at); last.awaited && next.Old == last.old && wait > 0 {
		return wait
	}

	w.busy.Add(1)
	changed, err := send(ctx, w.r.client, next)
	w.busy.Add(-1)
	this := attempt{at: time.Now(), old: next.Old, doubtful: last.doubtful && next.Old == last.old}
	defer func() { w.attempts.Store(req.Name, this) }()
	if err == nil && !changed {
		err = errUndone
	}
	switch {
	case err == nil || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err):
		if this.awaited = true; err == nil {
			log.FromContext(ctx).V(1).Info(next.String())
			w.succeeded(task, req)
		}
		return maxLag
	case ctx.Err() != nil:
		return maxLag
	case !refused(err):
		this.doubtful = true
	case !this.doubtful:
		w.r.planner.Unapplied(next)
	}
	log.FromContext(ctx).Error(err, "Write failed")
	w.r.planner.Report(task, err)
	wait := w.backoff.When(req)
	this.retry = this.at.Add(wait)
	return wait
}

func (w *writer) succeeded(task egress.Task, req reconcile.Request) {
	w.r.planner.Report(task, nil)
	w.backoff.Forget(req)
}

func send(ctx context.Context, c client.Client, w *egress.Write) (changed bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	switch {
	case w.Old == nil:
		return true, c.Create(ctx, w.New)
	case w.New == nil:
		return true, c.Delete(ctx, w.Old, client.Preconditions{UID: new(w.Old.GetUID()), ResourceVersion: new(w.Old.GetResourceVersion())})
	}
	// Only the version of the reply matters, so the server need send no more.
	reply := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: w.Old.GetName()}}
	kind, err := c.GroupVersionKindFor(w.Old)
	if err != nil {
		return false, err
	}
	reply.SetGroupVersionKind(kind)
	err = c.Patch(ctx, reply, client.RawPatch(types.MergePatchType, w.Patch()))
	return reply.ResourceVersion != w.Old.GetResourceVersion(), err
}

// refused reports whether the server has said that it did nothing.
func refused(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return errors.Is(err, errUndone) || ok && status.Status().Code < http.StatusInternalServerError
}
