package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/config/samples"
	"github.com/netclaim/netclaim/controllers/controllertest"
	metal3crds "github.com/netclaim/netclaim/internal/metal3"
	"github.com/netclaim/netclaim/internal/testkit"
)

// proxyCertificate returns the flags for a new certificate, and a client that trusts it.
func proxyCertificate(t *testing.T) (string, *http.Client) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	path, roots := filepath.Join(t.TempDir(), "tls.pem"), x509.NewCertPool()
	testkit.Must(t, errors.Join(err, os.WriteFile(path, append(certificate, key...), 0o600)))
	roots.AppendCertsFromPEM(certificate)
	return " --proxy-cert=" + path + " --proxy-key=" + path, &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
}

func TestAWrongBaremetalSettingGivesOneClearMessage(t *testing.T) {
	files, _ := proxyCertificate(t)
	run := "run baremetal --namespace=inventory --proxy-address=localhost" + files
	for args, want := range map[string]string{
		"run baremetal":                   "--namespace, or POD_NAMESPACE",
		"run baremetal --namespace=a":     "--proxy-address, --proxy-cert and --proxy-key are required",
		run + " --proxy-address=:8443":    `host[:port] at which Ironic reaches it, not ":8443"`,
		run + " --proxy-bind-address=443": "--proxy-bind-address",
		run + " --proxy-key=missing.pem":  "--proxy-key: open missing.pem",
		run + " --release-deadline=-1m":   "release deadline",
	} {
		cmd, out := netclaim(t, args)
		testkit.Fails(t, cmd.Run(), nil)
		testkit.Contains(t, out.String(), want)
	}
}

func TestOnlyTheLeaderServesTheProxyAndIsReady(t *testing.T) {
	plane := &controllertest.ControlPlane{CRDs: crd.FS, MoreCRDs: []fs.FS{metal3crds.CRDs}}
	t.Cleanup(func() { testkit.Must(t, plane.Stop()) })
	plane.Require(t)
	bmc := redfishtest.NewServer(redfishtest.Options{Systems: 2, PlainHTTP: true})
	defer bmc.Close()
	objects, err := controllertest.Decode[unstructured.Unstructured](bytes.ReplaceAll(samples.Baremetal, []byte("https://127.0.0.1:8000"), []byte(bmc.URL)))
	testkit.Must(t, err)
	for _, obj := range objects {
		testkit.Must(t, plane.Client.Create(t.Context(), obj))
	}
	roles := fmt.Appendf(nil, "%s\n---\n%s", testkit.Read(t, "../../config/rbac/baremetal/role.yaml"), testkit.Read(t, "../../config/rbac/baremetal/leader_election.yaml"))
	kubeconfig, err := plane.User(t, roles).KubeConfig()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	testkit.Must(t, errors.Join(err, os.WriteFile(path, kubeconfig, 0o600)))

	files, https := proxyCertificate(t)
	freePort := func() string {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		testkit.Must(t, err)
		defer listener.Close()
		return listener.Addr().String()
	}
	start := func(proxy, probes, flag, variable string) (stop func()) {
		cmd, out := netclaim(t, "run baremetal --leader-elect --zap-log-level=debug --proxy-address=localhost --proxy-bind-address="+proxy+
			" --health-probe-bind-address="+probes+files+flag, "KUBECONFIG="+path, "POD_NAMESPACE="+variable)
		testkit.Must(t, cmd.Start())
		return func() {
			if err := errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()); err != nil || t.Failed() || strings.Contains(out.String(), redfishtest.Password) {
				t.Errorf("%v, with the log:\n%s", err, out)
			}
		}
	}
	var secrets corev1.SecretList
	answers := func(url string, want int) {
		t.Helper()
		controllertest.Eventually(t, func() error {
			r, err := http.NewRequest(http.MethodGet, url, nil)
			testkit.Must(t, errors.Join(err, plane.Client.List(t.Context(), &secrets, client.InNamespace("acme"))))
			for _, secret := range secrets.Items {
				if strings.HasSuffix(secret.Name, "-proxy") {
					r.SetBasicAuth(string(secret.Data["username"]), string(secret.Data["password"]))
				}
			}
			resp, err := https.Do(r)
			if err == nil && resp.Body.Close() == nil && resp.StatusCode != want {
				err = errors.New(resp.Status)
			}
			return err
		})
	}

	func() {
		proxy, probes := freePort(), freePort()
		defer start(proxy, probes, " --namespace=inventory", "")()
		answers("http://"+probes+"/readyz", http.StatusOK)
		answers("https://"+proxy+"/redfish/v1/Managers", http.StatusOK)

		probes = freePort()
		defer start(freePort(), probes, "", "inventory")()
		answers("http://"+probes+"/healthz", http.StatusOK)
		answers("http://"+probes+"/readyz", http.StatusInternalServerError)
	}()
	testkit.Equal(t, []int{1, 0}, []int{bmc.Logins(), bmc.Sessions()})
}
