package clusterapictrl

import (
	"context"
	"errors"
	"fmt"
	"net/netip"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/ipam"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/ipam/clusterapi"
)

// The contract's reasons why a claim is not Ready.
const (
	allocationFailed = ipamv1.IPAddressClaimReadyAllocationFailedReason
	poolNotReady     = ipamv1.IPAddressClaimReadyPoolNotReadyReason
	poolExhausted    = ipamv1.IPAddressClaimReadyPoolExhaustedReason
)

// A shortage is what a claim waits for: any address of a pool or, with a name,
// something for that claim alone. The zero value is a pool that is not ready.
type shortage struct {
	pool *clusterapi.Pool
	name clusterapi.Name
}

// setupClaims adds the controller for claims and IPAddresses. Those of one name
// share a place in its queue, so they are never worked on at once.
func (p *provider) setupClaims(mgr manager.Manager) error {
	loop := &controllers.Loop[*ipamv1.IPAddressClaim]{
		Skip: p.skip, Sync: p.sync, Gone: p.waiting.Leave,
		Finalizer: v1alpha1.ClaimFinalizer, NeedsFinalizer: p.needsFinalizer, Finalize: p.finalize,
		Conditions: func(claim *ipamv1.IPAddressClaim) *[]metav1.Condition { return &claim.Status.Conditions },
		// The IPAddress tells of a success.
		Quiet: func(_ *ipamv1.IPAddressClaim, c metav1.Condition) bool { return c.Status == metav1.ConditionTrue },
	}
	b, err := loop.Builder(mgr, p.opts.Workers)
	if err != nil {
		return err
	}
	return b.Named("netclaim-ipaddressclaim").
		WithEventFilter(predicate.Funcs{UpdateFunc: isNotOurRecord}).
		WatchesRawSource(&p.claimQueue).WatchesRawSource(&p.waiting).
		Watches(&ipamv1.IPAddressClaim{}, onChange(p.nameChanged)).
		Watches(&ipamv1.IPAddress{}, onChange(p.nameChanged)).
		Watches(&ipamv1.IPAddress{}, &handler.EnqueueRequestForObject{}, builder.WithPredicates(predicate.Funcs{CreateFunc: p.isNews})).
		Watches(&clusterv1.Cluster{}, onChange(p.clusterChanged)).
		Watches(&v1alpha1.IPPool{}, onChange(p.poolChanged)).
		Watches(&v1alpha1.GlobalIPPool{}, onChange(p.poolChanged)).
		Complete(reconcile.Func(func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
			if err := errors.Join(p.load(ctx), p.observe(ctx, req.NamespacedName)); err != nil {
				return reconcile.Result{}, err
			}
			after, sweepErr := p.sweep(ctx, req.NamespacedName)
			if after > 0 {
				p.claimQueue.Wake(req.NamespacedName, after)
			}
			putBackErr := p.putBack(ctx, req.NamespacedName)
			result, err := loop.Reconcile(ctx, req)
			if err = errors.Join(sweepErr, putBackErr, err); err != nil {
				return reconcile.Result{}, err
			}
			return result, nil
		}))
}

// needsFinalizer is true once a claim can get an address, so that one that
// never could goes without NetBox. An in-cluster address is recorded in the
// same write; Sync reports what stands in the way.
func (p *provider) needsFinalizer(ctx context.Context, claim *ipamv1.IPAddressClaim) bool {
	pool, _ := p.pool(ctx, poolOf(claim))
	address, _ := get[*ipamv1.IPAddress](ctx, p.cache, client.ObjectKeyFromObject(claim), client.UnsafeDisableDeepCopy)
	needed := controllerutil.ContainsFinalizer(claim, v1alpha1.ClaimFinalizer) || address != nil && belongs(address, claim)
	switch {
	case pool == nil || pool.Err != nil || pool.obj.GetDeletionTimestamp() != nil:
		return needed
	case address != nil && (!belongs(address, claim) || released(address)):
		return needed
	case pool.NetBox != nil:
		return needed || pool.link.current().ready(pool)
	case address == nil && p.checkAlone(ctx, pool) != nil:
		return needed
	}
	_, _ = p.assign(claim, pool)
	return true
}

