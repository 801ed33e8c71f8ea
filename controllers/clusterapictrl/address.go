package clusterapictrl

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/ipam/clusterapi"
)

const claimKind = "IPAddressClaim"

// belongs reports whether an IPAddress of the claim's name is the claim's. UIDs
// play no part, since a move or restore changes them.
func belongs(address *ipamv1.IPAddress, claim *ipamv1.IPAddressClaim) bool {
	owner := metav1.GetControllerOfNoCopy(address)
	return address.Spec.ClaimRef.Name == claim.Name && address.Spec.PoolRef == claim.Spec.PoolRef &&
		(owner == nil || owner.Kind == claimKind && owner.Name == claim.Name)
}

func specOf(claim string, pool *pool, addr netip.Addr) ipamv1.IPAddressSpec {
	spec := ipamv1.IPAddressSpec{
		ClaimRef: ipamv1.IPAddressClaimReference{Name: claim},
		PoolRef:  ipamv1.IPPoolReference{APIGroup: v1alpha1.GroupVersion.Group, Kind: pool.Key.Kind(), Name: pool.Key.Name},
		Address:  addr.String(), Prefix: new(int32(pool.Bits)),
	}
	if pool.Gateway.IsValid() {
		spec.Gateway = pool.Gateway.String()
	}
	return spec
}

// reusable reports whether a cooling IPAddress is as the pool would make it for
// a new claim of its name.
func reusable(address *ipamv1.IPAddress, pool *pool) bool {
	addr := clusterapi.ParseAddress(address.Spec.Address)
	return pool != nil && pool.Offers(client.ObjectKeyFromObject(address), addr) &&
		equality.Semantic.DeepEqual(address.Spec, specOf(address.Name, pool, addr))
}

// create makes a claim's IPAddress.
func (p *provider) create(ctx context.Context, claim *ipamv1.IPAddressClaim, pool *pool, lease clusterapi.Lease) controllers.Outcome {
	address := &ipamv1.IPAddress{
		ObjectMeta: metav1.ObjectMeta{Namespace: claim.Namespace, Name: claim.Name},
		Spec:       specOf(claim.Name, pool, lease.Addr),
	}
	if lease.ID != 0 {
		address.Annotations = map[string]string{v1alpha1.NetBoxIDAnnotation: strconv.FormatInt(lease.ID, 10)}
	}
	attach(address, claim, pool)
	name := client.ObjectKeyFromObject(address)
	p.made.Store(name, true)
	if err := p.client.Create(ctx, address); err != nil {
		if p.made.Delete(name); apierrors.IsAlreadyExists(err) {
			return controllers.Pending().After(lag) // the cache is about to show it
		}
		return controllers.Failed(allocationFailed, fmt.Errorf("creating the IPAddress: %w", err))
	}
	log.FromContext(ctx).Info("Allocated an address", "address", address.Spec.Address, "pool", pool.Key.String())
	return served(claim, address)
}

