package floatingipctrl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
)

// summarize fills in a Set's status. Of its children's problems it names the
// first; the counts tell how many there are.
func summarize(set *v1beta1.FloatingIPSet, plan floatingip.SetPlan) controllers.Outcome {
	var reason, message string
	note := func(r, format string, args ...any) {
		if reason == "" {
			reason, message = r, fmt.Sprintf(format, args...)
		}
	}
	ready := func(fip *v1beta1.FloatingIP) bool {
		if c := conditions.Current(fip, conditions.Ready); c != nil && c.Status != metav1.ConditionTrue {
			note(c.Reason, "FloatingIP %s of node %s: %s", fip.Name, cmp.Or(fip.Spec.Node, "(none)"), c.Message)
		}
		return conditions.IsReady(fip) && fip.Status.Node == fip.Spec.Node
	}
	status := v1beta1.FloatingIPSetStatus{
		Matching: int32(len(plan.Members)), Spare: int32(len(plan.Spares)), ObservedGeneration: set.Generation, Conditions: set.Status.Conditions,
	}
	settled := len(plan.FloatingIPs)+len(plan.Associates)+len(plan.Leaving) == 0
	for _, m := range plan.Members {
		if m.Rival != "" {
			note(reasonConflict, "Node %s gets its floating IP of network %s from the older FloatingIPSet %s; change a nodeSelector", m.Node.Name, set.Spec.Network, m.Rival)
		}
		if m.FloatingIP != nil {
			status.Nodes = append(status.Nodes, m.Node.Name)
			if ready(m.FloatingIP) {
				status.Attached++
			}
		}
		settled = settled && m.Associate != nil && conditions.IsReady(m.Associate)
	}
	for _, fip := range slices.Concat(plan.Spares, plan.Leaving) {
		settled = ready(fip) && settled
	}
	set.Status = status
	switch {
	case reason != "":
		return controllers.Waiting(reason, message).After(0)
	case settled && status.Matching == 0 && len(set.Spec.NodeSelector) > 0:
		// In the form of kubectl get nodes -l, which shows what "role" stands for.
		selector, _ := floatingip.ParseSelector(set.Spec.NodeSelector) // the plan has checked it
		return controllers.Done("NoNodes", fmt.Sprintf("No node matches the label selector %v", selector))
	case settled && status.Attached == status.Matching:
		return controllers.Done(reasonAttached, "Every matching node has its floating IP")
	}
	return controllers.Waiting(reasonProgressing, "The Set's FloatingIPs are being served").After(0)
}

// announce emits one event for all the nodes that come, and one for all that go.
func (r *ReconcileFloatingIPSet) announce(set *v1beta1.FloatingIPSet, plan floatingip.SetPlan) {
	var added, removed []string
	for _, node := range arriving(plan) {
		added = append(added, node.Name)
	}
	for _, c := range plan.FloatingIPs {
		if c.Old != nil && c.Old.Spec.Node != "" && (c.New == nil || c.New.Spec.Node != c.Old.Spec.Node) {
			removed = append(removed, c.Old.Spec.Node)
		}
	}
	if len(added) > 0 {
		r.NormalEvent(set, "NodesAdded", "Giving a floating IP to %s", some(added))
	}
	if len(removed) > 0 {
		r.NormalEvent(set, "NodesRemoved", "Taking the floating IP from %s", some(removed))
	}
}

func some(names []string) string {
	const most = 3
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
