package main

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/config/samples"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

func TestAWrongOVNFlagGivesAClearMessage(t *testing.T) {
	junk := filepath.Join(t.TempDir(), "junk.pem")
	testkit.Must(t, os.WriteFile(junk, []byte("junk"), 0o600))
	const run = "run ovn --instance=a --northbound=ssl:127.0.0.1:1 "
	for args, want := range map[string]string{
		"run ovn":              "--instance is required",
		"run ovn --instance=a": "--northbound is required",
		"run ovn --instance=a --northbound=127.0.0.1:1":                                "tcp:HOST:PORT",
		"run ovn --instance=a --northbound=tcp:127.0.0.1:1 --northbound-server-name=x": "would not use the TLS settings",
		run + "--orphan-grace=0":                                        "must be positive",
		run + "--northbound-timeout=0":                                  "must be positive",
		run + "--northbound-ca=none.pem":                                "--northbound-ca: open none.pem",
		run + "--northbound-ca=" + junk:                                 "has no PEM certificate",
		run + "--northbound-key=" + junk:                                "go together",
		run + "--northbound-key=" + junk + " --northbound-cert=" + junk: "--northbound-cert and --northbound-key: tls:",
	} {
		cmd, out := netclaim(t, args)
		testkit.Fails(t, cmd.Run(), nil, "exit status 1")
		testkit.Contains(t, out.String(), want)
	}
}

func TestTheCommandServesTheOVNSamplesOverTLSUnderTheShippedRoles(t *testing.T) {
	server := ovntest.Start(t, ovntest.Options{})
	plane := &controllertest.ControlPlane{CRDs: crd.FS}
	t.Cleanup(func() { testkit.Must(t, plane.Stop()) })
	plane.Require(t)
	kubeconfig, err := plane.User(t, bytes.Join([][]byte{
		testkit.Read(t, "../../config/rbac/ovn/role.yaml"), testkit.Read(t, "../../config/rbac/ovn/leader_election.yaml"),
	}, []byte("\n---\n"))).KubeConfig()
	testkit.Must(t, err)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	testkit.Must(t, os.WriteFile(path, kubeconfig, 0o600))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	probes := listener.Addr().String()
	testkit.Must(t, listener.Close())
	readiness := func(want int) {
		t.Helper()
		controllertest.Eventually(t, func() error {
			response, err := http.Get("http://" + probes + "/readyz")
			if err != nil {
				return err
			}
			if response.Body.Close(); response.StatusCode != want {
				return errors.New(response.Status)
			}
			return nil
		})
	}

	cmd, out := netclaim(t, fmt.Sprintf("run ovn --instance=a --leader-elect --kubeconfig=%s --health-probe-bind-address=%s "+
		"--northbound=%s --northbound-ca=%s --northbound-cert=%s --northbound-key=%s --northbound-server-name=ovntest",
		path, probes, server.Members[0].TLS, server.CAFile, server.CertFile, server.KeyFile), "POD_NAMESPACE=default")
	testkit.Must(t, cmd.Start())
	objects, err := controllertest.Decode[unstructured.Unstructured](samples.OVN)
	testkit.Must(t, err)
	for _, obj := range objects {
		testkit.Must(t, plane.Client.Create(t.Context(), obj, client.FieldValidation("Strict")))
	}
	for _, obj := range objects {
		controllertest.Eventually(t, func() error {
			err := plane.Client.Get(t.Context(), client.ObjectKeyFromObject(obj), obj)
			if state, _, _ := unstructured.NestedString(obj.Object, "status", "state"); state != "active" {
				return errors.Join(err, fmt.Errorf("%s has %v", obj.GetName(), obj.Object["status"]))
			}
			return nil
		})
	}
	shown, err := server.Nbctl("show")
	testkit.Must(t, err)
	testkit.Contains(t, shown, "(red)", "(blue)", "sn_default_db", "ln_public")
	testkit.Must(t, plane.Client.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: "beab1c1e.cloudovn.io"}, &coordinationv1.Lease{}))

	readiness(http.StatusOK)
	server.Members[0].Kill()
	readiness(http.StatusInternalServerError)
	testkit.Must(t, errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()))
	testkit.Contains(t, out.String(), "Connected to the northbound database")
}
