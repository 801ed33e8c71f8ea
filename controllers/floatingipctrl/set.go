package floatingipctrl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
)

// catchUp is the pause that lets the cache see the Set's writes.
const catchUp = 5 * time.Millisecond

// ReconcileFloatingIPSet reconciles FloatingIPSets. Get one from [New].
type ReconcileFloatingIPSet struct {
	client.Client
	loop controllers.Loop[*v1beta1.FloatingIPSet]
	// cloud is nil in a process without credentials.
	cloud    *cloud
	children *children
	workers  int
}

func newSets(mgr manager.Manager, c *cloud, workers int) *ReconcileFloatingIPSet {
	r := &ReconcileFloatingIPSet{Client: mgr.GetClient(), cloud: c, workers: workers}
	r.children = &children{cache: r.Client, bySet: map[client.ObjectKey]*brood{}}
	r.loop = controllers.Loop[*v1beta1.FloatingIPSet]{
		Client: r.Client, Recorder: controllers.NewRecorder(mgr),
		Sync: r.sync, Finalizer: v1beta1.SetFinalizer, Finalize: r.sync, Gone: r.children.forget,
		Quiet: func(_ *v1beta1.FloatingIPSet, c metav1.Condition) bool { return c.Reason == reasonProgressing },
	}
	return r
}

// Reconcile implements [reconcile.Reconciler].
func (r *ReconcileFloatingIPSet) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	return r.loop.Reconcile(ctx, req)
}

// sync also finalizes: a Set that is being deleted matches no node.
func (r *ReconcileFloatingIPSet) sync(ctx context.Context, set *v1beta1.FloatingIPSet) controllers.Outcome {
	if r.children.lagging(ctx, client.ObjectKeyFromObject(set)) {
		return controllers.Pending().After(catchUp)
	}
	plan, err := r.plan(ctx, set)
	if err != nil {
		return outcomeOf(err)
	}
	if err := r.apply(ctx, set, plan); err != nil {
		return controllers.Failed(reasonKubernetes, err)
	}
	if plan.TakingOver {
		r.NormalEvent(set, "TakenOver", "Took over %d children from openstack-fip-controller", len(plan.FloatingIPs)+len(plan.Associates))
		return controllers.Pending().After(catchUp)
	}
	r.announce(set, plan)
	outcome := summarize(set, plan)
	if err := r.release(ctx, plan.Release); err != nil {
		if outcome = outcomeOf(err); outcome.Delay() == 0 {
			return outcome.After(controllers.PollInterval) // no watch tells a Set of Neutron
		}
	}
	return outcome
}

func (r *ReconcileFloatingIPSet) plan(ctx context.Context, set *v1beta1.FloatingIPSet) (_ floatingip.SetPlan, err error) {
	state := floatingip.SetState{Set: set}
	if r.cloud != nil {
		if state.Addresses, err = r.cloud.AddressesOfSet(ctx, set.Namespace, set.Name, set.Spec.Network); err != nil {
			return floatingip.SetPlan{}, err
		}
	}
	var (
		nodes      corev1.NodeList
		sets       v1beta1.FloatingIPSetList
		fips       v1beta1.FloatingIPList
		associates v1beta1.FloatingIPAssociateList
		// The plan changes nothing that it is given.
		here = &client.ListOptions{Namespace: set.Namespace, UnsafeDisableDeepCopy: new(true)}
	)
	selector, _ := floatingip.ParseSelector(set.Spec.NodeSelector) // the plan reports it
	err = errors.Join(
		r.List(ctx, &nodes, &client.ListOptions{LabelSelector: selector, UnsafeDisableDeepCopy: new(true)}),
		r.List(ctx, &sets, here), r.List(ctx, &fips, here), r.List(ctx, &associates, here))
	if err != nil {
		return floatingip.SetPlan{}, err
	}
	state.Nodes, state.Sets, state.FloatingIPs, state.Associates = nodes.Items, sets.Items, fips.Items, associates.Items
	return floatingip.PlanSet(state)
}

func (r *ReconcileFloatingIPSet) apply(ctx context.Context, set *v1beta1.FloatingIPSet, plan floatingip.SetPlan) error {
	if r.cloud != nil {
		r.cloud.Expect(arriving(plan)...)
	}
	key := client.ObjectKeyFromObject(set)
	return errors.Join(write(ctx, r.Client, r.children, key, plan.FloatingIPs), write(ctx, r.Client, r.children, key, plan.Associates))
}

// arriving returns the nodes that the plan gives a FloatingIP.
func arriving(plan floatingip.SetPlan) (nodes []floatingip.Node) {
	given := map[*v1beta1.FloatingIP]bool{}
	for _, c := range plan.FloatingIPs {
		given[c.New] = c.New != nil && (c.Old == nil || c.Old.Spec.Node != c.New.Spec.Node)
	}
	for _, m := range plan.Members {
		if given[m.FloatingIP] {
			nodes = append(nodes, m.Node)
		}
	}
	return nodes
}

func (r *ReconcileFloatingIPSet) release(ctx context.Context, claims []floatingip.Claim) error {
	return each(claims, func(claim floatingip.Claim) error {
		got, err := r.cloud.Release(ctx, claim)
		r.cloud.freed(got.Steps, "")
		return err
	})
}

// AttachFIPToNode makes a node's FloatingIP and Associate now, as Reconcile
// would, unless it has them. It fails if the Set does not serve that node.
func (r *ReconcileFloatingIPSet) AttachFIPToNode(ctx context.Context, set *v1beta1.FloatingIPSet, node corev1.Node) error {
	if err := r.children.wait(ctx, client.ObjectKeyFromObject(set)); err != nil {
		return err
	}
	plan, err := r.plan(ctx, set)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(plan.Members, func(m floatingip.Member) bool { return m.Node.Name == node.Name })
	if i < 0 || plan.Members[i].FloatingIP == nil {
		return fmt.Errorf("FloatingIPSet %s does not match node %s, or cannot serve it yet", set.Name, node.Name)
	}
	m := plan.Members[i]
	return r.apply(ctx, set, floatingip.SetPlan{
		Members: []floatingip.Member{m}, FloatingIPs: making(plan.FloatingIPs, m.FloatingIP), Associates: making(plan.Associates, m.Associate),
	})
}

func making[T floatingip.Child[T]](changes []floatingip.Change[T], child T) []floatingip.Change[T] {
	return slices.DeleteFunc(changes, func(c floatingip.Change[T]) bool { return child == nil || c.New != child })
}

// NormalEvent emits an event of type Normal on a Set.
func (r *ReconcileFloatingIPSet) NormalEvent(set *v1beta1.FloatingIPSet, reason, messageFmt string, args ...any) {
	r.loop.Recorder.Recorder().Eventf(set, corev1.EventTypeNormal, reason, messageFmt, args...)
}

// WarningEvent emits an event of type Warning on a Set.
func (r *ReconcileFloatingIPSet) WarningEvent(set *v1beta1.FloatingIPSet, reason, messageFmt string, args ...any) {
	r.loop.Recorder.Recorder().Eventf(set, corev1.EventTypeWarning, reason, messageFmt, args...)
}
