package egressctrl_test

import (
	"fmt"
	"slices"
	"strings"

	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
)

// published has each namespace's addresses, as the plugin in use sees them.
func (c *cluster) published() map[string][]string {
	addrs := map[string][]string{}
	for _, n := range list[ocpnetv1.NetNamespace](c, &ocpnetv1.NetNamespaceList{}) {
		addrs[n.Name] = egress.GetNetNamespaceEgressIPsAsStrings(n.EgressIPs)
	}
	for _, e := range list[ovnkube.EgressIP](c, &ovnkube.EgressIPList{}) {
		name := e.Spec.NamespaceSelector.MatchLabels[corev1.LabelMetadataName]
		addrs[name] = append(addrs[name], e.Spec.EgressIPs...)
	}
	return addrs
}

// serves waits until the namespaces are these, each as name=annotation with
// /published if that differs.
func (c *cluster) serves(want string) {
	c.Helper()
	controllertest.Eventually(c, func() error { return c.isServing(want) })
}

func (c *cluster) isServing(want string) error {
	var shown []string
	published := c.published()
	for _, ns := range c.namespaces() {
		value := ns.Annotations[egress.NamespaceAssociationAnnotation]
		text := ns.Name + "=" + value
		if addrs := strings.Join(published[ns.Name], ","); addrs != value {
			text += "/" + addrs
		}
		shown = append(shown, text)
		delete(published, ns.Name)
	}
	for name := range published {
		shown = append(shown, name+" lingers")
	}
	return is(want, strings.Join(shown, " "))
}

// carries waits until the HostSubnets' entries are as given for OpenShiftSDN, or
// the labelled nodes as given for OVN-Kubernetes.
func (c *cluster) carries(sdn, ovn string) {
	c.Helper()
	controllertest.Eventually(c, func() error { return c.isCarrying(sdn, ovn) })
}

func (c *cluster) isCarrying(sdn, ovn string) error {
	var shown []string
	if c.plugin == egress.OVNKubernetes {
		for _, n := range list[corev1.Node](c, &corev1.NodeList{}, client.HasLabels{egress.AssignableLabel}) {
			shown = append(shown, n.Name)
		}
		return is(ovn, strings.Join(shown, " "))
	}
	for _, h := range list[ocpnetv1.HostSubnet](c, &ocpnetv1.HostSubnetList{}) {
		entries := append(egress.GetHostSubnetCIDRsAsStrings(h.EgressCIDRs), egress.GetHostHostSubnetEgressIPsAsStrings(h.EgressIPs)...)
		if slices.Sort(entries); len(entries) > 0 {
			shown = append(shown, h.Name+"="+strings.Join(entries, ","))
		}
	}
	return is(sdn, strings.Join(shown, " "))
}

func is(want, got string) error {
	if got != want {
		return fmt.Errorf("got %q, want %q", got, want)
	}
	return nil
}

// counts waits until pool p is Ready with these counts of used addresses.
func (c *cluster) counts(used string) {
	c.Helper()
	controllertest.Eventually(c, func() error {
		pool := c.pool()
		return is("true "+used, fmt.Sprint(conditions.IsReady(pool), " ", pool.Status.Summary.Used))
	})
}

// told waits for a Warning in a namespace, and returns its message.
func (c *cluster) told(namespace, reason string) (message string) {
	c.Helper()
	controllertest.Eventually(c, func() error {
		events := list[corev1.Event](c, &corev1.EventList{}, client.InNamespace(namespace), client.MatchingFields{"reason": reason, "type": "Warning"})
		if len(events) == 0 {
			return fmt.Errorf("%s has no event %s", namespace, reason)
		}
		message = events[len(events)-1].Message
		return nil
	})
	return message
}
