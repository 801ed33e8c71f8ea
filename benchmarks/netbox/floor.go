package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/netbox"
)

// bulk allocates n marked objects in one request.
func (r *bench) bulk(ctx context.Context, kind netbox.Kind, parentID int64, n int) ([]netbox.Object, error) {
	writes := make([]netbox.Write, n)
	for i := range writes {
		description, _ := netbox.Owner{Namespace: r.namespace, Name: fmt.Sprint("claim-", i)}.Describe("")
		writes[i] = netbox.Write{
			Length: families[kind].length, Description: description, Comments: description,
			CustomFields: map[string]json.RawMessage{netbox.DefaultHashField: fmt.Appendf(nil, `"%040d"`, i)},
		}
	}
	return r.metered.Allocate(ctx, kind, parentID, writes)
}

// floor creates n claims and then makes only the writes that serving them
// takes: a finalizer on and off, the allocation, a child, two statuses and
// three events. It reads nothing and decides nothing.
func (r *bench) floor(ctx context.Context, kind netbox.Kind, n int) (rig.Cost, error) {
	parentID, err := r.prepare(ctx)
	if err != nil {
		return rig.Cost{}, err
	}
	c, f := r.Metered, families[kind]
	patch := func(format string, args ...any) client.Patch {
		return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
	}
	condition := func(name string) string {
		return fmt.Sprintf(`{"type":%q,"status":"True","reason":"Served","message":"The value is in NetBox","observedGeneration":1,"lastTransitionTime":%q}`,
			name, time.Now().UTC().Format(time.RFC3339))
	}
	event := func(about *unstructured.Unstructured) error {
		return c.Create(ctx, &corev1.Event{
			ObjectMeta:     metav1.ObjectMeta{Namespace: r.namespace, GenerateName: about.GetName() + "."},
			InvolvedObject: corev1.ObjectReference{Kind: about.GetKind(), Namespace: r.namespace, Name: about.GetName(), UID: about.GetUID()},
			Reason:         "Served", Message: "The value is in NetBox", Type: corev1.EventTypeNormal,
		})
	}
	return r.Measure(ctx, func() error {
		claims := make([]*unstructured.Unstructured, n)
		if err := rig.Each(n, func(i int) error {
			claims[i] = r.claim(kind, i)
			return errors.Join(r.Plane.Client.Create(ctx, claims[i]),
				c.Patch(ctx, claims[i], patch(`{"metadata":{"finalizers":[%q]}}`, netbox.AllocationFinalizerName)))
		}); err != nil {
			return err
		}
		objects, err := r.bulk(ctx, kind, parentID, n)
		if err != nil {
			return err
		}
		return rig.Each(n, func(i int) error {
			claim, o := claims[i], objects[i]
			child := r.resource(f.child, i, fields{f.value: o.Value.String(), "customFields": fields{netbox.DefaultHashField: fmt.Sprintf("%040d", i)}})
			child.SetFinalizers([]string{netbox.IpAddressFinalizerName})
			child.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(claim, claim.GroupVersionKind())})
			return errors.Join(
				c.Create(ctx, child),
				c.Status().Patch(ctx, child, patch(`{"status":{"id":%d,"url":%q,"conditions":[%s]}}`, o.ID, o.URL, condition("Ready"))),
				c.Patch(ctx, claim, patch(`{"metadata":{"finalizers":null}}`)),
				c.Status().Patch(ctx, claim, patch(`{"status":{%q:%q,"conditions":[%s,%s]}}`, f.value, o.Value, condition("Assigned"), condition("Ready"))),
				event(child), event(claim), event(claim),
			)
		})
	}, func() bool { return true })
}
