package invariant

import (
	"context"
	"errors"
	"fmt"
	"path"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
)

// FloatingIPRules say that no two FloatingIPs have one address, and that none
// changes it.
func FloatingIPRules(namespace string) []Rule {
	return []Rule{lasting(&v1beta1.FloatingIPList{}, func(f *v1beta1.FloatingIP) []string { return []string{f.Status.FloatingIP} }, namespace)}
}

// FloatingIP checks that an instance has one address in Neutron for each
// FloatingIP of a namespace and no other, and that each is on the server of its
// Associate's node, or else on none.
func FloatingIP(ctx context.Context, c client.Reader, sim *neutrontest.Server, instance, namespace string) error {
	var (
		fips       v1beta1.FloatingIPList
		associates v1beta1.FloatingIPAssociateList
		nodes      corev1.NodeList
	)
	if err := errors.Join(list(ctx, c, namespace, &fips, &associates), list(ctx, c, "", &nodes)); err != nil {
		return err
	}
	serverOfNode, serverOfFIP := map[string]string{}, map[string]string{}
	for _, node := range nodes.Items {
		serverOfNode[node.Name] = path.Base(node.Spec.ProviderID)
	}
	for _, a := range associates.Items {
		serverOfFIP[a.Spec.FloatingIP] = serverOfNode[a.Spec.Node]
	}
	var want, got []Holding
	for _, f := range fips.Items {
		want = append(want, Holding{f.Name, fmt.Sprintf("%s on server %q", f.Status.FloatingIP, serverOfFIP[f.Name])})
	}
	for _, a := range sim.Addresses() {
		if mark, _ := floatingip.ParseMark(a.Description); mark.Instance == instance {
			got = append(got, Holding{mark.Name, fmt.Sprintf("%s on server %q", a.IP, a.At.Server)})
		}
	}
	return Match("Neutron", want, got)
}
