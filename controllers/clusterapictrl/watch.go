package clusterapictrl

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/netclaim/netclaim/internal/watch"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/ipam/clusterapi"
)

// countDelay lets a burst of claims share one write of their pool's status.
const countDelay = 250 * time.Millisecond

// The cache's indexes. Their names are unlike those of any embedding program.
const (
	byPool    = "ipam.netclaim.io/pool"
	byCluster = "ipam.netclaim.io/cluster"
)

// recount has a pool looked at again soon.
func (p *provider) recount(key clusterapi.PoolKey) {
	switch {
	case !p.serves(key):
	case key.Namespace == "":
		p.globalQueue.Wake(clusterapi.Name(key), countDelay)
	default:
		p.poolQueue.Wake(clusterapi.Name(key), countDelay)
	}
}

func (p *provider) index(ctx context.Context) (err error) {
	for _, kind := range []client.Object{&ipamv1.IPAddressClaim{}, &ipamv1.IPAddress{}} {
		err = errors.Join(err,
			p.cache.IndexField(ctx, kind, byPool, func(obj client.Object) []string { return []string{poolOf(obj).String()} }),
			p.cache.IndexField(ctx, kind, byCluster, func(obj client.Object) []string { return []string{clusterOf(obj).String()} }),
		)
	}
	return err
}

// poolOf returns the pool of a claim or IPAddress.
func poolOf(obj client.Object) clusterapi.PoolKey {
	if claim, ok := obj.(*ipamv1.IPAddressClaim); ok {
		return poolKey(claim.Namespace, claim.Spec.PoolRef)
	}
	return poolKey(obj.GetNamespace(), obj.(*ipamv1.IPAddress).Spec.PoolRef)
}

// wake has the claims and IPAddresses of a pool or Cluster reconciled.
func (p *provider) wake(ctx context.Context, index string, of fmt.Stringer) {
	for _, list := range []client.ObjectList{&ipamv1.IPAddressClaimList{}, &ipamv1.IPAddressList{}} {
		for _, req := range watch.Indexed(ctx, p.cache, list, "", index, of.String()) {
			p.claimQueue.Wake(req.NamespacedName, 0)
		}
	}
}

// onChange calls f with a resource as it was and is. Either may be nil.
func onChange(f func(ctx context.Context, was, now client.Object)) handler.EventHandler {
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, _ watch.Queue) { f(ctx, nil, e.Object) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, _ watch.Queue) { f(ctx, e.ObjectOld, e.ObjectNew) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, _ watch.Queue) { f(ctx, e.Object, nil) },
	}
}

func either(was, now client.Object) client.Object {
	if now == nil {
		return was
	}
	return now
}

// nameChanged keeps the book up to date, however long the queue is.
func (p *provider) nameChanged(ctx context.Context, was, now client.Object) {
	watch.LogFailure(ctx, p.observe(ctx, client.ObjectKeyFromObject(either(was, now))))
	if now == nil {
		p.recount(poolOf(was)) // a deleted pool may have waited for it
	}
}

// isNews spares a claim a second pass for the IPAddress that it has just got.
func (p *provider) isNews(e event.CreateEvent) bool {
	_, ours := p.made.LoadAndDelete(client.ObjectKeyFromObject(e.Object))
	return !ours || e.Object.GetDeletionTimestamp() != nil
}

// isNotOurRecord spares it another for the write of its finalizer and record.
// The book has held that address since it chose it.
func isNotOurRecord(e event.UpdateEvent) bool {
	was, isClaim := e.ObjectOld.(*ipamv1.IPAddressClaim)
	if !isClaim || len(was.Finalizers)+1 != len(e.ObjectNew.GetFinalizers()) || slices.Contains(was.Finalizers, v1alpha1.ClaimFinalizer) {
		return true
	}
	now := e.ObjectNew.(*ipamv1.IPAddressClaim)
	want := was.ObjectMeta.DeepCopy()
	want.ResourceVersion, want.ManagedFields, want.Finalizers = now.ResourceVersion, now.ManagedFields, append(want.Finalizers, v1alpha1.ClaimFinalizer)
	metav1.SetMetaDataAnnotation(want, v1alpha1.AddressAnnotation, now.Annotations[v1alpha1.AddressAnnotation])
	return !reflect.DeepEqual(want, &now.ObjectMeta)
}

func (p *provider) poolChanged(ctx context.Context, was, now client.Object) {
	if was != nil && now != nil && was.GetUID() == now.GetUID() && was.GetGeneration() == now.GetGeneration() && paused(was) == paused(now) {
		return
	}
	key := keyOf(either(was, now))
	_, err := p.pool(ctx, key)
	watch.LogFailure(ctx, err)
	p.wake(ctx, byPool, key)
	p.waiting.Wake(func(shortage) bool { return true }) // it may have reserved another pool's addresses
}
