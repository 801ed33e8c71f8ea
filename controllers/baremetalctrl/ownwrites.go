package baremetalctrl

import (
	"context"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/watch"
)

// ownWrites is a client that shows our writes to Baremetaldefs at once, to the
// ledger and to Get. A lease takes several, and in a burst the cache can be many
// seconds behind.
type ownWrites struct {
	client.Client
	broker *Broker
	// ahead has the replies that the cache has yet to show, by name.
	ahead sync.Map
}

func (c *ownWrites) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	err := c.Client.Get(ctx, key, obj, opts...)
	def, isServer := obj.(*v1alpha1.Baremetaldef)
	if !isServer || key != c.broker.key(key.Name) {
		return err
	}
	if stored, ok := c.ahead.Load(key.Name); ok {
		reply := stored.(*v1alpha1.Baremetaldef)
		if known, _, _ := c.broker.ledger.lookup(key.Name); err == nil && known.version == reply.ResourceVersion && watch.Newer(reply, def) {
			reply.DeepCopyInto(def)
		} else {
			c.ahead.CompareAndDelete(key.Name, stored)
		}
	}
	return err
}

// cached drops a reply that the cache has caught up with.
func (c *ownWrites) cached(def *v1alpha1.Baremetaldef) {
	if stored, ok := c.ahead.Load(def.Name); ok && !watch.Newer(stored.(*v1alpha1.Baremetaldef), def) {
		c.ahead.CompareAndDelete(def.Name, stored)
	}
}

func (c *ownWrites) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.PatchOption) error {
	return c.note(obj, c.Client.Patch(ctx, obj, patch, opts...))
}

func (c *ownWrites) Status() client.SubResourceWriter { return ownStatus{c.Client.Status(), c} }

type ownStatus struct {
	client.SubResourceWriter
	writes *ownWrites
}

func (s ownStatus) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.SubResourcePatchOption) error {
	return s.writes.note(obj, s.SubResourceWriter.Patch(ctx, obj, patch, opts...))
}

func (c *ownWrites) note(obj client.Object, err error) error {
	if def, ok := obj.(*v1alpha1.Baremetaldef); ok && err == nil && !c.broker.foreign(def) {
		reply := def.DeepCopy()
		reply.ManagedFields, reply.Spec.BMC.CABundle = nil, c.broker.share(def.Spec.BMC.CABundle)
		c.ahead.Store(def.Name, reply)
		c.broker.ledger.observe(reply)
	}
	return err
}
