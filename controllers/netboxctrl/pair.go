package netboxctrl

import (
	"errors"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
)

// A pair is what the reconcilers of a claim kind and its child kind share.
type pair[C, R object] struct {
	*env
	family[C, R]
	handover handover
	waitlist controllers.Waitlist[shortage]
}

// A shortage is what claims wait for. The parent is zero for a selector.
type shortage struct {
	parent       netip.Prefix
	vrf, message string
}

func newPair[C, R object](e *env, f family[C, R]) *pair[C, R] {
	p := &pair[C, R]{env: e, family: f}
	e.waitlists = append(e.waitlists, &p.waitlist)
	return p
}

// freed wakes the claims, of any kind, that the space could serve.
func (e *env) freed(space netip.Prefix) {
	for _, w := range e.waitlists {
		w.Wake(func(s shortage) bool { return !s.parent.IsValid() || !space.IsValid() || s.parent.Overlaps(space) })
	}
}

func ownerOf(obj object) netbox.Owner {
	return netbox.Owner{Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

func metadataOf(obj object, site string) netbox.Metadata {
	d := obj.Details()
	return netbox.Metadata{Tenant: d.Tenant, Site: site, Description: d.Description, Comments: d.Comments, CustomFields: d.CustomFields}
}

// request turns a claim resource into a claim on NetBox.
func (p *pair[C, R]) request(claim C) netbox.Claim {
	c := p.wish(claim)
	c.Kind, c.Owner, c.Metadata = p.kind, ownerOf(claim), metadataOf(claim, c.Site)
	c.VRF = claim.GetAnnotations()[netbox.VRFAnnotationName]
	c.FormerTenants = slices.DeleteFunc(tenantsOf(claim), func(tenant string) bool { return tenant == c.Tenant })
	return c
}

// established is an age by which the cache has resynced, and so a resource has
// been searched for twins, at least once.
const established = 24 * time.Hour

// record turns a resource into a record for NetBox. If an annotation is bad it
// returns an error, and still a record that is good enough to remove.
func (p *pair[C, R]) record(obj R) (netbox.Record, error) {
	text, site := p.value(obj)
	annotations := obj.GetAnnotations()
	rec := netbox.Record{
		Owner: ownerOf(obj), ID: p.status(obj).ID, Hash: p.hashOf(obj),
		VRF: annotations[netbox.VRFAnnotationName], Metadata: metadataOf(obj, site),
		Established: time.Since(obj.GetCreationTimestamp().Time) > established,
	}
	rec.Parent, _ = netip.ParsePrefix(annotations[netbox.ParentAnnotationName]) // zero if unknown
	var err error
	if rec.Value, err = netbox.ParseValue(p.kind, text); err != nil {
		return rec, err
	}
	var managed map[string]string
	if rec.CustomFields, managed, err = netbox.WithRemovedFields(rec.CustomFields, annotations[p.managedFields]); err != nil {
		return rec, err
	}
	rec.FormerHash = managed[p.opts.HashField]
	if adopt, ok := annotations[netbox.AdoptAnnotationName]; ok {
		if rec.Adopt, err = strconv.ParseBool(strings.ToLower(strings.TrimSpace(adopt))); err != nil {
			return rec, &netbox.Error{Cause: netbox.ErrInvalid, Message: "annotation " + netbox.AdoptAnnotationName + " must be true or false, not " + strconv.Quote(adopt)}
		}
	}
	return rec, nil
}

func (p *pair[C, R]) hashOf(obj R) string { return obj.Details().CustomFields[p.opts.HashField] }

// claimOf returns the reference to the claim that owns a resource, or nil.
func (p *pair[C, R]) claimOf(obj R) *metav1.OwnerReference {
	ref := metav1.GetControllerOfNoCopy(obj)
	if ref == nil || ref.APIVersion != v1.GroupVersion.String() || ref.Kind != p.childKind+"Claim" || ref.Name != obj.GetName() {
		return nil
	}
	return ref
}

// outcomeOf says how to go on after an error of package netbox.
func outcomeOf(reason string, err error) controllers.Outcome {
	switch {
	case errors.Is(err, netbox.ErrDryRun):
		return controllers.Pending()
	case errors.Is(err, netbox.ErrInvalid):
		return controllers.Invalid(reason, err)
	case netbox.MayClear(err):
		return controllers.Waiting(reason, err.Error())
	}
	return controllers.Failed(reason, err)
}

// wording keeps the message of a condition that is already True for the same
// reason, so that taking over from netbox-operator costs no write.
func wording(obj object, conditionType, reason, message string) string {
	if c := meta.FindStatusCondition(*obj.Conditions(), conditionType); c != nil && c.Status == metav1.ConditionTrue && c.Reason == reason {
		return c.Message
	}
	return message
}

func affirm(obj object, conditionType, reason, message string) {
	conditions.Set(obj, conditions.True(conditionType, reason, wording(obj, conditionType, reason, message)))
}

func done(obj object, reason, message string) controllers.Outcome {
	return controllers.Done(reason, wording(obj, conditions.Ready, reason, message))
}

func annotate(obj metav1.Object, key, value string) {
	m := metav1.ObjectMeta{Annotations: obj.GetAnnotations()}
	metav1.SetMetaDataAnnotation(&m, key, value)
	obj.SetAnnotations(m.Annotations)
}
