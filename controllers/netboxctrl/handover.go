package netboxctrl

import (
	"sync"
	"time"

	"github.com/netclaim/netclaim/netbox"
)

// handoverLifetime is how long NetBox's word on a new object counts as fresh.
const handoverLifetime = 30 * time.Second

// A handover passes what NetBox just gave a claim on to the claim's new child,
// which saves asking again. It also tells of a child that the cache lacks yet.
type handover struct{ byOwner sync.Map }

type handed struct {
	netbox.Object
	at time.Time
}

func (h *handover) put(owner netbox.Owner, obj netbox.Object) {
	h.byOwner.Store(owner, handed{obj, time.Now()})
}

// has reports whether a child was just created and is still on its way.
func (h *handover) has(owner netbox.Owner) bool {
	entry, ok := h.byOwner.Load(owner)
	return ok && entry.(handed).fresh()
}

func (h *handover) take(owner netbox.Owner) (netbox.Object, bool) {
	entry, ok := h.byOwner.LoadAndDelete(owner)
	if !ok {
		return netbox.Object{}, false
	}
	return entry.(handed).Object, entry.(handed).fresh()
}

func (h handed) fresh() bool { return time.Since(h.at) < handoverLifetime }
