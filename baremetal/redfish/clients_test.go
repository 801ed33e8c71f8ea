package redfish_test

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stmcginnis/gofish"
	"github.com/stmcginnis/gofish/common"
	schema "github.com/stmcginnis/gofish/redfish"

	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/internal/testkit"
)

// python is Debian's, which sees the packages that apt installs.
const python = "/usr/bin/python3"

// A driver has a client take a named step, and returns "ok" or the HTTP status.
type driver func(step string) string

// An endpoint is the proxy, or a BMC itself.
type endpoint struct {
	url, username, password, ca string
	client                      *http.Client
}

func TestOtherPeoplesClientsWorkThroughTheProxy(t *testing.T) {
	for _, client := range []struct {
		name     string
		start    func(*testing.T, endpoint) driver
		dialects []string
	}{
		{"gofish", gofishDriver, []string{"plain", "media on system", "absolute, tasks", "no sessions"}},
		{"sushy", sushyDriver, []string{"plain", "patches", "absolute, tasks"}},
		{"redfishtool", redfishtoolDriver("Basic"), []string{"plain"}},
		{"redfishtool with sessions", redfishtoolDriver("Session"), []string{"absolute, tasks"}},
	} {
		for _, dialect := range client.dialects {
			t.Run(client.name+"/"+dialect, func(t *testing.T) {
				t.Parallel()
				f := setup(t, dialects[dialect])
				// All of httptest's servers have one certificate.
				ca := string(newBMC(t, redfishtest.Options{}).CACert)
				do := client.start(t, endpoint{f.server.URL, f.username, f.password, ca, f.server.Client()})
				provision(t, do, f.bmc)
				testkit.Equal(t, "403", do("other"))
				testkit.Equal(t, "403", do("account"))
				f.proxy.Revoke("a")
				testkit.Equal(t, "401", do("on"))
				testkit.Equal(t, false, f.bmc.System("1").On)
				for _, request := range f.bmc.Log() {
					if strings.Contains(request, "/Systems/2") || strings.Contains(request, "Account") {
						t.Errorf("the BMC saw %s", request)
					}
				}
			})
		}
		// Without the proxy the same steps reach everything, so they can tell.
		t.Run(client.name+"/direct", func(t *testing.T) {
			t.Parallel()
			bmc := newBMC(t, dialects["plain"])
			do := client.start(t, endpoint{bmc.URL, redfishtest.Username, redfishtest.Password, string(bmc.CACert), bmc.Client()})
			provision(t, do, bmc)
			testkit.Equal(t, "ok", do("other"))
			testkit.Equal(t, "ok", do("account"))
		})
	}
}

func provision(t *testing.T, do driver, bmc *redfishtest.Server) {
	t.Helper()
	for _, step := range []string{"insert", "boot", "on"} {
		testkit.Equal(t, step+": ok", step+": "+do(step))
	}
	testkit.Equal(t, inUse, bmc.System("1"))
	testkit.Equal(t, "ok", do("off"))
	testkit.Equal(t, false, bmc.System("1").On)
}

func gofishDriver(t *testing.T, e endpoint) driver {
	api, err := gofish.Connect(gofish.ClientConfig{Endpoint: e.url, Username: e.username, Password: e.password, HTTPClient: e.client})
	testkit.Must(t, err)
	take := func(step string) error {
		system, err := schema.GetComputerSystem(api, v1+"/Systems/1")
		if err != nil {
			return err
		}
		switch step {
		case "on":
			return system.Reset(schema.OnResetType)
		case "off":
			return system.Reset(schema.ForceOffResetType)
		case "boot":
			return system.SetBoot(schema.Boot{BootSourceOverrideEnabled: "Continuous", BootSourceOverrideTarget: "Cd"})
		case "other":
			_, err = schema.GetComputerSystem(api, v1+"/Systems/2")
			return err
		case "account":
			_, err = schema.GetManagerAccount(api, v1+"/AccountService/Accounts/1")
			return err
		}
		drives, err := system.VirtualMedia()
		testkit.Must(t, err)
		if len(drives) == 0 {
			managers, err := system.ManagedBy()
			testkit.Must(t, err)
			drives, err = managers[0].VirtualMedia()
			testkit.Must(t, err)
		}
		return drives[0].InsertMedia(image, true, true)
	}
	return func(step string) string {
		err := take(step)
		if refusal, ok := errors.AsType[*common.Error](err); ok {
			return fmt.Sprint(refusal.HTTPReturnedStatusCode)
		}
		testkit.Must(t, err)
		return "ok"
	}
}

// require skips the test, unless NETCLAIM_REAL is 1, if a command fails.
func require(t *testing.T, debianPackage string, command ...string) {
	if err := exec.Command(command[0], command[1:]...).Run(); err != nil {
		if os.Getenv("NETCLAIM_REAL") != "1" {
			t.Skipf("needs Debian's %s: %v", debianPackage, err)
		}
		t.Fatalf("needs Debian's %s: %v", debianPackage, err)
	}
}

// bare is an environment without proxies and certificates of the user's.
var bare = []string{"PATH=/usr/bin:/bin"}

func sushyDriver(t *testing.T, e endpoint) driver {
	require(t, "python3-sushy", python, "-c", "import sushy")
	ca := filepath.Join(t.TempDir(), "ca.pem")
	testkit.Must(t, os.WriteFile(ca, []byte(e.ca), 0o600))
	cmd := exec.Command(python, "testdata/sushy_client.py", e.url, e.username, e.password, ca)
	cmd.Env, cmd.Stderr = bare, t.Output()
	in, err := cmd.StdinPipe()
	testkit.Must(t, err)
	out, err := cmd.StdoutPipe()
	testkit.Must(t, errors.Join(err, cmd.Start()))
	t.Cleanup(func() { testkit.Must(t, errors.Join(in.Close(), cmd.Wait())) })
	lines := bufio.NewScanner(out)
	return func(step string) string {
		fmt.Fprintln(in, step, map[string]string{"insert": image}[step])
		lines.Scan()
		return lines.Text()
	}
}

var redfishtoolStatus = regexp.MustCompile(`status_code: (4\d\d)`)

func redfishtoolDriver(auth string) func(*testing.T, endpoint) driver {
	steps := map[string]string{
		"on":      "Systems -I 1 reset On",
		"off":     "Systems -I 1 reset ForceOff",
		"boot":    "Systems -I 1 setBootOverride Continuous Cd",
		"insert":  `raw POST /redfish/v1/Managers/1/VirtualMedia/Cd/Actions/VirtualMedia.InsertMedia -d {"Image":"` + image + `"}`,
		"other":   "raw GET /redfish/v1/Systems/2",
		"account": "raw GET /redfish/v1/AccountService/Accounts/1",
	}
	return func(t *testing.T, e endpoint) driver {
		require(t, "redfishtool", "redfishtool", "-V")
		return func(step string) string {
			flags := []string{"-r", strings.TrimPrefix(e.url, "https://"), "-u", e.username, "-p", e.password, "-S", "Always", "-A", auth, "-T", "60", "-W", "1:60"}
			cmd := exec.CommandContext(t.Context(), "redfishtool", append(flags, strings.Fields(steps[step])...)...)
			cmd.Env = bare
			out, err := cmd.CombinedOutput()
			if err == nil {
				return "ok"
			}
			return cmp.Or(strings.TrimPrefix(redfishtoolStatus.FindString(string(out)), "status_code: "), string(out))
		}
	}
}
