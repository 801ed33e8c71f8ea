package clusterapictrl

import (
	"context"
	"errors"

	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/ipam/clusterapi"
	"github.com/netclaim/netclaim/netbox"
)

// clearTheWay asks for the addresses that NetBox has lost to be put back, also
// those of paused claims. Until then NetBox offers them to every new claim.
func (p *provider) clearTheWay(pool *pool) {
	for _, name := range pool.link.current().inventory.Missing {
		pool.link.inTheWay.Store(name, true)
		p.claimQueue.Wake(name, 0)
	}
}

// putBack does what clearTheWay asked. It runs in the name's place in the queue
// and reads past the cache, so that it never undoes a release.
func (p *provider) putBack(ctx context.Context, name clusterapi.Name) error {
	address, err := get[*ipamv1.IPAddress](ctx, p.cache, name, client.UnsafeDisableDeepCopy)
	if address == nil {
		return err
	}
	pool, err := p.pool(ctx, poolOf(address))
	if pool == nil || pool.NetBox == nil {
		return err
	}
	c := pool.link.current()
	if _, asked := pool.link.inTheWay.LoadAndDelete(name); !asked || !c.ready(pool) {
		return nil // a claim that is still held up asks again
	}
	claim, err := get[*ipamv1.IPAddressClaim](ctx, p.live, name)
	if claim == nil || claim.DeletionTimestamp != nil && !controllerutil.ContainsFinalizer(claim, v1alpha1.ClaimFinalizer) {
		return err
	}
	if address, err = get[*ipamv1.IPAddress](ctx, p.live, name); address == nil || poolOf(address) != pool.Key {
		return err
	}
	if _, err := c.source.Keep(ctx, pool.Pool, c.inventory, leaseOf(name, address)); !errors.Is(err, netbox.ErrForeign) {
		return err
	}
	return nil // then NetBox does not offer it
}
