package floatingipctrl

import (
	"context"
	"errors"
	"maps"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/internal/watch"
)

// Each controller has indexes of its own, so that any can run without the others.
const (
	nodeIndex    = "floatingip.netclaim.io/node"
	holdersIndex = "floatingip.netclaim.io/holders"
	mirrorsIndex = "floatingip.netclaim.io/mirrors"
)

func request(namespace, name string) reconcile.Request {
	return reconcile.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: tidy(name)}}
}

// nodeChanges lets through a change of a node's labels, or else of its server.
func nodeChanges(ofLabels bool) builder.Predicates {
	return builder.WithPredicates(predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		old, node := e.ObjectOld.(*corev1.Node), e.ObjectNew.(*corev1.Node)
		if ofLabels {
			return !maps.Equal(old.Labels, node.Labels)
		}
		return !reflect.DeepEqual(floatingip.NodeOf(old), floatingip.NodeOf(node))
	}})
}

// SetupWithManager has the manager run the reconciler and the periodic check.
func (r *ReconcileFloatingIP) SetupWithManager(mgr manager.Manager) error {
	b, err := r.loop.Builder(mgr, r.opts.Workers)
	if err := errors.Join(err,
		index(mgr, nodeIndex, func(fip *v1beta1.FloatingIP) string { return fip.Spec.Node }),
		index(mgr, nodeIndex, func(a *v1beta1.FloatingIPAssociate) string { return a.Spec.Node }),
		index(mgr, holdersIndex, func(a *v1beta1.FloatingIPAssociate) string { return a.Spec.FloatingIP }),
	); err != nil {
		return err
	}
	// Listed at the start, and not when the first child asks for its Set.
	if _, err := mgr.GetCache().GetInformer(context.Background(), &v1beta1.FloatingIPSet{}); err != nil {
		return err
	}
	logger := mgr.GetLogger().WithName("floatingip-check")
	return b.
		Watches(&corev1.Node{}, handler.EnqueueRequestsFromMapFunc(r.onNode), nodeChanges(false)).
		Watches(&v1beta1.FloatingIPAssociate{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, obj client.Object) []reconcile.Request {
			return heldBy(obj.(*v1beta1.FloatingIPAssociate))
		}), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WatchesRawSource(&r.cloud.lines).
		WatchesRawSource(source.Func(func(ctx context.Context, q watch.Queue) error {
			go r.checkAlways(log.IntoContext(ctx, logger), mgr.Elected(), q)
			return nil
		})).
		Complete(r)
}

// heldBy leaves out a Set's Associate, which only mirrors its FloatingIP.
func heldBy(associate *v1beta1.FloatingIPAssociate) []reconcile.Request {
	if inSet(associate) {
		return nil
	}
	return []reconcile.Request{request(associate.Namespace, associate.Spec.FloatingIP)}
}

func (r *ReconcileFloatingIP) onNode(ctx context.Context, node client.Object) (requests []reconcile.Request) {
	var (
		fips       v1beta1.FloatingIPList
		associates v1beta1.FloatingIPAssociateList
		onNode     = client.MatchingFields{nodeIndex: node.GetName()}
	)
	watch.LogFailure(ctx, errors.Join(r.client.List(ctx, &fips, onNode), r.client.List(ctx, &associates, onNode)))
	// A Set takes the address from a node that has gone, which is no trouble.
	_, gone, _ := r.node(ctx, node.GetName())
	for i := range fips.Items {
		if fip := &fips.Items[i]; !gone || !inSet(fip) {
			requests = append(requests, request(fip.Namespace, fip.Name))
		}
	}
	for i := range associates.Items {
		requests = append(requests, heldBy(&associates.Items[i])...)
	}
	return requests
}

// SetupWithManager has the manager run the reconciler.
func (r *ReconcileFloatingIPSet) SetupWithManager(mgr manager.Manager) error {
	b, err := r.loop.Builder(mgr, r.workers)
	if err != nil {
		return err
	}
	return b.
		Watches(&corev1.Node{}, r.toSets(func(set *v1beta1.FloatingIPSet, node client.Object) bool {
			selector, err := floatingip.ParseSelector(set.Spec.NodeSelector)
			return err == nil && selector.Matches(labels.Set(node.GetLabels()))
		}), nodeChanges(true)).
		// A rival may have given up a node.
		Watches(&v1beta1.FloatingIPSet{}, r.toSets(func(set *v1beta1.FloatingIPSet, other client.Object) bool {
			return set.Name != other.GetName()
		}), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&v1beta1.FloatingIP{}, r.children.handler()).
		Watches(&v1beta1.FloatingIPAssociate{}, r.children.handler()).
		Complete(r)
}

// toSets passes an event to the Sets, in its namespace if it has one, that care.
func (r *ReconcileFloatingIPSet) toSets(cares func(*v1beta1.FloatingIPSet, client.Object) bool) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, obj client.Object) (requests []reconcile.Request) {
		var sets v1beta1.FloatingIPSetList
		watch.LogFailure(ctx, r.List(ctx, &sets, client.InNamespace(obj.GetNamespace()), client.UnsafeDisableDeepCopy))
		for i := range sets.Items {
			if set := &sets.Items[i]; cares(set, obj) {
				requests = append(requests, request(set.Namespace, set.Name))
			}
		}
		return requests
	})
}
