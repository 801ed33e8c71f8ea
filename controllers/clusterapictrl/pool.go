package clusterapictrl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/internal/watch"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/ipam/clusterapi"
)

const (
	// inRange is the condition that reports the addresses a pool has shrunk away from.
	inRange = "AddressesInRange"
	// poolWorkers keeps a pool whose NetBox hangs from holding up the others.
	poolWorkers = 32

	// A NetBox pool is checked this often while its claims change, and at rest.
	// A check lists the prefix, so slow ones are spaced out further.
	busyCheck, restCheck = 5 * time.Second, time.Minute
	checkShare           = 20
)

func setupPools[T poolObject](p *provider, mgr manager.Manager, name string, q *watch.Waker) error {
	loop := &controllers.Loop[T]{
		Skip: func(ctx context.Context, obj T) (bool, error) {
			return !p.serves(keyOf(obj)) || paused(obj), p.load(ctx)
		},
		Sync: func(ctx context.Context, obj T) controllers.Outcome { return p.syncPool(ctx, obj) },

		Finalizer:      v1alpha1.PoolFinalizer,
		NeedsFinalizer: func(_ context.Context, obj T) bool { spec, _ := obj.Parts(); return spec.NetBox != nil },
		Finalize:       func(ctx context.Context, obj T) controllers.Outcome { return p.finalizePool(ctx, obj) },
		Quiet:          func(_ T, c metav1.Condition) bool { return c.Type == inRange && c.Status == metav1.ConditionTrue },
	}
	b, err := loop.Builder(mgr, poolWorkers)
	if err != nil {
		return err
	}
	return b.Named(name).WatchesRawSource(q).Complete(loop)
}

func (p *provider) syncPool(ctx context.Context, obj poolObject) controllers.Outcome {
	pool, err := p.pool(ctx, keyOf(obj))
	switch {
	case err != nil:
		return controllers.Failed(poolNotReady, err)
	case pool == nil || pool.obj.GetUID() != obj.GetUID() || pool.obj.GetGeneration() != obj.GetGeneration():
		return controllers.Pending() // it has just changed
	}
	_, status := obj.Parts()
	outcome := controllers.Done(clusterv1.ReadyReason, "The pool serves claims")
	var inventory clusterapi.Inventory
	if pool.NetBox != nil {
		c, next, err := p.check(ctx, pool, status.Recorded)
		switch inventory = c.inventory; {
		case err != nil:
			return controllers.Failed(poolNotReady, err)
		case c.err != nil && pool.Err == nil:
			return controllers.Waiting("NetBoxNotReady", c.err.Error()).After(next)
		case len(inventory.Taken) > 0:
			outcome = controllers.Done("FixedAddressTaken", "The pool serves claims, but "+some(inventory.Taken))
		}
		outcome, status.Recorded = outcome.After(next), slices.Clone(inventory.Recorded)
	}
	if pool.Err != nil {
		return controllers.Invalid("InvalidSpec", pool.Err)
	}

	usage := inventory.Count(p.book.Usage(pool.Key))
	status.Addresses = usage.Counts()
	if len(usage.OutOfRange) == 0 {
		conditions.Set(obj, conditions.True(inRange, "InRange", "The pool covers all of its IPAddresses"))
	} else {
		conditions.Set(obj, conditions.False(inRange, "OutOfRange", "The pool no longer covers these addresses, which stay with their claims: "+some(usage.OutOfRange)))
	}
	return outcome
}

// some lists the first few of many.
func some(items []string) string {
	const few = 5
	if len(items) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:few], ", "), len(items)-few)
	}
	return strings.Join(items, ", ")
}

