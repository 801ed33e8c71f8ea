package egressctrl_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"testing"

	ocpconfigv1 "github.com/openshift/api/config/v1"
	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/controllers/egressctrl"
	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
	"github.com/netclaim/netclaim/egress/aws"
	"github.com/netclaim/netclaim/egress/azure"
	"github.com/netclaim/netclaim/egress/egresstest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/simtest"
)

func newManager(t testing.TB, cfg *rest.Config) manager.Manager {
	mgr, err := manager.New(cfg, manager.Options{
		Scheme: runtime.NewScheme(), Metrics: metricsserver.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
	})
	testkit.Must(t, err)
	return mgr
}

func (c *cluster) runsOn(plane *controllertest.ControlPlane, platform ocpconfigv1.PlatformType) {
	infrastructure := &ocpconfigv1.Infrastructure{ObjectMeta: named("cluster")}
	testkit.Must(c, plane.Client.Create(c.Context(), infrastructure))
	infrastructure.Status = ocpconfigv1.InfrastructureStatus{
		ControlPlaneTopology: ocpconfigv1.HighlyAvailableTopologyMode, InfrastructureTopology: ocpconfigv1.HighlyAvailableTopologyMode,
		PlatformStatus: &ocpconfigv1.PlatformStatus{Type: platform},
	}
	testkit.Must(c, plane.Client.Status().Update(c.Context(), infrastructure))
}

// onCloud puts the cluster on a simulator, with no credentials yet.
func (c *cluster) onCloud(platform ocpconfigv1.PlatformType) *egresstest.Cloud {
	sim := map[ocpconfigv1.PlatformType]func() *egresstest.Cloud{"AWS": egresstest.NewAWS, "Azure": egresstest.NewAzure}[platform]()
	c.Cleanup(sim.Close)
	c.runsOn(plane, platform)
	c.opts.Namespace = "default"
	c.clouds = egressctrl.Clouds{
		"AWS": func(_ *ocpconfigv1.PlatformStatus, secret map[string][]byte) (egress.Cloud, error) {
			return aws.Connect(&ocpconfigv1.PlatformStatus{AWS: &ocpconfigv1.AWSPlatformStatus{
				Region: "eu-west-1", ServiceEndpoints: []ocpconfigv1.AWSServiceEndpoint{{Name: "ec2", URL: sim.URL}},
			}}, secret)
		},
		"Azure": func(_ *ocpconfigv1.PlatformStatus, secret map[string][]byte) (egress.Cloud, error) {
			return azure.New(secret, azure.Options{ResourceGroup: egresstest.ResourceGroup, Endpoint: sim.URL, TLS: sim.TLSConfig()})
		},
	}
	return sim
}

func (c *cluster) machine(node, providerID string, capacity int) {
	c.patch(&corev1.Node{ObjectMeta: named(node)}, `{"spec":{"providerID":%q},"metadata":{"annotations":{"cloud.network.openshift.io/egress-ipconfig":%q}}}`,
		providerID, fmt.Sprintf(`[{"interface":"nic","ifaddr":{"ipv4":"10.0.0.0/8"},"capacity":{"ip":%d}}]`, capacity))
}

func (c *cluster) credentials(data map[string][]byte) *corev1.Secret {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: egressctrl.CredentialsSecret}, Data: data}
	c.create(secret)
	c.Cleanup(func() { testkit.Must(c, plane.Client.Delete(context.WithoutCancel(c.Context()), secret)) })
	return secret
}

func (c *cluster) failsWith(part string) (message string) {
	c.Helper()
	controllertest.Eventually(c, func() error {
		if ready := conditions.Current(c.pool(), conditions.Ready); ready != nil {
			message = ready.Message
		}
		if !strings.Contains(message, part) {
			return fmt.Errorf("the pool says %q", message)
		}
		return nil
	})
	return message
}

func TestOnACloudOnlyKnownFreeAddressesAreGivenOut(t *testing.T) {
	for platform, key := range map[ocpconfigv1.PlatformType]string{"AWS": "aws_access_key_id", "Azure": "azure_client_id"} {
		t.Run(string(platform), func(t *testing.T) {
			c := newCluster(t, egress.OpenShiftSDN)
			sim := c.onCloud(platform)
			sim.AddSubnet("10.1.0.0/24")
			sim.AddSubnet("10.2.0.0/24")
			c.machine("a1", sim.AddMachine("10.1.0.4"), 9)
			c.machine("b1", sim.AddMachine("10.2.0.5"), 1)
			incomplete := maps.Clone(sim.Secret)
			delete(incomplete, key)
			secret := c.credentials(incomplete)
			c.create(usualPool())
			c.join("x")
			c.run()

			if message := c.failsWith("the secret has no " + key); strings.Contains(message, "simulated") {
				t.Error(message)
			}
			c.told("x", egress.ReasonCloudUnavailable)
			sim.SetFault(simtest.After(1, egresstest.Forbid))
			secret.Data = sim.Secret
			testkit.Must(t, plane.Client.Update(t.Context(), secret))
			c.failsWith("uthoriz")
			testkit.Must(t, c.isServing("x="))
			sim.SetFault(nil)
			c.serves("x=10.1.0.5,10.2.0.4")
			c.counts("1,1")

			sim.AddMachine("10.1.0.6")
			c.join("y")
			c.serves("x=10.1.0.5,10.2.0.4 y=10.1.0.7,10.2.0.6")
			testkit.Contains(t, c.told("y", egress.ReasonNotPlaced), "10.2.0.6", "capacity")
			c.carries("a1=10.1.0.5,10.1.0.7 b1=10.2.0.4", "")
		})
	}
}

