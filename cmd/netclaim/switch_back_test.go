package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/config/clusterapi/capicrd"
	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/testkit"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
)

// only has the CRDs whose files match a pattern.
type only struct {
	fs.FS
	pattern string
}

func (o only) Glob(string) ([]string, error) { return fs.Glob(o.FS, o.pattern) }

func TestTheDocumentedWayBackWorksBesideClusterAPIsClaims(t *testing.T) {
	plane := &controllertest.ControlPlane{
		CRDs: only{crd.FS, "netbox.dev_*claims.yaml"}, MoreCRDs: []fs.FS{only{capicrd.FS, "*claims.yaml"}}, AddToScheme: v1.AddToScheme,
	}
	t.Cleanup(func() { testkit.Must(t, plane.Stop()) })
	plane.Require(t)
	claim := addressClaim("default", "web", "192.0.2.0/24")
	claim.Finalizers = []string{"netclaim.io/netbox-allocation"}
	testkit.Must(t, plane.Client.Create(t.Context(), claim))

	home := t.TempDir()
	kubeconfig := filepath.Join(home, "kubeconfig")
	testkit.Must(t, os.WriteFile(kubeconfig, plane.Kubeconfig, 0o600))
	script := regexp.MustCompile("kubectl get ipac,pxc -A[^`]+").Find(testkit.Read(t, "../../docs/netbox.md"))
	cmd := exec.CommandContext(t.Context(), "sh", "-c", string(script))
	cmd.Env = []string{"HOME=" + home, "KUBECONFIG=" + kubeconfig, "PATH=" + os.Getenv("KUBEBUILDER_ASSETS") + ":" + os.Getenv("PATH")}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	testkit.Must(t, plane.Client.Get(t.Context(), client.ObjectKeyFromObject(claim), claim))
	testkit.Equal(t, 0, len(claim.Finalizers))
}
