package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/testkit"
)

// An installer has helm, kustomize and kubectl, and an empty cluster.
type installer struct {
	*testing.T
	plane *controllertest.ControlPlane
	home  string
}

func needInstallers(t *testing.T) {
	_, noHelm := exec.LookPath("helm")
	_, noKustomize := exec.LookPath("kustomize")
	if err := errors.Join(noHelm, noKustomize); err != nil && os.Getenv("NETCLAIM_REAL") != "1" {
		t.Skipf("%v; `make test` gets them", err)
	}
}

func newInstaller(t *testing.T) installer {
	needInstallers(t)
	in := installer{t, &controllertest.ControlPlane{}, t.TempDir()}
	t.Cleanup(func() { testkit.Must(t, in.plane.Stop()) })
	in.plane.Require(t)
	testkit.Must(t, os.WriteFile(filepath.Join(in.home, "kubeconfig"), in.plane.Kubeconfig, 0o600))
	testkit.Must(t, in.plane.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: "netclaim", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}))
	return in
}

func (in installer) try(stdin []byte, command string) ([]byte, error) {
	args := strings.Fields(command)
	if args[0] == "kubectl" {
		args[0] = filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl")
	}
	cmd, stderr := exec.CommandContext(in.Context(), args[0], args[1:]...), &bytes.Buffer{}
	cmd.Dir, cmd.Stdin, cmd.Stderr = "../..", bytes.NewReader(stdin), stderr
	cmd.Env = []string{"HOME=" + in.home, "KUBECONFIG=" + filepath.Join(in.home, "kubeconfig")}
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", command, err, stderr)
	}
	return out, err
}

func (in installer) run(stdin []byte, command string) []byte {
	in.Helper()
	out, err := in.try(stdin, command)
	testkit.Must(in, err)
	return out
}

// checkDeployments stands in for a kubelet, which this cluster lacks.
func (in installer) checkDeployments(want int) {
	var deployments appsv1.DeploymentList
	testkit.Must(in, in.plane.Client.List(in.Context(), &deployments, client.InNamespace("netclaim")))
	testkit.Equal(in, want, len(deployments.Items))
	for _, d := range deployments.Items {
		spec := d.Spec.Template.Spec
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: d.Namespace, Name: d.Name}, Spec: spec}
		testkit.Must(in, in.plane.Client.Create(in.Context(), pod, client.DryRunAll))
		if cmd, out := netclaim(in.T, strings.Join(spec.Containers[0].Args, " ")+" --help"); cmd.Run() != nil {
			in.Errorf("%s: %s", d.Name, out)
		}
		rights := string(in.run(nil, "kubectl auth can-i --list -n netclaim --as system:serviceaccount:netclaim:"+spec.ServiceAccountName))
		testkit.Contains(in, rights, "leases", "tokenreviews")
		for domain, group := range groups {
			if strings.Contains(rights, group) != (d.Name == "netclaim-"+domain) {
				in.Errorf("%s and %s:\n%s", d.Name, group, rights)
			}
		}
	}
}

func TestTheChartAndTheBasesInstallEveryDomainAndLeaveTheCRDs(t *testing.T) {
	in := newInstaller(t)
	install := "helm install netclaim config/chart -n netclaim"
	_, err := in.try(nil, install+" --dry-run=client")
	testkit.Fails(t, err, nil, "enable at least one domain")
	for domain := range groups {
		install += fmt.Sprintf(" --set %s.enabled=true", domain)
	}
	_, err = in.try(nil, install+" --dry-run=client")
	testkit.Fails(t, err, nil, "--set instance=NAME")

	// Another operator's CRD, of a domain that is enabled only later.
	theirs := bytes.Replace(testkit.Read(t, "../../config/crd/redhatcop.redhat.io_egressipams.yaml"), []byte("description: "), []byte("description: theirs\n        title: "), 1)
	in.run(theirs, "kubectl apply -f -")
	in.run(nil, "helm install netclaim config/chart -n netclaim --set clusterapi.enabled=true")
	testkit.Equal(t, 3, bytes.Count(in.run(nil, "kubectl get crds -o name"), []byte("\n")))

	in.run(nil, strings.Replace(install, "install", "upgrade", 1)+" --set-string instance=7 --set netbox.instance=netbox-operator --set ovn.replicas=2")
	in.checkDeployments(len(groups))
	testkit.Contains(t, string(in.run(nil, "kubectl get -n netclaim deployment/netclaim-netbox -o yaml")), "--instance=netbox-operator", "replicas: 1")
	testkit.Contains(t, string(in.run(nil, "kubectl get -n netclaim deployment/netclaim-ovn -o yaml")), "--instance=7", "replicas: 2")
	testkit.Contains(t, string(in.run(nil, "kubectl get crd egressipams.redhatcop.redhat.io -o jsonpath={.spec}")), `"description":"theirs"`)
	testkit.Contains(t, string(in.run(nil, "helm get manifest netclaim -n netclaim")), "name: ippools.ipam.netclaim.io")
	in.run(nil, "helm uninstall netclaim -n netclaim")
	in.checkDeployments(0)
	files, err := crd.FS.ReadDir(".")
	testkit.Must(t, err)
	testkit.Equal(t, len(files), bytes.Count(in.run(nil, "kubectl get crds -o name"), []byte("\n")))

	cmd, crds := netclaim(t, "crds")
	testkit.Must(t, cmd.Run())
	in.run(crds.Bytes(), "kubectl apply -f -")
	for domain := range groups {
		in.run(in.run(nil, "kustomize build config/kustomize/"+domain), "kubectl apply -f -")
	}
	in.checkDeployments(len(groups))
}

func TestTheChartRefusesValuesThatItWouldMisread(t *testing.T) {
	needInstallers(t)
	in := installer{T: t, home: t.TempDir()}
	const render = "helm template netclaim config/chart --set netbox.enabled=true --values -"
	for values, want := range map[string]string{
		`{instance: a, netbox: {namespace: shop}}`:         "'namespace' not allowed",
		`{instance: a, namespaces: [shop]}`:                "'namespaces' not allowed",
		`{instance: a, defaults: {namespaces: [shop]}}`:    "namespaces",
		`{instance: a, netbox: {namespaces: shop}}`:        "want array",
		`{instance: a, netbox: {namespaces: [""]}}`:        "/netbox/namespaces/0",
		`{instance: a, clusterapi: {instance: b}}`:         "/clusterapi/instance",
		`{instance: 20270104}`:                             "want string",
		`{instance: a, image: {tag: 1.10}}`:                "want string",
		`{instance: a, image: {repository: "r.io/nc:v1"}}`: "/image/repository",
	} {
		_, err := in.try([]byte(values), render)
		testkit.Fails(t, err, nil, want)
	}
	out := string(in.run([]byte(`{instance: a, image: {repository: "r.io:5000/nc"}, netbox: {namespaces: [Shop, " billing", shop]}}`), render))
	testkit.Contains(t, out, `"--namespaces=shop,billing"`, "name: netclaim-netbox-serves-billing\n", "r.io:5000/nc:v")
}
