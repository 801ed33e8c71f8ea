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
	testkit.Must(t, json.Unmarshal([]byte(run("status -n kube-system -o json", true)), &inv))
	testkit.Equal(t, []inventory.Trouble{{
		Ref: inventory.Ref{Kind: "EgressIPAM", Name: "office"}, Reason: "Pending", Message: "No controller has reported on this version",
	}}, inv.NotReady)
	run("whois 192.0.2.50/24", true, "billing", "parent of claimed addresses")
	run("whois 10.9.9.9", false, "no resource holds 10.9.9.9")
	run("whois 10.9.9.9 -ojson", true, "[]")
	run("whois 192.0.2.50:443", true, "billing")
	run("whois [2001:DB8:F::1]", false, "no resource holds 2001:db8:f::1")
	run("whois", false, "give one IP address")
	run("whois web", false, `"web" is not an IP address`)
	run("whois 192.0.2.50/junk", false, "is not an IP address")
	run("whois 192.0.2.50 --as nobody", false, "no resource that could be read")
	run("status -n absent", false, `"absent" not found`)
	run("status --kubeconfig "+os.DevNull, false, "no cluster is configured")
	run("status -s "+plane.Config.Host, true, "ParentPrefix")
	if out := run("status --as nobody", false, "incomplete", "listing egressipams", "forbidden"); strings.Contains(out, "ipam.cluster.x-k8s.io") {
		t.Errorf("a kind that is not installed is missed:\n%s", out)
	}
	run("status --as nobody -o json", false, `"incomplete": true`)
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
	testkit.Equal(t, names("crds netbox ovn"), names("crds NetBox,OVN"))
}

func TestVersionAndCompletion(t *testing.T) {
	for args, want := range map[string]string{"completion bsh": "say which shell", "crds netbx": "choose from baremetal, "} {
		if cmd, out := netclaim(t, args); cmd.Run() == nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s must fail with %q: %.200s", args, want, out)
		}
	}
	for args, want := range map[string]string{
		"version": " go1.", "--version": " go1.", "completion bash": "__start_netclaim",
		"__complete crds fl": "floatingip", "__complete status -o j": "json", "__complete whois 1": "NoFileComp",
	} {
		cmd, out := netclaim(t, args)
		if err := cmd.Run(); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s: %v: %.200s", args, err, out)
		}
	}
}
