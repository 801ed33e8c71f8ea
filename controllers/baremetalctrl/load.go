package baremetalctrl

import (
	"context"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
)

const (
	pageSize    = 250
	listTimeout = 2 * time.Minute
)

// load fills the ledger on its first call. The cache will not do: it may still
// lack the last leases that the leader before us wrote.
func (b *Broker) load(ctx context.Context) error {
	if b.loaded.Load() {
		return nil
	}
	b.loading.Lock()
	defer b.loading.Unlock()
	if b.loaded.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	var all []server
	for next, more := "", true; more; {
		var page v1alpha1.BaremetaldefList
		if err := b.live.List(ctx, &page, client.InNamespace(b.opts.Namespace), client.Limit(pageSize), client.Continue(next)); err != nil {
			return fmt.Errorf("loading the leases: %w", err)
		}
		for i := range page.Items {
			if def := &page.Items[i]; !abandoned(def) {
				all = append(all, digest(def))
			}
		}
		next, more = page.Continue, page.Continue != ""
	}
	for _, s := range all {
		if s.lease != nil {
			b.unknown.Store(s.name, true)
		}
	}
	b.ledger.load(all)
	b.loaded.Store(true)
	return nil
}

// ifLoaded passes on an event, unless a list that is newer is still to come.
func (b *Broker) ifLoaded(obj client.Object, f func(*v1alpha1.Baremetaldef)) {
	b.loading.Lock()
	defer b.loading.Unlock()
	if b.loaded.Load() && !b.foreign(obj) {
		f(obj.(*v1alpha1.Baremetaldef))
	}
}
