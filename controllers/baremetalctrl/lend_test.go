package baremetalctrl_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers/baremetalctrl"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/testkit"
)

func TestATenantGetsAHostAndScalesWithKubectl(t *testing.T) {
	f := setup(t, 3)
	f.patch(f.server("s2"), `{"metadata":{"labels":{"rack":"a1","gen":"5"}},
		"spec":{"bootMode":"legacy","interfaces":["eno1"],"rootDeviceHints":{"deviceName":"/dev/sda"}}}`)
	f.patch(f.server("s3"), `{"metadata":{"labels":{"gen":"4"}}}`)
	f.run()
	p := f.served(1, func(p *pool) {
		p.Spec.Constraints, p.Spec.Vlans = []baremetal.Label{{Label: "gen in (4,5)"}}, map[string]intstr.IntOrString{"data": intstr.FromInt32(100)}
	})
	testkit.Equal(t, v1alpha1.PooldefStatus{Replicas: 1, ReadyReplicas: 1, Hosts: []string{"s2"}, Conditions: p.Status.Conditions}, p.Status)
	h, secret, lease := get(f, f.host("s2")), get(f, f.secretOf("s2")), get(f, f.server("s2")).Status.Lease
	testkit.Equal(t, metal3.BareMetalHostSpec{
		BMC:            metal3.BMCDetails{Address: "redfish-virtualmedia://proxy.example:8443/redfish/v1/Systems/2", CredentialsName: "s2-proxy"},
		BootMACAddress: "02:00:00:00:00:02", BootMode: metal3.Legacy, RootDeviceHints: &metal3.RootDeviceHints{DeviceName: "/dev/sda"},
		AutomatedCleaningMode: metal3.CleaningModeMetadata,
	}, h.Spec)
	testkit.Equal(t, map[string]string{"rack": "a1", "gen": "5"}, h.Labels)
	testkit.Equal(t, "web", h.Annotations["kanod.io/poolname"])
	testkit.Equal(t, `{"itfs":["eno1"],"vlans":{"data":"100"}}`, h.Annotations[baremetal.NetworkAnnotationKey])
	testkit.Equal(t, nil, append(h.OwnerReferences, secret.OwnerReferences...))
	testkit.Equal(t, 64, len(secret.Data["password"]))
	testkit.Equal(t, baremetal.HashPassword(string(secret.Data["password"])), lease.PasswordHash)
	testkit.Equal(t, []int{200, 403}, []int{f.status(secret, "2"), f.status(secret, "3")})

	tenant := plane.User(t, testkit.Read(t, "../../config/rbac/baremetal/tenant.yaml"))
	kubeconfig, err := tenant.KubeConfig()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	testkit.Must(t, errors.Join(err, os.WriteFile(path, kubeconfig, 0o600)))
	kubectl := exec.Command(filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"),
		"--kubeconfig", path, "--cache-dir", t.TempDir(), "-n", f.tenant, "scale", "pooldef", "web", "--replicas=2")
	if out, err := kubectl.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	f.await(p, "Leased")
	testkit.Equal(t, []string{"s2", "s3"}, p.Status.Hosts)
	user := f.acme()
	f.until(user, func() bool { return user.Status.Leased == 2 })
}

// awaitSplit waits until one of two pools has all its hosts, and returns that first.
func (f *fixture) awaitSplit(a, b *pool) (full, short *pool) {
	f.until(a, func() bool { return conditions.IsReady(a) || conditions.IsReady(get(f, b)) })
	if conditions.IsReady(a) {
		return a, b
	}
	return b, a
}

func TestOneFreeHostGoesToOnePoolAndThenToTheOther(t *testing.T) {
	f := setup(t, 1)
	a, b := f.pool("a", 1), f.pool("b", 1)
	f.run()
	full, short := f.awaitSplit(a, b)
	f.await(short, "NoMatchingHost", "wants 1 and has 0")
	f.scale(full, 0)
	f.await(short, "Leased")
	testkit.Equal(t, short.Name, get(f, f.host("s1")).Annotations["kanod.io/poolname"])
}

func TestAQuotaSpansPoolsAndTakesNothingAway(t *testing.T) {
	f := setup(t, 5)
	f.patch(f.acme(), `{"spec":{"maxHosts":3}}`)
	a, b := f.pool("a", 2), f.pool("b", 2)
	f.run()
	full, short := f.awaitSplit(a, b)
	f.await(short, "QuotaExceeded", "wants 2 and has 1", "user acme is at its quota of 3")
	controllertest.Eventually(t, func() error {
		return controllertest.Exports(fmt.Sprintf(`netclaim_pool_used{kind="Inventory",name=%q,of="servers",resource_namespace=""} 3`, f.acme().Namespace))
	})

	f.patch(f.acme(), `{"spec":{"maxHosts":1,"hostSelector":{"matchLabels":{"none":"has this"}}}}`)
	f.await(f.acme(), "InvalidSpec", "spec.hostSelector")
	f.patch(f.acme(), `{"spec":{"hostSelector":{"matchLabels":{"none":"this"}}}}`)
	f.await(short, "QuotaExceeded", "has 1", "quota of 1")
	f.await(full, "Leased")
	f.patch(f.acme(), `{"spec":{"maxHosts":4}}`)
	f.await(short, "NoMatchingHost")
	f.patch(f.acme(), `{"spec":{"hostSelector":null}}`)
	f.await(short, "Leased")
}