// assign has the book choose, and notes the choice on the claim, in memory.
func (p *provider) assign(claim *ipamv1.IPAddressClaim, pool *pool) (netip.Addr, error) {
	name := client.ObjectKeyFromObject(claim)
	addr, err := p.book.Assign(name, claim.UID, pool.Key)
	if err == nil {
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, v1alpha1.AddressAnnotation, clusterapi.FormatRecord(name, pool.Key, addr))
	}
	return addr, err
}

func (p *provider) sync(ctx context.Context, claim *ipamv1.IPAddressClaim) controllers.Outcome {
	if state := p.clusterState(claim); notePause(claim, state) || state != running {
		return controllers.Pending()
	}
	name := client.ObjectKeyFromObject(claim)
	return p.waiting.Try(name, func() (shortage, controllers.Outcome) {
		pool, err := p.pool(ctx, poolOf(claim))
		if err != nil {
			return shortage{}, controllers.Failed(allocationFailed, err)
		}
		outcome := p.serve(ctx, claim, pool)
		switch ready, _ := outcome.Ready(); {
		case pool == nil || ready.Reason == poolNotReady:
			return shortage{}, outcome
		case ready.Reason == poolExhausted:
			return shortage{pool: pool.Pool}, outcome
		}
		return shortage{pool.Pool, name}, outcome
	})
}

// serve gives a claim its IPAddress. The pool is nil if it does not exist.
func (p *provider) serve(ctx context.Context, claim *ipamv1.IPAddressClaim, pool *pool) controllers.Outcome {
	address, err := get[*ipamv1.IPAddress](ctx, p.cache, client.ObjectKeyFromObject(claim))
	if err == nil && address == nil && claim.Status.AddressRef.Name != "" {
		address, err = get[*ipamv1.IPAddress](ctx, p.live, client.ObjectKeyFromObject(claim)) // the cache may lag
	}
	switch {
	case err != nil:
		return controllers.Failed(allocationFailed, err)
	case address != nil:
		return p.keep(ctx, claim, pool, address)
	}
	claim.Status.AddressRef.Name = ""
	// A watch tells of each of these changing.
	switch key := poolOf(claim); {
	case key.Name == "":
		return controllers.Invalid(poolNotReady, fmt.Errorf("spec.poolRef.kind is %q, but must be %s or %s", claim.Spec.PoolRef.Kind, v1alpha1.IPPoolKind, v1alpha1.GlobalIPPoolKind))
	case pool == nil:
		return controllers.Waiting(poolNotReady, fmt.Sprintf("%s does not exist", key)).After(0)
	case pool.Err != nil:
		return controllers.Waiting(poolNotReady, fmt.Sprintf("%s is invalid: %v", key, pool.Err)).After(0)
	case pool.obj.GetDeletionTimestamp() != nil:
		return controllers.Waiting(poolNotReady, fmt.Sprintf("%s is being deleted", key)).After(0)
	case pool.NetBox != nil:
		return p.allocateInNetBox(ctx, claim, pool)
	}
	if err := p.checkAlone(ctx, pool); err != nil {
		return controllers.Waiting(allocationFailed, err.Error())
	}
	return p.allocate(ctx, claim, pool)
}

// allocate serves a claim from an in-cluster pool.
func (p *provider) allocate(ctx context.Context, claim *ipamv1.IPAddressClaim, pool *pool) controllers.Outcome {
	var (
		addr    netip.Addr
		refusal error
	)
	_, err := controllers.Patch(ctx, p.client, claim, func() {
		if addr, refusal = p.assign(claim, pool); refusal == nil {
			controllerutil.AddFinalizer(claim, v1alpha1.ClaimFinalizer)
		}
	})
	switch _, recorded := claim.Annotations[v1alpha1.AddressAnnotation]; {
	case err != nil:
		return controllers.Failed(allocationFailed, err)
	case errors.Is(refusal, ipam.ErrExhausted):
		return controllers.Waiting(poolExhausted, fmt.Sprintf("%s has no free address; its status says how many are used, cooling and reserved", pool.Key))
	case refusal != nil && recorded:
		return controllers.Waiting(allocationFailed, fmt.Sprintf("The claim's recorded address %v; restore its IPAddress, or remove the annotation %s to get another", refusal, v1alpha1.AddressAnnotation))
	case refusal != nil:
		return controllers.Waiting(allocationFailed, fmt.Sprintf("The claim's fixed address %v", refusal))
	}
	return p.create(ctx, claim, pool, clusterapi.Lease{Addr: addr})
}
