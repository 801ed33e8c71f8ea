package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

func TestNamespacesAreReadAsPeopleTypeThemAndNeverMeanAll(t *testing.T) {
	for value, want := range map[string]string{
		"a": "a", " A, b ,a,": "a,b", "": "error", ",": "error", "a,,b": "error", "a b": "error", "*": "error",
	} {
		var list namespaceList
		got := "error"
		if list.Set(value) == nil {
			got = list.String()
		}
		testkit.Equal(t, want, got)
	}
	for _, domain := range []string{"egress", "ovn", "baremetal", "clusterapi"} {
		cmd, out := netclaim(t, "run "+domain+" --namespaces=a")
		testkit.Fails(t, cmd.Run(), nil)
		testkit.Contains(t, out.String(), "unknown flag: --namespaces")
	}
}

// pod returns the arguments of a release's Deployment, for a process that runs
// as its service account.
func (in installer) pod(namespace, domain string) string {
	var d appsv1.Deployment
	testkit.Must(in, in.plane.Client.Get(in.Context(), client.ObjectKey{Namespace: namespace, Name: "netclaim-" + domain}, &d))
	config, err := clientcmd.Load(in.plane.Kubeconfig)
	testkit.Must(in, err)
	for _, user := range config.AuthInfos {
		user.Impersonate = "system:serviceaccount:" + namespace + ":" + d.Spec.Template.Spec.ServiceAccountName
	}
	path := filepath.Join(in.TempDir(), "kubeconfig")
	data, err := clientcmd.Write(*config)
	testkit.Must(in, errors.Join(err, os.WriteFile(path, data, 0o600)))
	return strings.Join(d.Spec.Template.Spec.Containers[0].Args, " ") + " --kubeconfig=" + path
}

func TestShardsServeOnlyTheirNamespacesAndMayWriteInNoOther(t *testing.T) {
	in := newInstaller(t)
	testkit.Must(t, errors.Join(v1.AddToScheme(in.plane.Client.Scheme()), v1beta1.AddToScheme(in.plane.Client.Scheme())))
	for _, name := range []string{"a", "b", "c", "unserved", "two", "three"} {
		testkit.Must(t, in.plane.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	}
	const install = "helm install netclaim config/chart --set instance=x --set netbox.enabled=true "
	refused := func(args, why string) {
		t.Helper()
		_, err := in.try(nil, install+"-n three "+args)
		testkit.Fails(t, err, nil, why)
	}
	in.run(nil, install+"-n netclaim")
	refused("--set netbox.namespaces={c}", "in namespace netclaim would serve the same")
	in.run(nil, "helm upgrade netclaim config/chart --reuse-values -n netclaim --set netbox.namespaces={a,b,gone} --set floatingip.enabled=true --set floatingip.namespaces={a}")
	in.run(nil, install+"-n two --set netbox.namespaces={c} --set floatingip.enabled=true --set floatingip.namespaces={c}")
	refused("", "would serve the same")
	refused("--set netbox.namespaces={b}", `"netclaim-netbox-serves-b" in namespace "" exists`)
	refused("--set netbox.enabled=false --set ovn.enabled=true --set ovn.namespaces={b}", "ovn must see all namespaces")
	// As when a namespace is deleted, before the finalizers in it have run.
	in.run(nil, "kubectl delete roles,rolebindings --all -n a")

	nb, cloud := netboxtest.NewServer(netboxtest.Options{}), neutrontest.NewServer(neutrontest.Options{})
	t.Cleanup(func() { nb.Close(); cloud.Close() })
	nb.AddPrefix("10.0.0.0/24")
	cloud.AddExternalNetwork("public", "203.0.113.0/24")
	for _, namespace := range []string{"a", "b", "c", "unserved"} {
		for i := range 5 {
			testkit.Must(t, in.plane.Client.Create(t.Context(), addressClaim(namespace, fmt.Sprint("claim", i), "10.0.0.0/24")))
		}
		fip := &v1beta1.FloatingIP{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "web"}}
		fip.Spec.Network = "public"
		testkit.Must(t, in.plane.Client.Create(t.Context(), fip))
	}
	controllertest.Eventually(t, func() error {
		_, err := in.try(nil, "kubectl annotate ipaddressclaim claim0 x=y -n c --dry-run=server --as system:serviceaccount:netclaim:netclaim-netbox")
		if !strings.Contains(fmt.Sprint(err), "does not serve the namespace") {
			return errors.Join(errors.New("the policy has not refused a write to another shard's claim"), err)
		}
		return nil
	})
	env := func(namespace string) []string {
		return append(cloud.Environ(), "NETBOX_HOST="+nb.URL, "AUTH_TOKEN="+netboxtest.Token, "POD_NAMESPACE="+namespace)
	}
	cmd, out := netclaim(t, in.pod("netclaim", "netbox")+" --dry-run", env("netclaim")...)
	testkit.Must(t, cmd.Run())
	testkit.Contains(t, out.String(), "10 resources checked")

	one, two := serve(t, in.pod("netclaim", "netbox"), env("netclaim")...), serve(t, in.pod("two", "netbox"), env("two")...)
	for _, namespace := range []string{"netclaim", "two"} {
		serve(t, in.pod(namespace, "floatingip")+" --check-interval=10ms", env(namespace)...)(
			`netclaim_time_to_ready_seconds_count{kind="FloatingIP"} 1`, `netclaim_backend_requests_total{backend="neutron",result="ok"}`)
	}
	const used = `netclaim_pool_used{kind="ParentPrefix",name="10.0.0.0/24",of="claimed addresses",resource_namespace=""} `
	one(used + "10")
	two(used + "5")
	values := map[string]bool{}
	for _, obj := range nb.Objects(netbox.Address) {
		values[obj.Value] = true
	}
	testkit.Equal(t, []int{15, 15, 2}, []int{len(nb.Objects(netbox.Address)), len(values), len(cloud.Addresses())})
}
