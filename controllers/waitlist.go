package controllers

import (
	"container/list"
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// fanOut is how many resources each one that leaves a line wakes. Lines then
// empty in few rounds, yet one freed value wakes only a few.
const fanOut = 4

// A Waitlist lines up the resources that wait for the same thing, named by a
// K. Only the first in each line polls; when it is served, the next ones try.
//
// The zero value is ready, and safe for concurrent use. Pass it to the
// builder's WatchesRawSource, and its Leave to [Loop.Gone].
type Waitlist[K comparable] struct {
	mu      sync.Mutex
	queue   workqueue.TypedRateLimitingInterface[reconcile.Request]
	lines   map[K]*list.List
	waiters map[types.NamespacedName]*waiter[K]
	// wakes counts the calls of Wake, to notice one during an attempt.
	wakes int
}

type waiter[K comparable] struct {
	name  types.NamespacedName
	cause K
	place *list.Element
	awake bool
}

// Start implements controller-runtime's source.Source.
func (w *Waitlist[K]) Start(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queue = queue
	return nil
}

// Try runs an attempt to serve a resource. If the outcome is [Waiting], the
// resource joins, or keeps its place in, the line for the cause; otherwise it
// leaves. Return the outcome that Try returns.
func (w *Waitlist[K]) Try(name types.NamespacedName, attempt func() (cause K, outcome Outcome)) Outcome {
	w.mu.Lock()
	wakes := w.wakes
	w.mu.Unlock()
	cause, outcome := attempt()
	w.mu.Lock()
	defer w.mu.Unlock()

	me := w.waiters[name]
	if me != nil && (outcome.state != waiting || me.cause != cause) {
		w.leave(me)
		me = nil
	}
	if outcome.state != waiting {
		return outcome
	}
	if me == nil {
		me = w.join(name, cause)
	}
	me.awake = false
	switch {
	case me.place != w.lines[cause].Front():
		return outcome.After(0)
	case wakes != w.wakes:
		return outcome.After(catchUp) // what it waits for may have come meanwhile
	}
	return outcome
}

// Leave takes a resource out of its line, if it is in one.
func (w *Waitlist[K]) Leave(name types.NamespacedName) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if me := w.waiters[name]; me != nil {
		w.leave(me)
	}
}

// Wake has the first resource in each matching line tried at once.
func (w *Waitlist[K]) Wake(matches func(cause K) bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.wakes++
	for cause, line := range w.lines {
		if matches(cause) {
			w.wake(line.Front().Value.(*waiter[K]))
		}
	}
}

func (w *Waitlist[K]) join(name types.NamespacedName, cause K) *waiter[K] {
	if w.lines == nil {
		w.lines, w.waiters = map[K]*list.List{}, map[types.NamespacedName]*waiter[K]{}
	}
	if w.lines[cause] == nil {
		w.lines[cause] = list.New()
	}
	me := &waiter[K]{name: name, cause: cause}
	me.place, w.waiters[name] = w.lines[cause].PushBack(me), me
	return me
}

func (w *Waitlist[K]) leave(me *waiter[K]) {
	line := w.lines[me.cause]
	line.Remove(me.place)
	delete(w.waiters, me.name)
	if line.Len() == 0 {
		delete(w.lines, me.cause)
	}
	for e, woken := line.Front(), 0; e != nil && woken < fanOut; e = e.Next() {
		if next := e.Value.(*waiter[K]); !next.awake {
			w.wake(next)
			woken++
		}
	}
}

func (w *Waitlist[K]) wake(who *waiter[K]) {
	if who.awake = true; w.queue != nil {
		w.queue.Add(reconcile.Request{NamespacedName: who.name})
	}
}
