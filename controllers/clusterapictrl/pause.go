package clusterapictrl

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/ipam/clusterapi"
)

// clusterctl's names, which are not in Cluster API's API module.
const (
	deleteForMoveAnnotation = "clusterctl.cluster.x-k8s.io/delete-for-move"
	moveLabel               = "clusterctl.cluster.x-k8s.io/move"
)

type clusterState int

const (
	absent clusterState = iota
	running
	halted
	// departed is a Cluster that was deleted while paused, as a moved one is.
	departed
)

// paused reports whether a resource is paused, or is the original of a moved one.
func paused(obj client.Object) bool {
	_, annotated := obj.GetAnnotations()[clusterv1.PausedAnnotation]
	_, moved := obj.GetAnnotations()[deleteForMoveAnnotation]
	cluster, isCluster := obj.(*clusterv1.Cluster)
	return annotated || moved || isCluster && ptr.Deref(cluster.Spec.Paused, false)
}

// clusterOf returns the Cluster of a claim or IPAddress. Without one, Name is empty.
func clusterOf(obj client.Object) clusterapi.Name {
	name := obj.GetLabels()[clusterv1.ClusterNameLabel]
	if claim, ok := obj.(*ipamv1.IPAddressClaim); ok {
		name = cmp.Or(claim.Spec.ClusterName, name)
	}
	return clusterapi.Name{Namespace: obj.GetNamespace(), Name: name}
}

func (p *provider) clusterChanged(ctx context.Context, was, now client.Object) {
	name, state := client.ObjectKeyFromObject(either(was, now)), absent
	switch {
	case now != nil && paused(now):
		state = halted
	case now != nil:
		state = running
	case paused(was):
		state = departed
	}
	if before, _ := p.clusters.Swap(name, state); before != state {
		p.wake(ctx, byCluster, name)
	}
	p.clusters.CompareAndDelete(name, absent)
}

// clusterState returns the state of a claim's Cluster. Without one it is running.
func (p *provider) clusterState(claim *ipamv1.IPAddressClaim) clusterState {
	name := clusterOf(claim)
	if name.Name == "" {
		return running
	}
	if state, known := p.clusters.Load(name); known {
		return state.(clusterState)
	}
	if meta.IsStatusConditionTrue(claim.Status.Conditions, clusterv1.PausedCondition) {
		return departed
	}
	return absent
}

// skip leaves alone the claims of other providers, paused ones, and those whose
// Cluster is missing, unless they are deleted and would otherwise never go.
//
// A NetBox claim of a paused Cluster gets through, but only to be marked so: it
// must know, when its Cluster is gone, that its address may live on elsewhere.
func (p *provider) skip(ctx context.Context, claim *ipamv1.IPAddressClaim) (skip bool, err error) {
	name := client.ObjectKeyFromObject(claim)
	defer func() {
		if skip {
			p.waiting.Leave(name)
		}
	}()
	// A kind that our group lacks is nobody else's, so we say what is wrong.
	ours := claim.Spec.PoolRef.APIGroup == v1alpha1.GroupVersion.Group
	misspelt := ours && poolOf(claim).Name == "" && p.serves(clusterapi.PoolKey(name))
	if !p.serves(poolOf(claim)) && !misspelt || paused(claim) {
		return true, nil
	}
	pool, err := p.pool(ctx, poolOf(claim))
	if err != nil || pool != nil && paused(pool.obj) {
		return true, err
	}
	state := p.clusterState(claim)
	address, err := get[*ipamv1.IPAddress](ctx, p.cache, name, client.UnsafeDisableDeepCopy)
	if err != nil || state != halted && address != nil && paused(address) {
		return true, err
	}
	switch state {
	case running:
		return false, nil
	case halted:
		p.waiting.Leave(name)
		return pool == nil || pool.NetBox == nil || !controllerutil.ContainsFinalizer(claim, v1alpha1.ClaimFinalizer), nil
	}
	return claim.DeletionTimestamp == nil, nil
}

// notePause keeps the claim's Paused condition, and reports whether its Cluster
// is paused.
func notePause(claim *ipamv1.IPAddressClaim, state clusterState) bool {
	switch state {
	case halted:
		c := conditions.True(clusterv1.PausedCondition, clusterv1.PausedReason, "The Cluster is paused. If it is deleted so, the address stays in NetBox")
		conditions.Set(claimView{claim}, c)
	case running:
		meta.RemoveStatusCondition(&claim.Status.Conditions, clusterv1.PausedCondition)
	}
	return state == halted
}

// pauseIsCurrent reports whether Kubernetes agrees with what the watches have
// shown of a claim's Cluster and pool. A release cannot be taken back.
func (p *provider) pauseIsCurrent(ctx context.Context, claim *ipamv1.IPAddressClaim, state clusterState, pool *pool) (bool, error) {
	if name := clusterOf(claim); name.Name != "" {
		cluster, err := get[*clusterv1.Cluster](ctx, p.live, name)
		if err != nil || (cluster != nil) != (state == running) || cluster != nil && paused(cluster) {
			return false, err
		}
	}
	if pool == nil || pool.NetBox == nil {
		return true, nil
	}
	obj := newPoolObject(pool.Key)
	err := p.live.Get(ctx, clusterapi.Name(pool.Key), obj)
	return err == nil && !paused(obj), client.IgnoreNotFound(err)
}

// claimView gives a claim the method that package conditions needs.
type claimView struct{ *ipamv1.IPAddressClaim }

func (v claimView) Conditions() *[]metav1.Condition { return &v.Status.Conditions }
