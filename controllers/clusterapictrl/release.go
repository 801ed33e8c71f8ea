package clusterapictrl

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/ipam/clusterapi"
)

const (
	releaseFailed = "ReleaseFailed"
	// lag is the pause for a watch that is behind.
	lag = 100 * time.Millisecond
)

// finalize releases a deleted claim's address, or leaves it cooling.
func (p *provider) finalize(ctx context.Context, claim *ipamv1.IPAddressClaim) controllers.Outcome {
	name, state := client.ObjectKeyFromObject(claim), p.clusterState(claim)
	p.waiting.Leave(name)
	if notePause(claim, state) {
		return controllers.Pending()
	}
	pool, err := p.pool(ctx, poolOf(claim))
	if err != nil {
		return controllers.Failed(releaseFailed, err)
	}
	address, current, err := p.currentAddress(ctx, name)
	if current {
		current, err = p.pauseIsCurrent(ctx, claim, state, pool)
	}
	if address != nil && !belongs(address, claim) {
		address = nil
	}
	switch {
	case err != nil:
	case !current:
		return controllers.Pending().After(lag)
	case pool == nil || pool.NetBox != nil && state == departed:
		err = p.drop(ctx, address)
	case address != nil && pool.ReuseDelay > 0:
		err = p.cool(ctx, address)
	default:
		err = p.release(ctx, pool, name, address)
	}
	if err != nil {
		return controllers.Failed(releaseFailed, err)
	}
	return controllers.Done("", "")
}

// currentAddress returns the IPAddress of a name, if there is one, and whether
// the cache shows just that. Until it does, the book relies on the claim.
func (p *provider) currentAddress(ctx context.Context, name clusterapi.Name) (address *ipamv1.IPAddress, current bool, err error) {
	cached, err := get[*ipamv1.IPAddress](ctx, p.cache, name, client.UnsafeDisableDeepCopy)
	if err == nil {
		address, err = get[*ipamv1.IPAddress](ctx, p.live, name)
	}
	return address, err == nil && (address == nil || cached != nil && cached.ResourceVersion == address.ResourceVersion), err
}

// cool parts an IPAddress from its claim. It lives on, and so holds its address
// through a restart, move or restore, until sweep releases it.
func (p *provider) cool(ctx context.Context, address *ipamv1.IPAddress) error {
	_, err := controllers.Patch(ctx, p.client, address, func() {
		if !released(address) {
			metav1.SetMetaDataAnnotation(&address.ObjectMeta, v1alpha1.ReleasedAnnotation, time.Now().UTC().Format(time.RFC3339Nano))
		}
		address.OwnerReferences = slices.DeleteFunc(address.OwnerReferences, func(r metav1.OwnerReference) bool { return r.Kind == claimKind })
	})
	return err
}

func releasedAt(address *ipamv1.IPAddress) time.Time {
	at, _ := time.Parse(time.RFC3339, address.Annotations[v1alpha1.ReleasedAnnotation]) // zero on error
	return at
}

func released(address *ipamv1.IPAddress) bool { return !releasedAt(address).IsZero() }

// coolsFor returns how much longer a released IPAddress stays. Without its pool
// that is only as long as a restore may take to bring it.
func (p *provider) coolsFor(address *ipamv1.IPAddress, pool *pool) time.Duration {
	switch {
	case pool == nil:
		return p.graceLeft(address)
	case pool.obj.GetDeletionTimestamp() != nil:
		return 0
	}
	return time.Until(releasedAt(address).Add(pool.ReuseDelay))
}

func (p *provider) graceLeft(address *ipamv1.IPAddress) time.Duration {
	return time.Until(address.CreationTimestamp.Add(p.opts.Grace))
}

// sweep ends an IPAddress that has cooled, and lets one go that is deleted and
// has no claim. It returns when to look again, or 0.
//
// An IPAddress that has merely lost its claim stays, and its address stays in
// NetBox even if it is deleted: a move leaves such IPAddresses behind.
func (p *provider) sweep(ctx context.Context, name clusterapi.Name) (time.Duration, error) {
	address, err := get[*ipamv1.IPAddress](ctx, p.cache, name, client.UnsafeDisableDeepCopy)
	if address == nil || !p.serves(poolOf(address)) || paused(address) {
		return 0, err
	}
	if !released(address) && address.DeletionTimestamp == nil {
		return 0, nil
	}
	pool, err := p.pool(ctx, poolOf(address))
	if err != nil || pool != nil && paused(pool.obj) {
		return 0, err
	}
	// clusterctl fails if something vanishes that it is about to move.
	state, _ := p.clusters.Load(clusterOf(address))
	if state == halted {
		return 0, nil
	}
	// Its copy cools on, and may go back to a claim of its name.
	moved := state == departed && pool != nil && pool.NetBox != nil
	var wait time.Duration
	if released(address) {
		if !moved {
			wait = p.coolsFor(address, pool)
		}
	} else if claim, err := get[*ipamv1.IPAddressClaim](ctx, p.live, name); err != nil || claim != nil && belongs(address, claim) {
		return 0, err
	} else if metav1.GetControllerOfNoCopy(address) != nil { // restored before its claim, and so collected as garbage
		wait = p.graceLeft(address)
	}
	if wait > 0 {
		return wait, nil
	}

	version := address.ResourceVersion
	if address, err = get[*ipamv1.IPAddress](ctx, p.live, name); address == nil || address.ResourceVersion != version {
		return 0, err // a watch follows
	}
	if released(address) && pool != nil && !moved {
		err = p.release(ctx, pool, name, address)
	} else {
		err = p.drop(ctx, address)
	}
	if apierrors.IsConflict(err) {
		return lag, nil
	}
	return 0, err
}

// release frees a name's address, and then deletes its IPAddress, which may be nil.
func (p *provider) release(ctx context.Context, pool *pool, name clusterapi.Name, address *ipamv1.IPAddress) error {
	if pool.NetBox != nil {
		if err := p.releaseInNetBox(ctx, pool, leaseOf(name, address)); err != nil {
			return err
		}
	}
	return p.drop(ctx, address)
}

// drop deletes an IPAddress, if there is one.
func (p *provider) drop(ctx context.Context, address *ipamv1.IPAddress) error {
	if address == nil {
		return nil
	}
	_, err := controllers.Patch(ctx, p.client, address, func() { controllerutil.RemoveFinalizer(address, v1alpha1.AddressFinalizer) })
	if err == nil && address.DeletionTimestamp == nil {
		err = p.client.Delete(ctx, address, client.Preconditions{UID: &address.UID})
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting the IPAddress: %w", err)
	}
	log.FromContext(ctx).Info("Deleted an IPAddress", "address", address.Spec.Address)
	return nil
}
