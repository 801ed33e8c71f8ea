package invariant_test

import (
	"testing"
	"testing/synctest"

	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	ocpnetv1 "github.com/openshift/api/network/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/internal/invariant"
	"github.com/netclaim/netclaim/internal/testkit"
	netboxv1 "github.com/netclaim/netclaim/netbox/api/v1"
	ovnv1 "github.com/netclaim/netclaim/ovn/api/v1"
)

func leased(name string) *v1alpha1.Baremetaldef {
	return &v1alpha1.Baremetaldef{ObjectMeta: named(name), Status: v1alpha1.BaremetaldefStatus{Lease: &v1alpha1.Lease{Loan: v1alpha1.Loan{User: "u"}}}}
}

func TestEachRuleAllowsOneHolderButNotTwo(t *testing.T) {
	const addr = "10.0.0.1"
	netbox, egress, ovn := invariant.NetBoxRules("ns"), invariant.EgressRules(), invariant.OVNRules("ns")
	baremetal := invariant.BaremetalRules(map[string]int{"u": 1}, "ns", "a", "b")
	for kind, test := range map[string]struct {
		rules []invariant.Rule
		first client.Object
	}{
		"IpAddressClaim": {netbox, &netboxv1.IpAddressClaim{Status: netboxv1.IpAddressClaimStatus{IpAddress: addr + "/32"}}},
		"IpRangeClaim":   {netbox, &netboxv1.IpRangeClaim{Status: netboxv1.IpRangeClaimStatus{IpRangeDotDecimal: addr + "-10.0.0.9"}}},
		"HostSubnet":     {egress, &ocpnetv1.HostSubnet{EgressIPs: []ocpnetv1.HostSubnetEgressIP{addr}}},
		"NetNamespace":   {egress, &ocpnetv1.NetNamespace{EgressIPs: []ocpnetv1.NetNamespaceEgressIP{addr}}},
		"EgressIP":       {egress, &ovnkube.EgressIP{Spec: ovnkube.EgressIPSpec{EgressIPs: []string{addr}}}},
		"FloatingIP":     {invariant.FloatingIPRules("ns"), &v1beta1.FloatingIP{Status: v1beta1.FloatingIPStatus{FloatingIP: addr}}},
		"IPAddress":      {invariant.ClusterAPIRules("ns"), &ipamv1.IPAddress{Spec: ipamv1.IPAddressSpec{Address: addr}}},
		"Subnet":         {ovn, &ovnv1.Subnet{Status: ovnv1.SubnetStatus{CIDRs: []ovnv1.CIDR{"10.0.0.0/24"}}}},
		"VPC":            {ovn, readyVPC(addr)},
		"Baremetaldef":   {baremetal, leased("")},
		"BareMetalHost":  {baremetal, &metal3.BareMetalHost{ObjectMeta: metav1.ObjectMeta{Name: "s1"}}},
	} {
		t.Run(kind, func(t *testing.T) {
			holder := func(id string) client.Object {
				obj, m := test.first.DeepCopyObject().(client.Object), named(id)
				if obj.GetName() != "" { // a host is told by its namespace
					m.Namespace, m.Name = id, obj.GetName()
				}
				obj.SetNamespace(m.Namespace)
				obj.SetName(m.Name)
				obj.SetUID(m.UID)
				return obj
			}
			c := cluster(t, holder("a"))
			breaches := breachesOf(t, c, test.rules, func(t *testing.T) { testkit.Must(t, c.Create(t.Context(), holder("b"))) })
			testkit.Equal(t, 1, len(breaches))
			testkit.Contains(t, breaches[0], kind+"List")
		})
	}
}

func TestALeaseMustNotEndBeforeItIsRevoked(t *testing.T) {
	server := leased("a")
	c := cluster(t, server)
	testkit.Equal(t, []string{"*v1alpha1.BaremetaldefList: the lease on a ended without a release"},
		breachesOf(t, c, invariant.BaremetalRules(map[string]int{"u": 1}, "ns"), func(t *testing.T) {
			server.Status.Lease = nil
			testkit.Must(t, c.Update(t.Context(), server))
		}))
}

func readyVPC(uplink string) *ovnv1.VPC {
	vpc := &ovnv1.VPC{}
	vpc.Spec.Namespaces, vpc.Status.UplinkAddresses = []string{"ns"}, []string{uplink}
	conditions.Set(vpc, conditions.True(conditions.Ready, "Built", ""))
	return vpc
}

// breachesOf returns what the rules report before and after a change.
func breachesOf(t *testing.T, c client.WithWatch, rules []invariant.Rule, change func(*testing.T)) (breaches []string) {
	synctest.Test(t, func(t *testing.T) {
		defer invariant.Always(c, func(err error) { breaches = append(breaches, err.Error()) }, rules...)()
		change(t)
		synctest.Wait()
	})
	return breaches
}
