package clusterapictrl

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/ipam"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/ipam/clusterapi"
	"github.com/netclaim/netclaim/netbox"
)

// twinCheck is how often to look for the late result of an unanswered request.
const twinCheck = 2 * time.Second

// allocateInNetBox serves a claim from a NetBox pool.
func (p *provider) allocateInNetBox(ctx context.Context, claim *ipamv1.IPAddressClaim, pool *pool) controllers.Outcome {
	name, c := client.ObjectKeyFromObject(claim), pool.link.current()
	switch {
	case !c.ready(pool):
		return awaitCheck(c, pool)
	case !controllerutil.ContainsFinalizer(claim, v1alpha1.ClaimFinalizer):
		return controllers.Pending().After(lag)
	}
	lease, err := c.source.Claim(ctx, pool.Pool, c.inventory, name)
	if err != nil {
		return p.refusal(pool, err)
	}
	return settle(c, pool, lease, p.create(ctx, claim, pool, lease))
}

// awaitCheck is the outcome for a claim until the pool's check wakes it.
func awaitCheck(c check, pool *pool) controllers.Outcome {
	if c.pool != pool.Pool {
		return controllers.Pending()
	}
	return controllers.Waiting(poolNotReady, fmt.Sprintf("%s is not ready: %v", pool.Key, c.err)).After(0)
}

// reclaimInNetBox makes sure that a cooling IPAddress still has its address,
// before a claim takes it back. A release may have got as far as NetBox, and
// another claim may have the address by now.
func (p *provider) reclaimInNetBox(ctx context.Context, pool *pool, address *ipamv1.IPAddress) (_ controllers.Outcome, ours bool) {
	c := pool.link.current()
	if !c.ready(pool) {
		return awaitCheck(c, pool), false
	}
	if _, err := c.source.Keep(ctx, pool.Pool, c.inventory, leaseOf(client.ObjectKeyFromObject(address), address)); err != nil {
		return p.refusal(pool, err), false
	}
	return controllers.Outcome{}, true
}

// keepInNetBox compares a claim's IPAddress with NetBox, once in each process
// and whenever the pool's check misses it. An outage takes nothing from a claim.
func (p *provider) keepInNetBox(ctx context.Context, claim *ipamv1.IPAddressClaim, pool *pool, address *ipamv1.IPAddress) controllers.Outcome {
	name, c := client.ObjectKeyFromObject(claim), pool.link.current()
	lease := leaseOf(name, address)
	if addr, _ := pool.link.confirmed.Load(name); addr == lease.Addr {
		return served(claim, address)
	}
	unconfirmed := func() controllers.Outcome {
		if ready := meta.FindStatusCondition(claim.Status.Conditions, conditions.Ready); ready != nil && ready.Reason == allocationFailed {
			return controllers.Pending()
		}
		return served(claim, address)
	}
	switch {
	case c.pool != pool.Pool:
		return controllers.Pending()
	case c.err != nil:
		return unconfirmed()
	}
	switch _, err := c.source.Keep(ctx, pool.Pool, c.inventory, lease); {
	case errors.Is(err, ipam.ErrOutsidePool):
		return controllers.Invalid(allocationFailed, fmt.Errorf("%w; delete the claim", err))
	case errors.Is(err, netbox.ErrForeign):
		return p.refusal(pool, err)
	case err != nil:
		p.recount(pool.Key)
		return unconfirmed().After(controllers.PollInterval)
	}
	return settle(c, pool, lease, served(claim, address))
}

// settle notes that NetBox has a lease, unless a twin may yet appear.
func settle(c check, pool *pool, lease clusterapi.Lease, outcome controllers.Outcome) controllers.Outcome {
	if c.source.Unsettled(lease.Name) {
		return outcome.After(twinCheck)
	}
	pool.link.confirmed.Store(lease.Name, lease.Addr)
	return outcome
}

func (p *provider) refusal(pool *pool, err error) controllers.Outcome {
	switch {
	case errors.Is(err, netbox.ErrExhausted):
		return controllers.Waiting(poolExhausted, fmt.Sprintf("%s has no free address: %v", pool.Key, err))
	case errors.Is(err, netbox.ErrForeign) || errors.Is(err, netbox.ErrAmbiguous):
		return controllers.Waiting(allocationFailed, err.Error())
	}
	if errors.Is(err, clusterapi.ErrOutOfStep) {
		p.clearTheWay(pool)
	}
	p.recount(pool.Key) // the cause may be the pool's, or its Secret may have changed
	return controllers.Failed(allocationFailed, err)
}

func (p *provider) releaseInNetBox(ctx context.Context, pool *pool, lease clusterapi.Lease) error {
	pool.link.confirmed.Delete(lease.Name)
	source, err := pool.link.source.Load(), error(nil)
	if source == nil {
		source, err = p.connect(ctx, pool)
	}
	if err == nil {
		err = source.Release(ctx, pool.Pool, lease)
	}
	if err != nil {
		p.recount(pool.Key)
	}
	return err
}

// unfix deletes what a pool's last edit left in NetBox. If that is nothing, it
// needs no connection.
func (p *provider) unfix(ctx context.Context, pool *pool, recorded []v1alpha1.FixedAddress) error {
	if len(pool.Unfixed(recorded)) == 0 {
		return nil
	}
	source, err := p.connect(ctx, pool)
	if err == nil {
		_, err = source.Unfix(ctx, pool.Pool, recorded)
	}
	return err
}
