package baremetalctrl

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/internal/watch"
)

// The indexes have our group in their names, to be apart from an embedder's.
const (
	bySecret = "baremetal.netclaim.io/credentialsName"
	byUser   = "baremetal.netclaim.io/user"
)

// A waker is a source through which the ledger reaches a controller.
type waker struct {
	mu    sync.Mutex
	queue watch.Queue
	early map[types.NamespacedName]struct{}
}

// Start implements controller-runtime's source.Source.
func (w *waker) Start(_ context.Context, q watch.Queue) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for key := range w.early {
		q.Add(reconcile.Request{NamespacedName: key})
	}
	w.queue, w.early = q, nil
	return nil
}

func (w *waker) wake(key types.NamespacedName) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.queue != nil:
		w.queue.Add(reconcile.Request{NamespacedName: key})
	case w.early == nil:
		w.early = map[types.NamespacedName]struct{}{key: {}}
	default:
		w.early[key] = struct{}{}
	}
}
