package floatingipctrl

import (
	"context"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/internal/watch"
)

func (r *ReconcileFloatingIP) checkAlways(ctx context.Context, elected <-chan struct{}, q watch.Queue) {
	// A manager that warms up starts its sources before it leads.
	select {
	case <-ctx.Done():
	case <-elected:
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(r.opts.CheckInterval):
		}
		if err := r.check(ctx, q); err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Cannot compare the floating IPs with Neutron")
		}
	}
}

// check lists the project's addresses once, and has every FloatingIP compared
// with that list. If the list fails, all stay as they are.
func (r *ReconcileFloatingIP) check(ctx context.Context, q watch.Queue) error {
	var fips v1beta1.FloatingIPList
	if err := errors.Join(r.cloud.Refresh(ctx), r.client.List(ctx, &fips, client.UnsafeDisableDeepCopy)); err != nil {
		return err
	}
	swept, err := r.cloud.Sweep(ctx, r.existing)
	for _, a := range swept.Released {
		log.FromContext(ctx).Info("Released a floating IP that a late request left", "address", a.IP, "description", a.Description)
		r.cloud.freed([]floatingip.Step{{Action: floatingip.Delete, Address: a}}, "")
	}
	for _, a := range swept.Kept {
		log.FromContext(ctx).Info("A floating IP has no FloatingIP; restore that, or release the address", "address", a.IP, "description", a.Description)
	}
	for _, fip := range fips.Items {
		inLine := slices.ContainsFunc(fip.Status.Conditions, func(c metav1.Condition) bool { return slices.Contains(shared, c.Reason) })
		if !inLine || fip.DeletionTimestamp != nil {
			q.Add(request(fip.Namespace, fip.Name))
		}
	}
	return err
}

// existing asks the API server, since a stale cache must not cost an address.
func (r *ReconcileFloatingIP) existing(ctx context.Context, namespace string) (names []string, _ error) {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(v1beta1.GroupVersion.WithKind("FloatingIPList"))
	err := r.live.List(ctx, &list, client.InNamespace(namespace))
	for _, fip := range list.Items {
		names = append(names, fip.Name)
	}
	return names, err
}
