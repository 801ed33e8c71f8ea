package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/config/samples"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/inventory"
	"github.com/netclaim/netclaim/internal/testkit"
)

func TestStatusAndWhoisReadARealCluster(t *testing.T) {
	plane := &controllertest.ControlPlane{CRDs: crd.FS} // without Cluster API's kinds
	t.Cleanup(func() { testkit.Must(t, plane.Stop()) })
	plane.Require(t)
	for _, sample := range [][]byte{samples.NetBox, samples.Egress} {
		objects, err := controllertest.Decode[unstructured.Unstructured](sample)
		testkit.Must(t, err)
		for _, obj := range objects {
			obj.SetNamespace("default")
			testkit.Must(t, plane.Client.Create(t.Context(), obj))
		}
	}
	dir := t.TempDir()
	kubeconfig := filepath.Join(dir, "kubeconfig")
	testkit.Must(t, os.WriteFile(kubeconfig, plane.Kubeconfig, 0o600))
	run := func(args string, succeeds bool, parts ...string) string {
		t.Helper()
		cmd, out := netclaim(t, args, "KUBECONFIG="+kubeconfig)
		if err := cmd.Run(); (err == nil) != succeeds {
			t.Errorf("%s: %v: %s", args, err, out)
		}
		testkit.Contains(t, out.String(), parts...)
		return out.String()
	}

	run("status -A", true, "ParentPrefix", "192.0.2.0/24", "default/ingress", "Pending")
	var inv inventory.Inventory
	testkit.Must(t, json.Unmarshal([]byte(run("status -n other -o json", true)), &inv))
	testkit.Equal(t, []inventory.Trouble{{
		Ref: inventory.Ref{Kind: "EgressIPAM", Name: "office"}, Reason: "Pending", Message: "No controller has reported on this version",
	}}, inv.NotReady)
	run("whois 192.0.2.50/24", true, "billing", "parent of claimed addresses")
	run("whois 10.9.9.9", false, "no resource holds 10.9.9.9")
	run("whois 10.9.9.9 -ojson", true, "[]")
	run("whois web", false, `"web" is not an IP address`)
	run("status --as nobody", false, "incomplete", "listing egressipams", "forbidden")
	run("status --context nope", false, `"nope"`)

	self, err := os.Executable()
	testkit.Must(t, errors.Join(err, os.Symlink(self, filepath.Join(dir, "kubectl-netclaim"))))
	plugin := exec.CommandContext(t.Context(), filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"), "netclaim", "whois", "192.0.2.50", "--kubeconfig", kubeconfig)
	plugin.Env = []string{"RUN_AS_NETCLAIM=1", "PATH=" + dir, "HOME=" + dir}
	out, err := plugin.CombinedOutput()
	testkit.Must(t, err)
	testkit.Contains(t, string(out), "billing")
}

func TestEveryCRDBelongsToOneDomain(t *testing.T) {
	names := func(args string) (names []string) {
		cmd, out := netclaim(t, args)
		testkit.Must(t, cmd.Run())
		crds, err := controllertest.Decode[apiextensionsv1.CustomResourceDefinition](out.Bytes())
		testkit.Must(t, err)
		for _, definition := range crds {
			names = append(names, definition.Name)
		}
		return names
	}
	files, err := crd.FS.ReadDir(".")
	testkit.Must(t, err)
	testkit.Equal(t, len(files), len(names("crds")))
	testkit.Equal(t, len(files), len(names("crds netbox egress floatingip ovn baremetal clusterapi")))
	testkit.Equal(t, []string{"egressipams.redhatcop.redhat.io"}, names("crds egress"))
}

func TestVersionAndCompletion(t *testing.T) {
	for args, want := range map[string]string{"version": " go1.", "completion bash": "__start_netclaim", "__complete crds fl": "floatingip"} {
		cmd, out := netclaim(t, args)
		if err := cmd.Run(); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s: %v: %.200s", args, err, out)
		}
	}
}
