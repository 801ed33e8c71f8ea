package main

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
	"github.com/netclaim/netclaim/netbox/netboxtest"
	"github.com/netclaim/netclaim/simtest"
)

// TestMain lets the test binary stand in for the command.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_AS_NETCLAIM") != "" {
		main()
		return
	}
	m.Run()
}

// netclaim returns the command, with no environment but env, and its output.
func netclaim(t *testing.T, args string, env ...string) (*exec.Cmd, *bytes.Buffer) {
	self, err := os.Executable()
	testkit.Must(t, err)
	cmd, out := exec.CommandContext(t.Context(), self, strings.Fields(args)...), &bytes.Buffer{}
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), out, out
	cmd.Env = append([]string{"RUN_AS_NETCLAIM=1", "HOME=" + cmd.Dir, "KUBECONFIG=" + filepath.Join(cmd.Dir, "none")}, env...)
	return cmd, out
}

func TestAWrongSettingGivesOneClearMessage(t *testing.T) {
	sim := netboxtest.NewServer(netboxtest.Options{TLS: true})
	defer sim.Close()
	closed := netboxtest.NewServer(netboxtest.Options{})
	closed.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	testkit.Must(t, os.WriteFile(ca, sim.CACert, 0o600))
	const run = "run netbox --instance=a"
	for _, test := range []struct{ args, env, want string }{
		{"run netbox", "", "--instance is required"},
		{"run nope", "", `"nope"`},
		{run, "NETBOX_HOST=", "NETBOX_HOST"},
		{run, "AUTH_TOKEN=wrongsecret", "AUTH_TOKEN: NetBox does not accept the token"},
		{run, "CA_CERT=", "not trusted"},
		{run, "CA_CERT=missing.pem", "CA_CERT: open missing.pem"},
		{run, "HTTPS_ENABLE=maybe", "HTTPS_ENABLE"},
		{run, "NETBOX_RESTORATION_HASH_FIELD_NAME=nope", `no custom field "nope" on ipam.ipaddress`},
		{run, "RECONCILE_SCHEDULE=hourly", "RECONCILE_SCHEDULE"},
		{run, "RECONCILE_JITTER=5", "RECONCILE_JITTER"},
		{run + " --dry-run", "NETBOX_HOST=" + closed.URL, "cannot reach NetBox at " + closed.URL},
	} {
		cmd, out := netclaim(t, test.args, "NETBOX_HOST="+sim.URL, "AUTH_TOKEN="+netboxtest.Token, "CA_CERT="+ca, test.env)
		err := cmd.Run()
		if text := out.String(); err == nil || strings.Count(text, "\n") != 1 || !strings.Contains(text, test.want) || strings.Contains(text, "wrongsecret") {
			t.Errorf("%s with %s: %v: %s", test.args, test.env, err, text)
		}
	}
}

func TestTheCommandServesClaimsAsLeaderUnderTheShippedRoles(t *testing.T) {
	plane := &controllertest.ControlPlane{CRDs: crd.FS, AddToScheme: v1.AddToScheme}
	t.Cleanup(func() { testkit.Must(t, plane.Stop()) })
	plane.Require(t)
	roles := bytes.Join([][]byte{
		testkit.Read(t, "../../config/rbac/netbox/role.yaml"), testkit.Read(t, "../../config/rbac/netbox/leader_election.yaml"),
	}, []byte("\n---\n"))
	kubeconfig, err := plane.User(t, roles).KubeConfig()
	testkit.Must(t, err)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	testkit.Must(t, os.WriteFile(path, kubeconfig, 0o600))
	sim := netboxtest.NewServer(netboxtest.Options{})
	defer sim.Close()
	sim.AddPrefix("10.0.0.0/24")

	ns := plane.Namespace(t)
	claim := &v1.IpAddressClaim{Spec: v1.IpAddressClaimSpec{ParentPrefix: "10.0.0.0/24"}}
	claim.Namespace, claim.Name = ns, "web"
	testkit.Must(t, plane.Client.Create(t.Context(), claim))
	says := func(part string) {
		controllertest.Eventually(t, func() error {
			err := plane.Client.Get(t.Context(), client.ObjectKeyFromObject(claim), claim)
			if c := conditions.Current(claim, conditions.Ready); c == nil || !strings.Contains(c.Message, part) {
				return errors.Join(err, fmt.Errorf("the claim is %+v", c))
			}
			return nil
		})
	}
	args := "run netbox --instance=netbox-operator --leader-elect --health-probe-bind-address=0 --zap-log-level=debug --kubeconfig=" + path
	env := []string{"NETBOX_HOST=" + strings.TrimPrefix(sim.URL, "http://") + "/", "HTTPS_ENABLE=False", "AUTH_TOKEN=" + netboxtest.TokenV2 + "\n", "POD_NAMESPACE=" + ns}

	cmd, out := netclaim(t, args+" --dry-run", env...)
	testkit.Must(t, cmd.Run())
	testkit.Contains(t, out.String(), "NetBox: allocate a /32 address in 10.0.0.0/24")
	testkit.Equal(t, 0, sim.Writes())

	sim.SetFault(simtest.Down)
	cmd, out = netclaim(t, args, env...)
	testkit.Must(t, cmd.Start())
	says(http.StatusText(http.StatusBadGateway))
	sim.SetFault(nil)
	says("is Ready")
	testkit.Equal(t, 1, len(sim.Objects(netbox.Address)))
	holder := func() string {
		var lease coordinationv1.Lease
		testkit.Must(t, plane.Client.Get(t.Context(), client.ObjectKey{Namespace: ns, Name: "9a39d07a.netbox.dev"}, &lease))
		return *lease.Spec.HolderIdentity
	}
	if holder() == "" {
		t.Error("no one holds the lease")
	}

	// It frees the lease, unless the signal cuts off its last event.
	testkit.Must(t, errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()))
	testkit.Equal(t, strings.Contains(out.String(), "a write got no answer"), holder() != "")
	if strings.Contains(out.String(), netboxtest.TokenV2) {
		t.Error("the token is in the log")
	}
}
