package netclaim_test

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/testkit"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

// A stranger works in an empty folder, and gets this module from a local git
// repository that has the working tree as its one commit.
type stranger struct {
	*testing.T
	dir, commit string
	env         []string
}

func newStranger(t *testing.T) stranger {
	tree, err := os.Getwd()
	testkit.Must(t, err)
	s, repo := stranger{T: t, dir: t.TempDir()}, t.TempDir()
	s.env = append(os.Environ(), "GOPRIVATE=github.com/netclaim", "GOWORK=off", "GOBIN="+s.dir, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url."+(&url.URL{Scheme: "file", Path: repo}).String()+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+strings.TrimSuffix(module, "/"))
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		// The same tree is then the same version in the module cache.
		s.env = append(s.env, "GIT_"+role+"_NAME=test", "GIT_"+role+"_EMAIL=test@example.com", "GIT_"+role+"_DATE=2020-01-01T00:00:00Z")
	}
	git := func(args ...string) string {
		return s.run(append([]string{"git", "-C", tree, "--git-dir", repo, "--work-tree", tree}, args...)...)
	}
	s.run("git", "init", "--quiet", "--bare", repo)
	git("add", "--all")
	git("commit", "--quiet", "--message", "The working tree")
	s.commit = strings.TrimSpace(git("rev-parse", "HEAD"))
	return s
}

func (s stranger) run(command ...string) string {
	s.Helper()
	cmd := exec.CommandContext(s.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Env = s.dir, s.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%v: %v\n%s", command, err, out)
	}
	return string(out)
}

func TestAProgramThatGetsOnlyIpamIsSmall(t *testing.T) {
	s := newStranger(t)
	testkit.Must(t, os.WriteFile(filepath.Join(s.dir, "main.go"), testkit.Read(t, "examples/allocator/main.go"), 0o600))
	s.run("go", "mod", "init", "example.com/stranger")
	s.run("go", "get", module+"ipam@"+s.commit)
	s.run("go", "build")
	program := filepath.Join(s.dir, "stranger")
	testkit.Contains(t, s.run(program), "web 10.0.0.2")
	if size := len(testkit.Read(t, program)); size >= 4<<20 {
		t.Errorf("it has %d bytes", size)
	}
}

func TestTheInstalledCommandServesAClaim(t *testing.T) {
	s := newStranger(t)
	plane := &controllertest.ControlPlane{CRDs: crd.FS, AddToScheme: v1.AddToScheme}
	t.Cleanup(func() { testkit.Must(t, plane.Stop()) })
	plane.Require(t)
	s.run("go", "install", module+"cmd/netclaim@"+s.commit)
	program, kubeconfig := filepath.Join(s.dir, "netclaim"), filepath.Join(s.dir, "kubeconfig")
	testkit.Contains(t, s.run(program, "version"), "netclaim v")

	sim := netboxtest.NewServer(netboxtest.Options{})
	defer sim.Close()
	sim.AddPrefix("192.0.2.0/24")
	testkit.Must(t, os.WriteFile(kubeconfig, plane.Kubeconfig, 0o600))
	cmd := exec.CommandContext(t.Context(), program, "run", "netbox", "--instance=stranger", "--health-probe-bind-address=0")
	cmd.Dir, cmd.Env = s.dir, []string{"KUBECONFIG=" + kubeconfig, "NETBOX_HOST=" + sim.URL, "AUTH_TOKEN=" + netboxtest.Token}
	testkit.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's end has killed it

	claim := &v1.IpAddressClaim{Spec: v1.IpAddressClaimSpec{ParentPrefix: "192.0.2.0/24"}}
	claim.Namespace, claim.Name = "default", "web"
	testkit.Must(t, plane.Client.Create(t.Context(), claim))
	controllertest.Eventually(t, func() error {
		if err := plane.Client.Get(t.Context(), client.ObjectKeyFromObject(claim), claim); err != nil || claim.Status.IpAddress == "192.0.2.1/32" {
			return err
		}
		return fmt.Errorf("the status is %+v", claim.Status)
	})
}