// check prepares a NetBox pool, unless that was done just now, and says when to
// come back. It wakes the claims for which anything has changed.
func (p *provider) check(ctx context.Context, pool *pool, recorded []v1alpha1.FixedAddress) (c check, next time.Duration, _ error) {
	last := pool.link.current()
	c = check{pool: pool.Pool, inventory: last.inventory, at: time.Now()}
	if c.source, c.err = p.connect(ctx, pool); apierrors.IsConflict(c.err) {
		return c, 0, c.err
	}
	if wait := max(busyCheck, checkShare*last.took) - time.Since(last.at); wait > 0 && last.ready(pool) && c.source == last.source {
		return last, wait, nil
	}
	if last.pool == nil {
		c.inventory.Recorded = slices.Clone(recorded)
	}
	if c.err == nil {
		c.inventory, c.err = c.source.Prepare(ctx, pool.Pool, c.inventory)
	}
	if ctx.Err() != nil {
		return c, 0, ctx.Err()
	}
	c.took = min(time.Since(c.at), restCheck/2)
	pool.link.last.Store(&c)

	if c.pool != last.pool {
		// These need their claim's mark, to be found without their IPAddress.
		for _, lease := range pool.Unfixed(c.inventory.Recorded) {
			pool.link.confirmed.Delete(lease.Name)
		}
	}
	if c.pool != last.pool || c.source != last.source || fmt.Sprint(c.err) != fmt.Sprint(last.err) {
		p.wake(ctx, byPool, pool.Key)
	}
	if !c.ready(pool) {
		return c, controllers.PollInterval, nil
	}
	for _, name := range c.inventory.Missing {
		pool.link.confirmed.Delete(name)
		p.claimQueue.Wake(name, 0)
	}
	return c, max(restCheck, checkShare*c.took), nil
}

// finalizePool keeps a NetBox pool, and with it its Secret, until no address
// needs them to be released.
func (p *provider) finalizePool(ctx context.Context, obj poolObject) controllers.Outcome {
	pool, err := p.pool(ctx, keyOf(obj))
	if err != nil || pool == nil || pool.NetBox == nil {
		return unlessFailed(err)
	}
	// A claim gets its finalizer before it asks NetBox, and looks at its pool in
	// between. So either it sees the deletion, or the live list sees it.
	users, err := usersOf(ctx, p.cache, pool.Key, client.MatchingFields{byPool: pool.Key.String()}, client.UnsafeDisableDeepCopy)
	if err == nil && users == 0 {
		users, err = usersOf(ctx, p.live, pool.Key, client.InNamespace(pool.Key.Namespace))
	}
	_, status := obj.Parts()
	if err == nil && users == 0 {
		err = p.unfix(ctx, pool, status.Recorded)
	}
	switch {
	case err != nil:
		return unlessFailed(err)
	case users == 0:
		return unlessFailed(p.freeSecret(ctx, obj))
	}
	c, _, err := p.check(ctx, pool, status.Recorded)
	if err != nil {
		return unlessFailed(err)
	}
	status.Recorded = slices.Clone(c.inventory.Recorded)
	return controllers.Waiting(clusterv1.DeletingReason, "The pool stays until its claims are deleted, so that their addresses can be released in NetBox")
}

func unlessFailed(err error) controllers.Outcome {
	if err != nil {
		return controllers.Failed(releaseFailed, err)
	}
	return controllers.Done("", "")
}

// usersOf counts a pool's claims that may have an address, and its cooling IPAddresses.
func usersOf(ctx context.Context, from client.Reader, key clusterapi.PoolKey, opts ...client.ListOption) (n int, err error) {
	var (
		claims    ipamv1.IPAddressClaimList
		addresses ipamv1.IPAddressList
	)
	err = errors.Join(from.List(ctx, &claims, opts...), from.List(ctx, &addresses, opts...))
	for _, claim := range claims.Items {
		if poolOf(&claim) == key && slices.Contains(claim.Finalizers, v1alpha1.ClaimFinalizer) {
			n++
		}
	}
	for _, address := range addresses.Items {
		if released(&address) && poolOf(&address) == key {
			n++
		}
	}
	return n, err
}
