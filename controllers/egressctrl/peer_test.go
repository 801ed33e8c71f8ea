package egressctrl_test

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/controllers/egressctrl"
	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/internal/testkit"
)

func decode[T any](t testing.TB, data []byte) []*T {
	t.Helper()
	docs, err := controllertest.Decode[T](data)
	testkit.Must(t, err)
	return docs
}

func ourCRD(t testing.TB) *apiextensionsv1.CustomResourceDefinition {
	data, err := fs.ReadFile(crd.FS, poolCRD)
	testkit.Must(t, err)
	return decode[apiextensionsv1.CustomResourceDefinition](t, data)[0]
}

func TestOurCRDAcceptsAllThatThePeersDoes(t *testing.T) {
	theirs, ours := decode[apiextensionsv1.CustomResourceDefinition](t, testkit.Read(t, testkit.PeerData(t, "egress", poolCRD)))[0].Spec, ourCRD(t).Spec
	testkit.Equal(t, []any{theirs.Group, theirs.Names, theirs.Scope, theirs.Versions[0].Name, theirs.Versions[0].Subresources},
		[]any{ours.Group, ours.Names, ours.Scope, ours.Versions[0].Name, ours.Versions[0].Subresources})
	accepts(t, "", *theirs.Versions[0].Schema.OpenAPIV3Schema, *ours.Versions[0].Schema.OpenAPIV3Schema)
}

func accepts(t *testing.T, path string, theirs, ours apiextensionsv1.JSONSchemaProps) {
	for name, field := range theirs.Properties {
		accepts(t, path+"."+name, field, ours.Properties[name])
	}
	if theirs.Items != nil && ours.Items != nil {
		accepts(t, path+"[]", *theirs.Items.Schema, *ours.Items.Schema)
	}
	for _, name := range ours.Required {
		if !slices.Contains(theirs.Required, name) {
			t.Errorf("only ours requires %s.%s", path, name)
		}
	}
	if strings.HasSuffix(path, ".CIDR") {
		acceptsCIDRs(t, regexp.MustCompile(theirs.Pattern), regexp.MustCompile(ours.Pattern))
		ours.Pattern = theirs.Pattern
	}
	if theirs.XListType == nil && ours.XListType != nil && *ours.XListType == "atomic" {
		ours.XListType = nil // the default
	}
	for _, s := range []*apiextensionsv1.JSONSchemaProps{&theirs, &ours} {
		s.Description, s.Properties, s.Items, s.Required = path, nil, nil, nil
	}
	testkit.Equal(t, theirs, ours)
}

func acceptsCIDRs(t *testing.T, theirs, ours *regexp.Regexp) {
	for n := range 300 {
		for _, format := range []string{"%d.0.0.0/8", "0.%d.0.0/8", "0.0.%d.0/8", "0.0.0.%d/8", "0.0.0.%03d/8", "10.0.0.0/%d"} {
			if cidr := fmt.Sprintf(format, n); theirs.MatchString(cidr) != ours.MatchString(cidr) {
				t.Errorf("the two differ on %s", cidr)
			}
		}
	}
}

func (c *cluster) applySamples(names ...string) {
	for _, name := range names {
		data := testkit.Read(c, testkit.PeerData(c, "egress", "samples", name))
		for i, obj := range decode[unstructured.Unstructured](c, data) {
			if obj.GetKind() == "Namespace" {
				c.createNamespace(decode[corev1.Namespace](c, data)[i])
			} else {
				c.create(obj)
			}
		}
	}
}

