package baremetalctrl_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/internal/testkit"
)

func TestARestartGivesNoTenantAMachineThatIsInQuarantine(t *testing.T) {
	f := setup(t, 2)
	process := f.run()
	p, edited, dirty := f.served(2), f.server("s1"), f.server("s2")
	f.delete(f.host("s2"))
	f.await(dirty, "Quarantined")
	f.patch(edited, fmt.Sprintf(`{"spec":{"bmc":{"address":%q}}}`, f.bmc.Address("2")))
	f.await(edited, "Duplicate")
	process.Stop()

	f.scale(p, 1)
	f.run()
	f.await(p, "HostUnavailable")
	f.awaitStatus(get(f, f.secretOf("s1")), "2", http.StatusBadGateway)
}

func TestARestartLeavesAMachineWithTheServerThatHadIt(t *testing.T) {
	f := setup(t, 2)
	process := f.run()
	f.served(2)
	older, inUse := f.server("s1"), f.server("s2")
	f.await(inUse, "Leased")
	process.Stop()

	f.patch(older, fmt.Sprintf(`{"spec":{"bmc":{"address":%q}}}`, f.bmc.Address("2")))
	f.patch(inUse, `{"spec":{"unschedulable":true}}`)
	f.run()
	f.await(older, "Duplicate", "s2")
	f.awaitStatus(get(f, f.secretOf("s2")), "2", http.StatusOK)
	f.awaitStatus(get(f, f.secretOf("s1")), "2", http.StatusBadGateway)
}

func TestABMCThatCannotBeReachedIsReportedOnItsServer(t *testing.T) {
	f := setup(t, 1)
	f.run()
	f.served(1)
	s, secret := f.server("s1"), get(f, f.secretOf("s1"))
	f.patch(s, `{"spec":{"bmc":{"caBundle":null}}}`)
	f.awaitStatus(secret, "1", http.StatusBadGateway)
	f.await(s, "BMCError", "not trusted")
	f.patch(s, fmt.Sprintf(`{"spec":{"bmc":{"caBundle":%q}}}`, f.bmc.BMC("1").CABundle))
	f.await(s, "Leased")
	f.bmc.Close()
	f.until(s, func() bool { return f.status(secret, "1") == http.StatusBadGateway && !conditions.IsReady(s) })
	f.await(s, "BMCError", "connection refused")
}

func TestAPoolWithoutThePasswordGetsNoVlan(t *testing.T) {
	f := setup(t, 1)
	f.run()
	p, h, s := f.served(1), f.host("s1"), f.server("s1")
	password := &corev1.Secret{ObjectMeta: named(f.broker, "user")}
	f.patch(password, `{"stringData":{"password":"rotated"}}`)
	f.patch(p, `{"spec":{"vlans":{"data":150}}}`)
	f.await(p, "WrongPassword")
	// An edit of the host has its server looked at.
	f.annotate(h, "kanod.io/poolname", "edited")
	f.until(h, func() bool { return h.Annotations["kanod.io/poolname"] == "web" })
	testkit.Equal(t, `{"itfs":[],"vlans":{}}`, h.Annotations["baremetal.netclaim.io/network"])

	f.patch(password, fmt.Sprintf(`{"stringData":{"password":%q}}`, userPassword))
	f.until(s, func() bool { return s.Status.Lease.Vlans["data"] == "150" })
}

func TestAPoolReportsAWebhookThatGivesNoReason(t *testing.T) {
	f := setup(t, 1)
	f.intercept(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/baremetalhosts") {
			return next.RoundTrip(r)
		}
		w := httptest.NewRecorder()
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"apiVersion":"v1","kind":"Status","status":"Failure","code":400,"message":"a webhook denied the request"}`)
		return w.Result(), nil
	})
	f.run()
	p := f.pool("web", 1)
	f.await(p, "NotDelivered", "a webhook denied")
	f.hook.Store(nil)
	f.await(p, "Leased")
}

func TestANameThatNoSecretCanHaveHoldsUpNoRevocation(t *testing.T) {
	f := setup(t, 1)
	f.run()
	p, s := f.served(1), f.server("s1")
	secret := get(f, f.secretOf("s1"))
	f.patch(s, `{"spec":{"bmc":{"credentialsName":"inventory/bmc"}}}`)
	f.await(s, "NoCredentials", "inventory/bmc")
	f.patch(p, `{"spec":{"replicas":0,"credentialsName":"tenant/login"}}`)
	f.awaitStatus(secret, "1", http.StatusUnauthorized)
	f.await(p, "NoCredentials", "tenant/login")
}