// keep serves a claim with an IPAddress that exists, which may have lost its
// owners and finalizer in a restore, or be cooling after a claim of this name.
func (p *provider) keep(ctx context.Context, claim *ipamv1.IPAddressClaim, pool *pool, address *ipamv1.IPAddress) controllers.Outcome {
	switch {
	case !belongs(address, claim):
		claim.Status.AddressRef.Name = ""
		return controllers.Waiting(allocationFailed, fmt.Sprintf("IPAddress %s exists, but is for claim %s on %s %s; wait until it is gone, or delete it",
			address.Name, address.Spec.ClaimRef.Name, address.Spec.PoolRef.Kind, address.Spec.PoolRef.Name)).After(0)
	case !clusterapi.ParseAddress(address.Spec.Address).IsValid():
		return controllers.Invalid(allocationFailed, fmt.Errorf("spec.address of IPAddress %s is %q, which is no address; delete it", address.Name, address.Spec.Address))
	case released(address) && p.coolsFor(address, pool) <= 0:
		return controllers.Pending() // it is being released, and its end brings the claim back
	case released(address) && !reusable(address, pool):
		return controllers.Waiting(allocationFailed, fmt.Sprintf("IPAddress %s of an earlier claim waits out the reuse delay, and no longer suits the pool; lower spec.reuseDelay to end that", address.Name)).After(0)
	case released(address) && pool.NetBox != nil:
		if outcome, ours := p.reclaimInNetBox(ctx, pool, address); !ours {
			return outcome
		}
	}
	if _, err := controllers.Patch(ctx, p.client, address, func() { attach(address, claim, pool) }); apierrors.IsNotFound(err) {
		return controllers.Pending()
	} else if err != nil {
		return controllers.Failed(allocationFailed, fmt.Errorf("updating the IPAddress: %w", err))
	}
	switch {
	case pool == nil:
	case pool.NetBox != nil:
		return p.keepInNetBox(ctx, claim, pool, address)
	default:
		if err := p.book.Conflict(client.ObjectKeyFromObject(claim)); err != nil {
			return controllers.Waiting(allocationFailed, fmt.Sprintf("%v, which is older; delete one of the claims or, if they are on separate networks, set spec.network on their pools", err))
		}
	}
	return served(claim, address)
}

func served(claim *ipamv1.IPAddressClaim, address *ipamv1.IPAddress) controllers.Outcome {
	claim.Status.AddressRef.Name = address.Name
	return controllers.Done(clusterv1.ReadyReason, "The address is "+address.Spec.Address)
}

// attach gives an IPAddress the metadata of one in use. The pool may be nil.
func attach(address *ipamv1.IPAddress, claim *ipamv1.IPAddressClaim, pool *pool) {
	delete(address.Annotations, v1alpha1.ReleasedAnnotation)
	if address.DeletionTimestamp == nil {
		controllerutil.AddFinalizer(address, v1alpha1.AddressFinalizer)
	}
	if cluster := clusterOf(claim).Name; cluster != "" {
		metav1.SetMetaDataLabel(&address.ObjectMeta, clusterv1.ClusterNameLabel, cluster)
	}
	switch {
	case pool == nil:
	case pool.Network == "":
		delete(address.Annotations, v1alpha1.NetworkAnnotation)
	default:
		metav1.SetMetaDataAnnotation(&address.ObjectMeta, v1alpha1.NetworkAnnotation, pool.Network)
	}
	setOwner(address, ipamv1.GroupVersion.String(), claimKind, claim, true)
	if pool != nil && pool.obj.GetDeletionTimestamp() == nil {
		setOwner(address, v1alpha1.GroupVersion.String(), pool.Key.Kind(), pool.obj, false)
	}
}

func setOwner(address *ipamv1.IPAddress, apiVersion, kind string, owner client.Object, controller bool) {
	ref := metav1.OwnerReference{
		APIVersion: apiVersion, Kind: kind, Name: owner.GetName(), UID: owner.GetUID(), Controller: &controller, BlockOwnerDeletion: new(true),
	}
	if i := slices.IndexFunc(address.OwnerReferences, func(r metav1.OwnerReference) bool { return r.Kind == kind && r.Name == ref.Name }); i >= 0 {
		address.OwnerReferences[i] = ref
	} else {
		address.OwnerReferences = append(address.OwnerReferences, ref)
	}
}

// leaseOf returns a lease without an Addr if address is nil.
func leaseOf(name clusterapi.Name, address *ipamv1.IPAddress) clusterapi.Lease {
	lease := clusterapi.Lease{Name: name}
	if address != nil {
		lease.Addr = clusterapi.ParseAddress(address.Spec.Address)
		lease.ID, _ = strconv.ParseInt(address.Annotations[v1alpha1.NetBoxIDAnnotation], 10, 64) // only a hint
		lease.Established = time.Since(address.CreationTimestamp.Time) > 24*time.Hour
	}
	return lease
}