func TestThePeersSamplesAreServed(t *testing.T) {
	testkit.PeerData(t)
	const worker, zone = "node-role.kubernetes.io/worker", "failure-domain.beta.kubernetes.io/zone"
	for _, pool := range []string{"egressIPAM-baremetal.yaml", "redhatcop_v1alpha1_egressipam_baremetal.yaml"} {
		t.Run(pool, func(t *testing.T) {
			c := newCluster(t, egress.OpenShiftSDN)
			c.node("gateway", map[string]string{worker: "", "egressGateway": "true"})
			c.applySamples(pool, "namespace-baremetal.yaml")
			c.run()
			c.serves("egressipam-baremetal-test=192.169.0.1 egressipam-baremetal-test2=192.169.0.2")
			c.carries("gateway=192.169.0.0/24", "")
		})
	}
	for _, pool := range []string{"egressIPAM-AWS.yaml", "redhatcop_v1alpha1_egressipam_aws.yaml"} {
		t.Run(pool, func(t *testing.T) {
			c := newCluster(t, egress.OpenShiftSDN)
			sim := c.onCloud("AWS")
			c.credentials(sim.Secret)
			for name, network := range map[string]string{"us-west-2a": "10.0.128.", "us-west-2b": "10.0.160.", "us-west-2c": "10.0.192."} {
				sim.AddSubnet(network + "0/19")
				c.node(name, map[string]string{worker: "", zone: name})
				c.machine(name, sim.AddMachine(network+"4"), 9)
			}
			c.applySamples(pool, "namespace-AWS.yaml", "erroneous-namespace-AWS.yaml")
			c.run()
			c.carries("us-west-2a=10.0.128.5,10.0.128.6 us-west-2b=10.0.160.5,10.0.160.6 us-west-2c=10.0.192.5,10.0.192.6", "")
			testkit.Contains(t, c.told("egressipam-aws-test-2", egress.ReasonInvalidPin), "11.0.128.7")
			testkit.Equal(t, nil, c.published()["egressipam-aws-test-2"])
		})
	}
	t.Run("Azure", func(t *testing.T) {
		c := newCluster(t, egress.OVNKubernetes)
		sim := c.onCloud("Azure")
		c.credentials(sim.Secret)
		sim.AddSubnet("10.0.32.0/19")
		c.node("worker", map[string]string{worker: ""})
		c.machine("worker", sim.AddMachine("10.0.32.4", "10.0.32.5", "10.0.32.6"), 255)
		c.applySamples("egressIPAM-Azure.yaml", "namespace-Azure.yaml")
		c.run()
		c.serves("egressipam-azure-test=10.0.32.7 egressipam-azure-test-1=10.0.32.9")
		c.carries("", "worker")
	})
}

func TestTakingOverChangesNoAddress(t *testing.T) {
	c := newCluster(t, egress.OpenShiftSDN)
	pool := usualPool()
	pool.Finalizers = []string{"EgressIPAM_controller"}
	c.create(pool)
	for name, addrs := range map[string][]string{"x": {"10.1.0.5", "10.2.0.5"}, "y": {"10.1.0.5", "10.2.0.6"}} {
		c.join(name, addrs...)
		c.patch(&ocpnetv1.NetNamespace{ObjectMeta: named(name)}, `{"egressIPs":[%q,%q]}`, addrs[0], addrs[1])
	}
	c.patch(&ocpnetv1.HostSubnet{ObjectMeta: named("a2")}, `{"egressIPs":["10.1.0.5"]}`)
	c.patch(&ocpnetv1.HostSubnet{ObjectMeta: named("b1")}, `{"egressIPs":["10.2.0.6","10.2.0.5"]}`)
	for _, name := range []string{"ReconcileSuccess", "ReconcileError"} {
		conditions.Set(pool, conditions.True(name, "LastReconcileCycle", ""))
	}
	testkit.Must(t, plane.Client.Status().Update(t.Context(), pool))
	dryRun := func() string {
		var out strings.Builder
		testkit.Must(t, egressctrl.DryRun(t.Context(), c.user(), nil, c.opts, &out))
		return out.String()
	}
	testkit.Contains(t, dryRun(), "Namespace x: AddressConflict: 10.1.0.5 is kept", "OpenShiftSDN: 0 writes held back, 2 problems")

	process := c.run()
	c.counts("2,2")
	testkit.Contains(t, c.told("y", egress.ReasonConflict), "10.1.0.5", "namespace x")
	testkit.Equal(t, 1, process.Writes()) // the status
	process.Stop()
	testkit.Must(t, plane.Client.Get(t.Context(), client.ObjectKeyFromObject(pool), pool))
	testkit.Equal(t, []string{"10.1.0.5-10.1.0.5", "10.2.0.5-10.2.0.6"}, pool.Status.Unmarked)

	c.join("z")
	testkit.Contains(t, dryRun(), `Namespace z: egressips "" -> "10.1.0.1,10.2.0.1"`, "HostSubnet a1: add 10.1.0.1", "4 writes held back")
	testkit.Must(t, c.isServing("x=10.1.0.5,10.2.0.5 y=10.1.0.5,10.2.0.6 z="))
}

// A crash before the first status leaves the same as a restore without status.
func TestOurPoolIsNotTakenForThePeersWhenItLacksAStatus(t *testing.T) {
	c := newCluster(t, egress.OpenShiftSDN)
	pool := usualPool()
	c.create(pool)
	c.patch(&ocpnetv1.HostSubnet{ObjectMeta: named("a2")}, `{"egressIPs":["10.1.0.5"]}`)
	process := c.run()
	c.counts("0,0")
	process.Stop()
	testkit.Must(t, plane.Client.Status().Patch(t.Context(), pool, client.RawPatch(types.MergePatchType, []byte(`{"status":null}`))))

	c.run()
	c.counts("0,0")
	testkit.Must(t, plane.Client.Get(t.Context(), client.ObjectKeyFromObject(pool), pool))
	testkit.Equal(t, false, pool.Status.TakenOver)
	c.carries("a2=10.1.0.5", "")
}
