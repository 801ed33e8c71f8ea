package baremetalctrl

import (
	"context"
	"time"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/controllers"
)

// maxLag is how long an older version of a server is put down to the cache.
// After a restore of etcd, versions start lower and would never catch up.
const maxLag = time.Minute

// overdue reports whether the cache has had time enough to show what the ledger knows.
func (s *server) overdue() bool { return time.Since(s.seen) > maxLag }

// observeCached takes note of a server that a watch shows.
func (b *Broker) observeCached(def *v1alpha1.Baremetaldef) {
	if b.ledger.observe(def) {
		return
	}
	if known, _, _ := b.ledger.lookup(def.Name); known.overdue() {
		b.ledger.wakeServer(def.Name)
	}
}

// behind waits for a cache that has an older version of a server than the
// ledger. Only the API server can tell a slow cache from a restore, and acting
// on an old release would reset the machine under its next tenant.
func (b *Broker) behind(ctx context.Context, name string) controllers.Outcome {
	known, _, _ := b.ledger.lookup(name)
	if !known.overdue() {
		return controllers.Pending().After(catchUp)
	}
	var def v1alpha1.Baremetaldef
	if b.live.Get(ctx, b.key(name), &def) == nil && def.ResourceVersion != known.version {
		b.ledger.correct(&def, known.version)
	}
	return controllers.Pending().After(resync)
}
