package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/controllers/floatingipctrl"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/simtest"
)

func TestAWrongFloatingIPSettingGivesOneClearMessage(t *testing.T) {
	sim := neutrontest.NewServer(neutrontest.Options{})
	defer sim.Close()
	const run = "run floatingip --instance=a"
	for _, test := range []struct{ args, env, want string }{
		{"run floatingip", "", "--instance is required"},
		{"run floatingip --instance=a/b", "", `the instance "a/b"`},
		{run, "OS_AUTH_URL=", "OS_CLOUD"},
		{run, "OS_PASSWORD=wrongsecret", "credentials are not accepted"},
		{run, "OS_REGION_NAME=Nowhere", "OS_REGION_NAME"},
	} {
		cmd, out := netclaim(t, test.args, append(sim.Environ(), test.env)...)
		err := cmd.Run()
		if text := out.String(); err == nil || strings.Count(text, "\n") != 1 || !strings.Contains(text, test.want) || strings.Contains(text, "wrongsecret") {
			t.Errorf("%s with %s: %v: %s", test.args, test.env, err, text)
		}
	}
}

func TestTwoFloatingIPReplicasServeASetWithOneWriter(t *testing.T) {
	plane := &controllertest.ControlPlane{CRDs: crd.FS, AddToScheme: floatingipctrl.AddToScheme}
	t.Cleanup(func() { testkit.Must(t, plane.Stop()) })
	plane.Require(t)
	roles := bytes.Join([][]byte{
		testkit.Read(t, "../../config/rbac/floatingip/role.yaml"), testkit.Read(t, "../../config/rbac/floatingip/leader_election.yaml"),
	}, []byte("\n---\n"))
	kubeconfig, err := plane.User(t, roles).KubeConfig()
	testkit.Must(t, err)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	testkit.Must(t, os.WriteFile(path, kubeconfig, 0o600))

	sim := neutrontest.NewServer(neutrontest.Options{})
	defer sim.Close()
	public, private := sim.AddExternalNetwork("public", "203.0.113.0/24"), sim.AddNetwork("private", "10.0.0.0/24")
	sim.AddRouter(public, private)
	sim.AddPort(private, "s1")
	set := &v1beta1.FloatingIPSet{ObjectMeta: metav1.ObjectMeta{Namespace: plane.Namespace(t), Name: "all"}}
	set.Spec.Network, set.Spec.NodeSelector = "public", map[string]string{}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n1"}, Spec: corev1.NodeSpec{ProviderID: "openstack:///s1"}}
	testkit.Must(t, errors.Join(plane.Client.Create(t.Context(), node), plane.Client.Create(t.Context(), set)))
	says := func(reason string) {
		controllertest.Eventually(t, func() error {
			err := plane.Client.Get(t.Context(), client.ObjectKeyFromObject(set), set)
			if c := conditions.Current(set, conditions.Ready); c == nil || c.Reason != reason {
				return errors.Join(err, fmt.Errorf("the Set is %+v", c))
			}
			return nil
		})
	}

	sim.SetFault(simtest.Down)
	for range 2 {
		cmd, out := netclaim(t, "run floatingip --instance=a --leader-elect --metrics-addr=127.0.0.1:0 --health-probe-bind-address=0 --zap-log-level=debug --kubeconfig="+path,
			append(sim.Environ(), "POD_NAMESPACE="+set.Namespace)...)
		testkit.Must(t, cmd.Start())
		defer func() {
			testkit.Must(t, cmd.Process.Signal(syscall.SIGTERM))
			_ = cmd.Wait() // the second may not have finished starting
			if strings.Contains(out.String(), neutrontest.Password) {
				t.Error("the password is in the log")
			}
		}()
		says("OpenStackUnavailable")
	}
	sim.SetFault(nil)
	says("Attached")
	testkit.Equal(t, []int{1, 1}, []int{sim.Writes(), len(sim.Addresses())})
	testkit.Must(t, plane.Client.Get(t.Context(), client.ObjectKey{Namespace: set.Namespace, Name: floatingipctrl.LeaderElectionID}, &coordinationv1.Lease{}))

	t.Run("but none starts on a CRD that drops the status", func(t *testing.T) {
		definition := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: "floatingips.openstack.repl.info"}}
		testkit.Must(t, plane.Client.Patch(t.Context(), definition, client.RawPatch(types.JSONPatchType,
			[]byte(`[{"op": "remove", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/observedUID"}]`))))
		cmd, out := netclaim(t, "run floatingip --instance=a --health-probe-bind-address=0 --kubeconfig="+path, sim.Environ()...)
		testkit.Fails(t, cmd.Run(), nil, "exit status 1")
		testkit.Contains(t, out.String(), "netclaim crds floatingip")
	})
}