func TestAMigrationToOVNKeepsEveryAddress(t *testing.T) {
	c := newCluster(t, egress.OpenShiftSDN)
	c.create(usualPool())
	c.join("x", "10.1.0.7", "10.2.0.7")
	mgr := newManager(t, c.user())
	testkit.Must(t, egressctrl.Setup(mgr, nil, c.opts))
	ended := make(chan error)
	go func() { ended <- mgr.Start(t.Context()) }()
	c.carries("a1=10.1.0.7 b1=10.2.0.7", "")

	network := &ocpconfigv1.Network{ObjectMeta: named("cluster")}
	c.patch(network, `{"status":{"migration":{"networkType":"OVNKubernetes"}}}`)
	c.failsWith("another network plugin")
	migrated := &ovnkube.EgressIP{ObjectMeta: named("egressip-x"), Spec: ovnkube.EgressIPSpec{
		EgressIPs: []string{"10.1.0.7", "10.2.0.7"}, NamespaceSelector: metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: "x"}},
	}}
	c.create(migrated)
	c.patch(&ocpnetv1.NetNamespace{ObjectMeta: named("x")}, `{"egressIPs":null}`)
	for _, name := range []string{"a1", "b1"} {
		c.patch(&ocpnetv1.HostSubnet{ObjectMeta: named(name)}, `{"egressIPs":null}`)
		c.patch(&corev1.Node{ObjectMeta: named(name)}, `{"metadata":{"labels":{%q:""}}}`, egress.AssignableLabel)
	}
	c.patch(network, `{"spec":{"networkType":"OVNKubernetes"},"status":{"networkType":"OVNKubernetes"}}`)
	testkit.Fails(t, <-ended, nil, "changed to OVNKubernetes")
	testkit.Must(t, c.isCarrying("", ""))

	c.plugin = egress.OVNKubernetes
	c.run()
	c.join("y")
	c.serves("x=10.1.0.7,10.2.0.7 y=10.1.0.1,10.2.0.1")
	controllertest.Eventually(t, func() error {
		adopted := list[ovnkube.EgressIP](c, &ovnkube.EgressIPList{})[0]
		return is("x"+string(migrated.UID), adopted.Labels[egress.OwnerLabel]+string(adopted.UID))
	})
	testkit.Must(t, plane.Client.Delete(t.Context(), usualPool()))
	c.serves("x= y=")
	c.carries("", "a1 b1")
}

func TestWhatIsMissingIsSaidAtTheStart(t *testing.T) {
	c := newCluster(t, egress.OVNKubernetes)
	refuses := func(cfg *rest.Config, clouds egressctrl.Clouds, parts ...string) {
		t.Helper()
		testkit.Fails(t, egressctrl.Setup(newManager(t, cfg), clouds, egressctrl.Options{}), nil, parts...)
	}
	clouds := egressctrl.Clouds{"AWS": aws.Connect}
	role := strings.Replace(string(testkit.Read(t, "../../config/rbac/egress/role.yaml")), "- egressips\n", "- others\n", 1)
	refuses(plane.User(t, []byte(role)).Config(), nil, "egressips", "config/rbac/egress")
	c.runsOn(plane, "AWS")
	refuses(c.user(), nil, "on AWS")
	refuses(c.user(), clouds, "NAMESPACE")
	c.patch(&ocpconfigv1.Network{ObjectMeta: named("cluster")}, `{"status":{"networkType":"Calico"}}`)
	refuses(c.user(), clouds, `"Calico" is neither`)
	testkit.Must(t, plane.Client.DeleteAllOf(t.Context(), &ocpconfigv1.Network{}))
	refuses(c.user(), clouds, "--network-plugin")

	old := &controllertest.ControlPlane{
		MoreCRDs:    []fs.FS{egresstest.CRDs},
		ModuleCRDs:  map[string][]string{"github.com/openshift/api": {"config/v1/zz_generated.crd-manifests/*_infrastructures-Default.crd.yaml"}},
		AddToScheme: egressctrl.AddToScheme,
	}
	t.Cleanup(func() { testkit.Must(t, old.Stop()) })
	old.Require(t)
	refuses(old.Config, nil, "no CRD for EgressIPAM", poolCRD)
	definition := ourCRD(t)
	delete(definition.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["status"].Properties, "cidrs")
	testkit.Must(t, old.Client.Create(t.Context(), definition))
	refuses(old.Config, nil, "egressip-ipam-operator's", poolCRD)
	c.runsOn(old, "AWS")
	var out strings.Builder
	testkit.Fails(t, egressctrl.DryRun(t.Context(), old.Config, clouds, egressctrl.Options{}, &out), nil, "OpenShift 4.10 or later")
}
