package netclaim_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/netclaim/netclaim/"

// apimachinery is that module and all that it needs.
const apimachinery = `k8s.io/(apimachinery|klog|kube-openapi|utils)|sigs.k8s.io/(json|randfill|structured-merge-diff|yaml)|` +
	`github.com/(fxamacker|go-logr|json-iterator|modern-go|x448)|golang.org/x/(net|text)|gopkg.in/inf|go.yaml.in`

const (
	pure              = `go4.org/netipx|golang.org/x/sync|ipam$|internal/`
	apiTypes          = apimachinery + `|k8s.io/api/|github.com/openshift/api/|github.com/metal3-io/baremetal-operator/apis/`
	kubernetesClients = `sigs.k8s.io/controller-runtime|k8s.io/client-go`
	sdks              = `github.com/(aws|Azure|gophercloud|ovn-kubernetes|stmcginnis)`
	domains           = `ipam|netbox|egress|floatingip|ovn|baremetal`
	testPackages      = `(controllers|` + domains + `)/.*test$|simtest|internal/testkit`
)

// The first rule that matches a package says what it may depend on, beside
// the standard library. A package without a rule fails the test.
var importRules = []struct{ packages, allowed, forbidden string }{
	{packages: `^(ipam|simtest|internal/(batch|transport)|config/.*)$`, allowed: `go4.org/netipx`},
	{packages: `/api/`, allowed: apimachinery},
	{packages: `^ipam/clusterapi$`, allowed: pure + `|` + apimachinery + `|ipam/api|netbox$`},
	{packages: `^netbox$`, allowed: pure},
	{packages: `^netbox/netboxapi$`, allowed: pure + `|netbox$`},
	{packages: `^netbox/netboxtest$`, allowed: pure + `|netbox$|simtest`},
	{packages: `^egress$`, allowed: pure + `|` + apiTypes + `|egress/api`},
	{packages: `^floatingip$`, allowed: pure + `|` + apiTypes + `|floatingip/api`},
	{packages: `^ovn$`, allowed: pure + `|` + apiTypes + `|ovn/api`},
	{packages: `^baremetal$`, allowed: pure + `|` + apiTypes + `|baremetal/api`},
	{packages: `^egress/aws$`, allowed: `.`, forbidden: kubernetesClients + `|github.com/Azure`},
	{packages: `^egress/azure$`, allowed: `.`, forbidden: kubernetesClients + `|github.com/aws`},
	{packages: `^(egress/egresstest|floatingip/neutrontest|baremetal/redfishtest)$`, allowed: `.`, forbidden: kubernetesClients + `|` + sdks},
	{packages: `^(floatingip|ovn|baremetal)/`, allowed: `.`, forbidden: kubernetesClients},
	{packages: `^conditions$`, allowed: `.`, forbidden: `controllers|` + domains},
	{packages: `^controllers(/controllertest)?$`, allowed: `.`, forbidden: domains + `|controllers/.*ctrl`},
	{packages: `^controllers/netboxctrl$`, allowed: `.`, forbidden: `netbox/netboxapi|` + testPackages + `|` + sdks},
	{packages: `^controllers/(egress|floatingip|ovn|clusterapi)ctrl$`, allowed: `.`, forbidden: testPackages + `|` + sdks},
	{packages: `^controllers/baremetalctrl$`, allowed: `.`, forbidden: testPackages},
	{packages: `^internal/inventory$`, allowed: `.`, forbidden: sdks},
	{packages: `^internal/usage$`, allowed: `.`, forbidden: sdks + `|github.com/(openshift|metal3-io)|sigs.k8s.io/cluster-api`},
	{packages: `^cmd/`, allowed: `.`, forbidden: testPackages + `|k8s.io/apiserver`},
	{packages: `^(examples|internal)/`, allowed: `.`},
}

func TestImportsPointDown(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
packages:
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		name, ours := strings.CutPrefix(fields[0], module)
		if !ours {
			continue // the root, which has no code
		}
		for _, rule := range importRules {
			if !regexp.MustCompile(rule.packages).MatchString(name) {
				continue
			}
			allowed, forbidden := regexp.MustCompile(`^(`+rule.allowed+`)`), regexp.MustCompile(`^(`+rule.forbidden+`)`)
			for _, dep := range fields[1:] {
				host, _, _ := strings.Cut(dep, "/")
				dep = strings.TrimPrefix(dep, module)
				if strings.Contains(host, ".") && (!allowed.MatchString(dep) || rule.forbidden != "" && forbidden.MatchString(dep)) {
					t.Errorf("%s must not depend on %s", name, dep)
				}
			}
			continue packages
		}
		t.Errorf("%s has no import rule", name)
	}
}
