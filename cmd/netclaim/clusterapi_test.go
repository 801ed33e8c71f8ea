package main

import (
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/config/clusterapi/capicrd"
	"github.com/netclaim/netclaim/controllers/clusterapictrl"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

func TestTheClusterAPIProviderRunsAsItsComponentsInstallIt(t *testing.T) {
	plane := &controllertest.ControlPlane{MoreCRDs: []fs.FS{capicrd.FS}, AddToScheme: clusterapictrl.AddToScheme}
	t.Cleanup(func() { testkit.Must(t, plane.Stop()) })
	plane.Require(t)
	dir := t.TempDir()
	if out, err := exec.Command("make", "-C", "../..", "clusterctl", "PROVIDER_DIR="+dir, "PROVIDER_VERSION=v0.1.7").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	testkit.Contains(t, string(testkit.Read(t, filepath.Join(dir, "metadata.yaml"))), "contract: "+ipamv1.GroupVersion.Version)
	components, err := controllertest.Decode[unstructured.Unstructured](testkit.Read(t, filepath.Join(dir, "ipam-components.yaml")))
	testkit.Must(t, err)
	for _, obj := range components {
		testkit.Must(t, plane.Client.Create(t.Context(), obj, client.FieldValidation(metav1.FieldValidationStrict)))
		if _, moves := obj.GetLabels()["clusterctl.cluster.x-k8s.io/move-hierarchy"]; obj.GetKind() == "CustomResourceDefinition" && !moves {
			t.Errorf("clusterctl would not move %s", obj.GetName())
		}
	}
	var deployment appsv1.Deployment
	testkit.Must(t, plane.Client.Get(t.Context(), client.ObjectKey{Namespace: "netclaim-ipam-system", Name: "netclaim-clusterapi"}, &deployment))
	pod := deployment.Spec.Template.Spec
	testkit.Equal(t, "manager localhost/netclaim:v0.1.7", pod.Containers[0].Name+" "+pod.Containers[0].Image)

	config, err := clientcmd.Load(plane.Kubeconfig)
	testkit.Must(t, err)
	for _, user := range config.AuthInfos {
		user.Impersonate = "system:serviceaccount:" + deployment.Namespace + ":" + pod.ServiceAccountName
	}
	kubeconfig := filepath.Join(dir, "kubeconfig")
	testkit.Must(t, clientcmd.WriteToFile(*config, kubeconfig))
	sim := netboxtest.NewServer(netboxtest.Options{})
	defer sim.Close()
	sim.AddPrefix("10.0.0.0/24")

	pool := &v1alpha1.GlobalIPPool{ObjectMeta: metav1.ObjectMeta{Name: "lan"}, Spec: v1alpha1.PoolSpec{
		NetBox: &v1alpha1.NetBoxSource{Prefix: "10.0.0.0/24", Instance: "test"}, Prefix: 24, Gateway: "10.0.0.1",
	}}
	claim := &ipamv1.IPAddressClaim{ObjectMeta: metav1.ObjectMeta{Namespace: plane.Namespace(t), Name: "web"}}
	claim.Spec.PoolRef = ipamv1.IPPoolReference{APIGroup: v1alpha1.GroupVersion.Group, Kind: v1alpha1.GlobalIPPoolKind, Name: pool.Name}
	controllertest.Eventually(t, func() error { return plane.Client.Create(t.Context(), pool) }) // once its CRD is served
	testkit.Must(t, plane.Client.Create(t.Context(), claim))

	args := strings.Join(pod.Containers[0].Args, " ") + " --namespace= --health-probe-bind-address=0 --kubeconfig=" + kubeconfig
	cmd, out := netclaim(t, args, "NETBOX_HOST="+sim.URL, "AUTH_TOKEN="+netboxtest.Token, "POD_NAMESPACE="+deployment.Namespace)
	testkit.Must(t, cmd.Start())
	var address ipamv1.IPAddress
	controllertest.Eventually(t, func() error { return plane.Client.Get(t.Context(), client.ObjectKeyFromObject(claim), &address) })
	testkit.Equal(t, "10.0.0.2", address.Spec.Address)
	testkit.Must(t, errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()))
	if text := out.String(); strings.Contains(text, netboxtest.Token) || strings.Contains(text, "forbidden") {
		t.Errorf("the log has the token or a refusal: %s", text)
	}
}

func TestTheClusterAPIProviderRefusesHalfOfANetBoxsSettings(t *testing.T) {
	cmd, out := netclaim(t, "run clusterapi", "AUTH_TOKEN=secret")
	testkit.Fails(t, cmd.Run(), nil)
	testkit.Contains(t, out.String(), "NETBOX_HOST")
}
