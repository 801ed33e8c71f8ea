package invariant_test

import (
	"errors"
	"fmt"
	"testing"

	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/controllers/baremetalctrl"
	"github.com/netclaim/netclaim/controllers/clusterapictrl"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
	"github.com/netclaim/netclaim/internal/invariant"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	netboxv1 "github.com/netclaim/netclaim/netbox/api/v1"
	"github.com/netclaim/netclaim/netbox/netboxtest"
	ovnv1 "github.com/netclaim/netclaim/ovn/api/v1"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

func ExampleMatch() {
	a, b, c := invariant.Holding{Owner: "a", Value: "10.0.0.1"}, invariant.Holding{Owner: "b", Value: "10.0.0.2"}, invariant.Holding{Owner: "c", Value: "10.0.0.3"}
	fmt.Println(invariant.Match("NetBox", []invariant.Holding{a, b}, []invariant.Holding{a, a, c}))
	// Output:
	// duplicate: NetBox has 10.0.0.1 for a more than once
	// missing: NetBox lacks 10.0.0.2 for b
	// leak: NetBox has 10.0.0.3 for c
}

func TestDisjointFindsEveryKindOfOverlap(t *testing.T) {
	for values, overlap := range map[[2]string]bool{
		{"10.0.0.1", "10.0.0.1/32"}: true, {"10.0.0.0/24", "10.0.0.16/28"}: true, {"10.0.0.1-10.0.0.3", "10.0.0.3"}: true, {"s1", "s1"}: true,
		{"10.0.0.1", "10.0.0.2"}: false, {"10.0.0.0/24", "10.0.1.0/24"}: false, {"::/0", "10.0.0.1"}: false, {"s1", "s2"}: false,
	} {
		if err := invariant.Disjoint([]invariant.Holding{{"a", values[0]}, {"b", values[1]}}); overlap != (err != nil) {
			t.Errorf("%v: %v", values, err)
		}
	}
}

func TestFlatFindsEachKindOfGrowth(t *testing.T) {
	before := invariant.Footprint{Goroutines: 100, Heap: 5, Resident: 50}
	testkit.Must(t, invariant.Flat(before, invariant.Footprint{Goroutines: 104, Heap: 5.5, Resident: 53}))
	testkit.Fails(t, invariant.Flat(before, invariant.Footprint{Goroutines: 120, Heap: 8, Resident: 70}), nil, "goroutines", "heap", "resident")
}

func cluster(t *testing.T, objects ...client.Object) client.WithWatch {
	scheme, kinds := runtime.NewScheme(), runtime.NewSchemeBuilder(corev1.AddToScheme, netboxv1.AddToScheme, v1beta1.AddToScheme, ovnv1.AddToScheme,
		ovnkube.AddToScheme, ocpnetv1.Install, baremetalctrl.AddToScheme, clusterapictrl.AddToScheme)
	testkit.Must(t, kinds.AddToScheme(scheme))
	return fake.NewClientBuilder().WithScheme(scheme).WithObjects(objects...).Build()
}

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: "ns", Name: name, UID: types.UID(name)}
}

func TestARuleFindsWhatLastsOnlyAMoment(t *testing.T) {
	claim := func(name, value string) *netboxv1.PrefixClaim {
		return &netboxv1.PrefixClaim{ObjectMeta: named(name), Status: netboxv1.PrefixClaimStatus{Prefix: value}}
	}
	a, b, breaches := claim("a", "10.0.0.0/24"), claim("b", "10.0.0.0/25"), make(chan error, 9)
	c := cluster(t, a)
	defer invariant.Always(c, func(err error) { breaches <- err }, invariant.NetBoxRules("ns")...)()
	testkit.Must(t, errors.Join(c.Create(t.Context(), b), c.Delete(t.Context(), b)))
	testkit.Fails(t, <-breaches, nil, "duplicate", "ns/a", "ns/b")
	a.Status.Prefix = "10.0.1.0/24"
	testkit.Must(t, c.Update(t.Context(), a))
	testkit.Fails(t, <-breaches, nil, "changed: ns/a")
}

func TestEachDomainFindsALeak(t *testing.T) {
	ctx := t.Context()
	t.Run("in NetBox", func(t *testing.T) {
		sim := netboxtest.NewServer(netboxtest.Options{})
		defer sim.Close()
		sim.Add(netboxtest.Object{Kind: netbox.Address, Value: "10.0.0.1/32", Description: "ns/gone // "})
		testkit.Fails(t, invariant.NetBox(ctx, cluster(t), sim, "ns"), nil, "leak", "ns/gone")
		testkit.Fails(t, invariant.ClusterAPI(ctx, cluster(t), sim, "ns"), nil, "leak", "ns/gone")
	})
	t.Run("in Neutron", func(t *testing.T) {
		sim := neutrontest.NewServer(neutrontest.Options{})
		defer sim.Close()
		sim.AddAddress(sim.AddExternalNetwork("public", "203.0.113.0/24"), "", floatingip.Mark{Owner: floatingip.Owner{Instance: "us", Namespace: "ns", Name: "gone"}}.String())
		testkit.Fails(t, invariant.FloatingIP(ctx, cluster(t), sim, "us", "ns"), nil, "leak", "gone")
	})
	t.Run("in OVN", func(t *testing.T) {
		server := ovntest.Start(t, ovntest.Options{})
		_, err := server.Nbctl("create", "Logical_Router", "name=gone", `external_ids={"netclaim:instance"=us,"netclaim:kind"=VPC,"netclaim:name"=gone}`)
		testkit.Must(t, err)
		testkit.Fails(t, invariant.OVN(ctx, cluster(t), server, "us", client.InNamespace("ns"), client.InNamespace("")), nil, "leak", "VPC gone")
	})
	t.Run("in an EgressIP", func(t *testing.T) {
		left := &ovnkube.EgressIP{ObjectMeta: named("egressip-gone"), Spec: ovnkube.EgressIPSpec{EgressIPs: []string{"10.0.0.1"}}}
		testkit.Fails(t, invariant.Egress(ctx, cluster(t, left)), nil, "leak", "gone")
	})
	t.Run("in a tenant's namespace", func(t *testing.T) {
		bmc := redfishtest.NewServer(redfishtest.Options{})
		defer bmc.Close()
		testkit.Fails(t, invariant.Baremetal(ctx, cluster(t, &corev1.Secret{ObjectMeta: named("s1-proxy")}), bmc, "broker", "ns"), nil, "leak", "ns/s1")
	})
}
