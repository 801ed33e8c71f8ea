package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/config/samples"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/egress/egresstest"
	"github.com/netclaim/netclaim/internal/testkit"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

const monitoring = "../../config/monitoring/"

// serve runs a command until the test ends. It returns a function that waits
// until the metrics have some lines, and then returns them all.
func serve(t *testing.T, args string, env ...string) func(lines ...string) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, errors.Join(err, free.Close()))
	cmd, out := netclaim(t, fmt.Sprintf("%s --health-probe-bind-address=0 --metrics-secure=false --metrics-bind-address=%s", args, free.Addr()), env...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	testkit.Must(t, cmd.Start())
	t.Cleanup(func() {
		if _ = cmd.Wait(); t.Failed() || strings.Contains(out.String(), "forbidden") {
			t.Errorf("%s: %s", args, out)
		}
	})
	return func(lines ...string) string {
		t.Helper()
		var text []byte
		controllertest.Eventually(t, func() error {
			resp, err := http.Get("http://" + free.Addr().String() + "/metrics")
			if err != nil {
				return err
			}
			defer resp.Body.Close()
			text, err = io.ReadAll(resp.Body)
			for _, line := range lines {
				if !strings.Contains(string(text), "\n"+line) {
					return fmt.Errorf("no %s in %s", line, regexp.MustCompile(`\nnetclaim_.*`).FindAll(text, -1))
				}
			}
			return err
		})
		return string(text)
	}
}

func addressClaim(namespace, name, parent string) *v1.IpAddressClaim {
	return &v1.IpAddressClaim{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: v1.IpAddressClaimSpec{ParentPrefix: parent}}
}

func TestEveryMetricAndLabelThatAlertsDashboardAndDocsNameIsExported(t *testing.T) {
	plane := &controllertest.ControlPlane{CRDs: crd.FS, MoreCRDs: []fs.FS{egresstest.CRDs}, AddToScheme: v1.AddToScheme}
	t.Cleanup(func() { testkit.Must(t, plane.Stop()) })
	plane.Require(t)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	testkit.Must(t, os.WriteFile(kubeconfig, plane.Kubeconfig, 0o600))
	sim := netboxtest.NewServer(netboxtest.Options{})
	t.Cleanup(sim.Close)
	sim.AddPrefix("10.0.0.0/30")
	objects, err := controllertest.Decode[unstructured.Unstructured](samples.Egress)
	testkit.Must(t, err)
	for _, obj := range objects {
		testkit.Must(t, plane.Client.Create(t.Context(), obj))
	}
	lost := addressClaim("default", "lost", "10.9.0.0/24")
	testkit.Must(t, errors.Join(
		plane.Client.Create(t.Context(), addressClaim("default", "web", "10.0.0.0/30")), plane.Client.Create(t.Context(), lost),
		plane.Client.Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{
			Name: "gateway", Labels: map[string]string{corev1.LabelTopologyZone: "east", "example.com/egress": "true"},
		}}),
	))

	netbox := serve(t, "run netbox --instance=a --kubeconfig="+kubeconfig, "NETBOX_HOST="+sim.URL, "AUTH_TOKEN="+netboxtest.Token)
	egress := serve(t, "run egress --kubeconfig="+kubeconfig)
	exported := netbox(
		`netclaim_pool_size{kind="ParentPrefix",name="10.0.0.0/30",of="claimed addresses",resource_namespace=""} 2`,
		`netclaim_pool_used{kind="ParentPrefix",name="10.0.0.0/30",of="claimed addresses",resource_namespace=""} 1`,
		`netclaim_time_to_ready_seconds_count{kind="IpAddressClaim"} 1`,
		`netclaim_time_to_ready_seconds_count{kind="PrefixClaim"} 0`,
		`netclaim_not_ready_resources{kind="IpAddressClaim"} 1`,
		`netclaim_not_ready_since_timestamp_seconds{kind="IpAddressClaim",name="lost",reason="IPAddressResourceNotReady",resource_namespace="default"}`,
		`netclaim_backend_requests_total{backend="netbox",result="failed"} 0`,
	) + egress(
		`egressip_ip_allocated{egressipam="office",node="gateway"} 1`,
		`netclaim_pool_used{kind="EgressIPAM",name="office",of="192.0.2.0/24",resource_namespace=""} 2`,
		`netclaim_not_ready_since_timestamp_seconds{kind="Namespace",name="shop"`, // no plugin places its addresses
	)
	testkit.Must(t, plane.Client.Delete(t.Context(), lost))
	netbox(`netclaim_not_ready_resources{kind="IpAddressClaim"} 0`)

	metric, grouping := regexp.MustCompile(`\b(netclaim|egressip)_\w+`), regexp.MustCompile(`by \((.*?)\)`)
	for _, path := range []string{monitoring + "alerts.yaml", monitoring + "egress-alerts.yaml", monitoring + "dashboard.json", "../../docs/metrics.md"} {
		text := string(testkit.Read(t, path))
		names := metric.FindAllString(text, -1)
		testkit.Equal(t, true, len(names) > 0)
		for _, name := range names {
			if !regexp.MustCompile(`\n` + name + `(_count)?\{`).MatchString(exported) {
				t.Errorf("%s names %s, which is not exported", path, name)
			}
		}
		for _, by := range grouping.FindAllStringSubmatch(text, -1) {
			for label := range strings.SplitSeq(by[1], ", ") {
				if label != "namespace" && label != "pod" && !regexp.MustCompile(`\nnetclaim_.*[{,]`+label+`=`).MatchString(exported) { // Prometheus adds those two
					t.Errorf("%s groups by %s, which no metric has", path, label)
				}
			}
		}
	}
}

func TestTheAlertsFireWhenTheyShouldAndTheDashboardsQueriesAreValid(t *testing.T) {
	if _, err := exec.LookPath("promtool"); err != nil && os.Getenv("NETCLAIM_REAL") != "1" {
		t.Skipf("%v; it is in Debian's package prometheus", err)
	}
	files := map[string][]byte{"test.yaml": testkit.Read(t, "testdata/alerts_test.yaml")}
	for _, name := range []string{"alerts.yaml", "egress-alerts.yaml"} {
		var resource struct{ Spec json.RawMessage }
		testkit.Must(t, yaml.Unmarshal(testkit.Read(t, monitoring+name), &resource))
		files[name] = resource.Spec
	}
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	testkit.Must(t, json.Unmarshal(testkit.Read(t, monitoring+"dashboard.json"), &dashboard))
	files["queries.yaml"] = []byte("groups:\n- name: dashboard\n  rules:\n")
	for i, panel := range dashboard.Panels {
		for j, target := range panel.Targets {
			expr := strings.ReplaceAll(target.Expr, "$__rate_interval", "5m")
			files["queries.yaml"] = fmt.Appendf(files["queries.yaml"], "  - {record: query_%d_%d, expr: %q}\n", i, j, expr)
		}
	}
	dir := t.TempDir()
	for name, data := range files {
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	for _, args := range [][]string{{"test", "rules", "test.yaml"}, {"check", "rules", "queries.yaml"}} {
		cmd := exec.CommandContext(t.Context(), "promtool", args...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v: %s", args, err, out)
		}
	}
}
