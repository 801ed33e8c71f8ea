package netboxctrl

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
)

// A relation says what the resource with a claim's name is to the claim.
type relation int

const (
	absent relation = iota
	foreign
	own
	// leaving is the claim's own, and being deleted.
	leaving
)

func (p *pair[C, R]) nameOf(claim C) string { return p.childKind + " " + claim.GetName() }

func (p *pair[C, R]) leavingMessage(claim C) string { return p.nameOf(claim) + " is being deleted" }

// findChild also knows a child by its hash, since a restore from backup
// changes the UID in its owner reference, or drops the reference.
func (p *pair[C, R]) findChild(ctx context.Context, claim C) (R, relation, error) {
	child := controllers.New[R]()
	if err := p.client.Get(ctx, client.ObjectKeyFromObject(claim), child); err != nil {
		return child, absent, client.IgnoreNotFound(err)
	}
	switch {
	case !metav1.IsControlledBy(child, claim) && !p.mayTakeBack(claim, child):
		return child, foreign, nil
	case child.GetDeletionTimestamp() != nil:
		return child, leaving, nil
	}
	return child, own, nil
}

// mayTakeBack reports whether a resource that the claim does not control bears
// its hash, and has no controller but an earlier claim of the same name.
func (p *pair[C, R]) mayTakeBack(claim C, child R) bool {
	_, recognized := p.recognize(claim, child)
	return recognized && (metav1.GetControllerOfNoCopy(child) == nil || p.claimOf(child) != nil)
}

func (p *pair[C, R]) recognize(claim C, child R) (hash string, ok bool) {
	return p.request(claim).Recognize(p.opts.Instance, p.hashOf(child), child.Details().Tenant)
}

// createChild makes the child complete, so that it needs no write but its status.
func (p *pair[C, R]) createChild(ctx context.Context, claim C, got netbox.Allocation) error {
	child := p.child(got.Value)
	child.SetNamespace(claim.GetNamespace())
	child.SetName(claim.GetName())
	if got.VRF.Name != "" {
		annotate(child, netbox.VRFAnnotationName, got.VRF.Name)
	}
	if p.kind == netbox.Prefix && got.Parent.IsValid() {
		annotate(child, netbox.ParentAnnotationName, got.Parent.String())
	}
	p.fill(claim, child, got.Hash)
	annotate(child, p.managedFields, netbox.ManagedFields(child.Details().CustomFields))

	p.handover.put(ownerOf(claim), got.Object)
	if err := p.client.Create(ctx, child); err != nil {
		p.handover.take(ownerOf(claim))
		return fmt.Errorf("creating %s: %w", p.nameOf(claim), err)
	}
	return nil
}

func (p *pair[C, R]) updateChild(ctx context.Context, claim C, child R) (changed bool, err error) {
	// A hash from under another instance name is kept.
	hash, _ := p.recognize(claim, child)
	if hash = cmp.Or(hash, p.hashOf(child)); hash == "" {
		hash = p.request(claim).Hash(p.opts.Instance)
	}
	return controllers.Patch(ctx, p.client, child, func() { p.fill(claim, child, hash) })
}

// fill gives the child all that it takes from its claim.
func (p *pair[C, R]) fill(claim C, child R, hash string) {
	details := *claim.Details()
	details.CustomFields = map[string]string{}
	maps.Copy(details.CustomFields, claim.Details().CustomFields)
	details.CustomFields[p.opts.HashField] = hash
	if tenant := child.Details().Tenant; tenant != "" && tenant != details.Tenant {
		details.Tenant = "" // the schema lets a tenant be removed and then added, but not changed
	}
	*child.Details() = details
	// Also on a preserved child: its claim may stop preserving and go at once.
	controllerutil.AddFinalizer(child, p.finalizer)
	if p.align != nil {
		p.align(claim, child)
	}
	if !metav1.IsControlledBy(child, claim) {
		others := slices.DeleteFunc(child.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return ref.Kind == p.childKind+"Claim" })
		child.SetOwnerReferences(append(others, *metav1.NewControllerRef(claim, v1.GroupVersion.WithKind(p.childKind+"Claim"))))
	}
}

func (p *pair[C, R]) deleteChild(ctx context.Context, child R) error {
	return client.IgnoreNotFound(p.client.Delete(ctx, child, client.Preconditions{ResourceVersion: new(child.GetResourceVersion())}))
}