func TestAPoolThatIsWrongGetsNothingAndLosesNothing(t *testing.T) {
	f := setup(t, 2)
	f.secret(f.tenant, "wrong", "", "guess")
	f.run()
	p := f.served(1)
	for _, test := range []struct{ spec, reason, message string }{
		{`"constraints":[{"label":"gen in (4"}]`, "InvalidSpec", `spec.constraints[0]: "gen in (4"`},
		{`"constraints":[{"label":""}]`, "InvalidSpec", "blank"},
		{`"constraints":null,"vlans":{"data":"200"}`, "InvalidSpec", "VLAN 200 is not among the allowedVlans"},
		{`"credentialsName":"missing"`, "NoCredentials", "Secret missing"},
		{`"vlans":null,"credentialsName":"wrong"`, "WrongPassword", "Secret wrong"},
	} {
		f.patch(p, `{"spec":{"replicas":2,`+test.spec+`}}`)
		f.await(p, test.reason, test.message)
		testkit.Equal(t, []string{"s1"}, p.Status.Hosts)
		testkit.Equal(t, `{"itfs":[],"vlans":{}}`, get(f, f.host("s1")).Annotations[baremetal.NetworkAnnotationKey])
	}
	f.patch(&corev1.Secret{ObjectMeta: named(f.broker, "user")}, `{"stringData":{"password":"guess"}}`)
	f.await(p, "Leased")

	f.delete(&corev1.Secret{ObjectMeta: named(f.tenant, "wrong")})
	f.await(p, "NoCredentials")
	f.delete(p)
	f.gone(p, f.host("s1"), f.host("s2"))
}

func TestABadServerSaysSoAndIsNeverLent(t *testing.T) {
	f := setup(t, 1)
	process := f.run()
	f.await(f.server("s1"), "Free")
	want := map[string][]string{}
	add := func(i int, name string, edit func(*v1alpha1.BaremetaldefSpec), outcome ...string) {
		s := f.newServer(i)
		s.Name, want[name] = name, outcome
		edit(&s.Spec)
		f.create(s)
	}
	add(2, "a-mac", func(s *v1alpha1.BaremetaldefSpec) { s.BootMACAddress = "02-00-00-00-00-01" }, "Duplicate", "bootMACAddress", "s1")
	add(3, "a-url", func(s *v1alpha1.BaremetaldefSpec) { s.BMC.Address = "redfish+" + f.bmc.URL + "/redfish/v1/Systems/1/" }, "Duplicate", "bmc.address", "s1")
	add(4, "ipmi", func(s *v1alpha1.BaremetaldefSpec) { s.BMC.Address = "ipmi://127.0.0.1" }, "UnsupportedBMC")
	add(5, "locked", func(s *v1alpha1.BaremetaldefSpec) { s.BMC.CredentialsName = "later" }, "NoCredentials", "later")
	add(6, "parked", func(s *v1alpha1.BaremetaldefSpec) { s.Unschedulable = true }, "Unschedulable")
	for name, outcome := range want {
		f.await(f.server(name), outcome[0], outcome[1:]...)
	}
	process.Stop() // a new broker must not side with the earlier name
	p := f.pool("web", 6)
	f.run()
	f.await(p, "NoMatchingHost", "has 1")
	testkit.Equal(t, []string{"s1"}, p.Status.Hosts)

	f.secret(f.broker, "later", redfishtest.Username, redfishtest.Password)
	f.patch(f.server("s1"), `{"spec":{"bootMACAddress":"02:00:00:00:01:00"}}`)
	f.await(p, "NoMatchingHost", "has 3")
	testkit.Equal(t, []string{"a-mac", "locked", "s1"}, p.Status.Hosts)
}

func TestAnEditGivesNoTenantAnothersMachine(t *testing.T) {
	f := setup(t, 2)
	f.run()
	p := f.served(2)
	f.patch(f.server("s1"), fmt.Sprintf(`{"spec":{"bmc":{"address":%q}}}`, f.bmc.Address("2")))
	f.await(p, "HostUnavailable", "s1")
	testkit.Equal(t, []int{502, 200}, []int{f.status(get(f, f.secretOf("s1")), "2"), f.status(get(f, f.secretOf("s2")), "2")})
}

func TestABMCThatRefusesUsIsReportedOnItsServer(t *testing.T) {
	f := setup(t, 1)
	f.run()
	f.served(1)
	secret := get(f, f.secretOf("s1"))
	f.bmc.SetPassword("rotated")
	testkit.Equal(t, http.StatusBadGateway, f.status(secret, "1"))
	f.await(f.server("s1"), "BMCUnauthorized", "Secret bmc")
	f.patch(&corev1.Secret{ObjectMeta: named(f.broker, "bmc")}, `{"stringData":{"password":"rotated\n"}}`)
	f.await(f.server("s1"), "Leased")
	testkit.Equal(t, http.StatusOK, f.status(secret, "1"))
}

func TestWrongOptionsAreNamed(t *testing.T) {
	testkit.Must(t, baremetalctrl.Options{Namespace: " inventory", ProxyAddress: "HTTPS://Proxy.example:8443/"}.Validate())
	for want, opts := range map[string]baremetalctrl.Options{
		"namespace":        {ProxyAddress: "proxy.example"},
		`not ":8443"`:      {Namespace: "a", ProxyAddress: ":8443"},
		`not "http://a"`:   {Namespace: "a", ProxyAddress: "http://a"},
		`not "a/prefix"`:   {Namespace: "a", ProxyAddress: "a/prefix"},
		"release deadline": {Namespace: "a", ProxyAddress: "a", ReleaseDeadline: -1},
	} {
		testkit.Fails(t, opts.Validate(), nil, want)
	}
}
