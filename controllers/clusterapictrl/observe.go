package clusterapictrl

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/ipam/clusterapi"
)

// A poolObject is an IPPool or a GlobalIPPool.
type poolObject interface {
	conditions.ObjectWithConditions
	Parts() (*v1alpha1.PoolSpec, *v1alpha1.PoolStatus)
}

// A pool is one version of a pool's resource, parsed. It is never changed.
type pool struct {
	*clusterapi.Pool
	obj poolObject
	// link is nil for an in-cluster pool, and lives as long as the resource.
	link *link
}

// poolKey returns the zero key for another provider's pool.
func poolKey(namespace string, ref ipamv1.IPPoolReference) clusterapi.PoolKey {
	switch {
	case ref.APIGroup != v1alpha1.GroupVersion.Group:
	case ref.Kind == v1alpha1.IPPoolKind:
		return clusterapi.PoolKey{Namespace: namespace, Name: ref.Name}
	case ref.Kind == v1alpha1.GlobalIPPoolKind:
		return clusterapi.PoolKey{Name: ref.Name}
	}
	return clusterapi.PoolKey{}
}

func keyOf(pool client.Object) clusterapi.PoolKey {
	return clusterapi.PoolKey(client.ObjectKeyFromObject(pool))
}

func newPoolObject(key clusterapi.PoolKey) poolObject {
	if key.Namespace == "" {
		return &v1alpha1.GlobalIPPool{}
	}
	return &v1alpha1.IPPool{}
}

// get returns nil for a resource that does not exist.
func get[T client.Object](ctx context.Context, from client.Reader, name clusterapi.Name, opts ...client.GetOption) (none T, _ error) {
	obj := controllers.New[T]()
	if err := from.Get(ctx, name, obj, opts...); err != nil {
		return none, client.IgnoreNotFound(err)
	}
	return obj, nil
}

// load fills the book from the cache, before anything is chosen or counted.
func (p *provider) load(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.loaded {
		return nil
	}
	each := func(list client.ObjectList, observe func(client.Object) error) error {
		if err := p.cache.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			return err
		}
		return meta.EachListItem(list, func(obj runtime.Object) error { return observe(obj.(client.Object)) })
	}
	readPool := func(obj client.Object) error { _, err := p.readPool(ctx, keyOf(obj)); return err }
	readName := func(obj client.Object) error { _, err := p.readName(ctx, client.ObjectKeyFromObject(obj)); return err }
	err := errors.Join(
		each(&v1alpha1.IPPoolList{}, readPool), each(&v1alpha1.GlobalIPPoolList{}, readPool),
		each(&ipamv1.IPAddressList{}, readName), each(&ipamv1.IPAddressClaimList{}, readName),
	)
	p.loaded = err == nil
	return err
}

// pool returns a pool as the cache has it now, or nil.
func (p *provider) pool(ctx context.Context, key clusterapi.PoolKey) (*pool, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.readPool(ctx, key)
}

func (p *provider) readPool(ctx context.Context, key clusterapi.PoolKey) (*pool, error) {
	was, now := p.pools[key], &pool{obj: newPoolObject(key)}
	if err := p.cache.Get(ctx, clusterapi.Name(key), now.obj, client.UnsafeDisableDeepCopy); err != nil {
		if err = client.IgnoreNotFound(err); err == nil && was != nil {
			delete(p.pools, key)
			p.book.RemovePool(key)
		}
		return nil, err
	}
	spec, _ := now.obj.Parts()
	if was != nil && was.obj.GetUID() == now.obj.GetUID() {
		if now.link = was.link; was.obj.GetGeneration() == now.obj.GetGeneration() {
			now.Pool = was.Pool
		}
	}
	if now.Pool == nil {
		now.Pool = clusterapi.ParsePool(key, *spec)
		p.book.SetPool(now.Pool)
	}
	if now.NetBox != nil && now.link == nil {
		now.link = &link{}
	}
	p.pools[key] = now
	return now, nil
}

// observe tells the book of a claim and its IPAddress, and wakes whoever cares.
func (p *provider) observe(ctx context.Context, name clusterapi.Name) error {
	p.mu.Lock()
	change, err := p.readName(ctx, name)
	p.mu.Unlock()
	for _, key := range change.Pools {
		p.recount(key)
	}
	for _, rival := range change.Rivals {
		p.claimQueue.Wake(rival, 0)
	}
	if len(change.Freed) > 0 {
		p.waiting.Wake(func(s shortage) bool { return s.pool != nil && slices.ContainsFunc(change.Freed, s.pool.Contains) })
	}
	return err
}

func (p *provider) readName(ctx context.Context, name clusterapi.Name) (clusterapi.Change, error) {
	claim, claimErr := get[*ipamv1.IPAddressClaim](ctx, p.cache, name, client.UnsafeDisableDeepCopy)
	address, addressErr := get[*ipamv1.IPAddress](ctx, p.cache, name, client.UnsafeDisableDeepCopy)
	if err := errors.Join(claimErr, addressErr); err != nil {
		return clusterapi.Change{}, err
	}
	var s clusterapi.Sighting
	if claim != nil {
		key := poolKey(name.Namespace, claim.Spec.PoolRef)
		s.UID = claim.UID
		s.Recorded = clusterapi.Holding{Pool: key, Addr: clusterapi.ParseRecord(name, key, claim.Annotations[v1alpha1.AddressAnnotation])}
	}
	if address != nil {
		s.Stored = clusterapi.Holding{
			Pool: poolKey(name.Namespace, address.Spec.PoolRef), Addr: clusterapi.ParseAddress(address.Spec.Address),
			Since: address.CreationTimestamp.Time, Cooling: released(address), Network: address.Annotations[v1alpha1.NetworkAnnotation],
		}
	}
	return p.book.Observe(name, s), nil
}
