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

// The first rule that matches a package says what it may depend on, beside
// the standard library. A package without a rule fails the test.
var importRules = []struct{ packages, allowed, forbidden string }{
	{packages: `^(ipam|internal/batch|config/.*)$`, allowed: `go4.org/netipx`},
	{packages: `/api/v`, allowed: apimachinery},
	{packages: `^netbox$`, allowed: `go4.org/netipx|ipam$|internal/batch$`},
	{packages: `^netbox/netbox(api|test)$`, allowed: `go4.org/netipx|golang.org/x/sync|ipam$|internal/batch$|netbox$`},
	{packages: `^conditions$`, allowed: `.`, forbidden: `controllers|ipam|netbox`},
	{packages: `^controllers(/controllertest)?$`, allowed: `.`, forbidden: `ipam|netbox|controllers/.*ctrl`},
	{packages: `^controllers/netboxctrl$`, allowed: `.`, forbidden: `netbox/netbox(api|test)|controllers/controllertest`},
	{packages: `^cmd/`, allowed: `.`, forbidden: `(netbox|controllers)/.*test$|internal/testkit`},
	{packages: `^(examples/.*|internal/testkit)$`, allowed: `.`},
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
