package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/config/samples"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
	"github.com/netclaim/netclaim/egress/egresstest"
	"github.com/netclaim/netclaim/internal/testkit"
)

func TestEgressServesTheSampleOnPlainKubernetesWithThePeersFlags(t *testing.T) {
	plane := &controllertest.ControlPlane{CRDs: crd.FS, MoreCRDs: []fs.FS{egresstest.CRDs}, AddToScheme: ovnkube.AddToScheme}
	t.Cleanup(func() { testkit.Must(t, plane.Stop()) })
	plane.Require(t)
	kubeconfig, err := plane.User(t, bytes.Join([][]byte{
		testkit.Read(t, "../../config/rbac/egress/role.yaml"), testkit.Read(t, "../../config/rbac/egress/own_namespace.yaml"),
	}, []byte("\n---\n"))).KubeConfig()
	testkit.Must(t, err)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	testkit.Must(t, os.WriteFile(path, kubeconfig, 0o600))
	objects, err := controllertest.Decode[unstructured.Unstructured](samples.Egress)
	testkit.Must(t, err)
	for _, obj := range objects {
		testkit.Must(t, plane.Client.Create(t.Context(), obj))
	}
	testkit.Must(t, plane.Client.Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{
		Name: "gateway", Labels: map[string]string{corev1.LabelTopologyZone: "east", "example.com/egress": "true"},
	}}))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, errors.Join(err, free.Close()))
	args := fmt.Sprintf("run egress --leader-elect --health-probe-bind-address=0 --metrics-bind-address=%s --kubeconfig=%s", free.Addr(), path)

	cmd, out := netclaim(t, args+" --network-plugin=openshiftsdn", "NAMESPACE=default")
	testkit.Fails(t, cmd.Run(), nil)
	testkit.Contains(t, out.String(), "the network plugin is OpenShiftSDN, but the cluster lacks its kinds")
	cmd, out = netclaim(t, args+" --dry-run")
	testkit.Must(t, cmd.Run())
	testkit.Contains(t, out.String(), "EgressIP egressip-shop: egressIPs [] -> [192.0.2.2 198.51.100.2]", "OVNKubernetes: 4 writes held back")

	cmd, _ = netclaim(t, args, "NAMESPACE=default")
	testkit.Must(t, cmd.Start())
	var published ovnkube.EgressIP
	controllertest.Eventually(t, func() error {
		return plane.Client.Get(t.Context(), client.ObjectKey{Name: "egressip-shop"}, &published)
	})
	testkit.Equal(t, []string{"192.0.2.2", "198.51.100.2"}, published.Spec.EgressIPs)
	controllertest.Eventually(t, func() error {
		resp, err := http.Get("http://" + free.Addr().String() + "/metrics")
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		if text, err := io.ReadAll(resp.Body); !strings.Contains(string(text), `egressip_ip_allocated{egressipam="office",node="gateway"} 1`) {
			return errors.Join(err, errors.New("the gauge is missing"))
		}
		return nil
	})
	testkit.Must(t, errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()))
}
