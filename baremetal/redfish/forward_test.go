package redfish_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/simtest"
)

const getSystem = "GET " + v1 + "/Systems/1"

func answerAt(path string, h http.HandlerFunc) simtest.Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Path == path {
			next = h
		}
		next.ServeHTTP(w, r)
	}
}

func TestETagsAndStatusesPass(t *testing.T) {
	f := setup(t, redfishtest.Options{})
	got := f.want(http.StatusOK, getSystem)
	testkit.Equal(t, "GET, PATCH", got.header.Get("Allow"))
	patch := under(`PATCH Systems/1 {"Boot":{"BootSourceOverrideEnabled":"Once","BootSourceOverrideTarget":"Cd"}}`)
	f.want(http.StatusNoContent, patch, "If-Match", got.header.Get("ETag"))
	f.want(http.StatusPreconditionFailed, patch, "If-Match", got.header.Get("ETag"))
	f.want(http.StatusNotFound, getSystem+"/Nothing")
}

func TestATenantsOtherHeadersStayBehind(t *testing.T) {
	f := setup(t, redfishtest.Options{})
	seen := make(chan http.Header, 1)
	f.bmc.SetFault(answerAt(v1+"/Systems/1", func(_ http.ResponseWriter, r *http.Request) { seen <- r.Header }))
	f.want(http.StatusOK, getSystem, "X-HTTP-Method-Override", "DELETE", "Cookie", "a=b")
	header := <-seen
	testkit.Equal(t, "", header.Get("X-HTTP-Method-Override")+header.Get("Cookie")+header.Get("Authorization"))
}

func TestATalkativeBMCGivesNothingAway(t *testing.T) {
	for _, opts := range []redfishtest.Options{{}, {NoSessions: true}} {
		f := setup(t, opts)
		// By name, so that the proxy must learn the address.
		bmc := f.bmc.BMC("1")
		bmc.Address.Host, bmc.DisableCertificateVerification = strings.Replace(bmc.Address.Host, "127.0.0.1", "localhost", 1), true
		f.bmc.SetFault(answerAt(v1+"/Systems/1", func(w http.ResponseWriter, r *http.Request) {
			secret := r.Header.Get("X-Auth-Token") + strings.TrimPrefix(r.Header.Get("Authorization"), "Basic ")
			for _, name := range []string{"X-Auth-Token", "Set-Cookie", "Link", "Etag"} {
				w.Header().Set(name, secret)
			}
			fmt.Fprintf(w, `{"Auth":%q,"Password":%q,"Host":%q,"Console":%q,"Log":"from\n127.0.0.1.","Other":"127.0.0.15",`+
				`"Path":"/Managers/localhost","Link":"https:\/\/bmc7.corp.example\/redfish\/v1\/Chassis","Image":%q}`,
				secret, redfishtest.Password, strings.ToUpper(r.Host), f.bmc.URL+"/console", image)
		}))
		got := f.lease("b", bmc).want(http.StatusOK, getSystem)
		var body map[string]string
		testkit.Must(t, json.Unmarshal([]byte(got.body), &body))
		testkit.Equal(t, map[string]string{
			"Auth": "redacted", "Password": "redacted", "Host": "bmc.invalid", "Console": "https://bmc.invalid/console",
			"Log": "from\nbmc.invalid.", "Other": "127.0.0.15", "Path": "/Managers/localhost", "Link": v1 + "/Chassis", "Image": image,
		}, body)
		testkit.Equal(t, "redacted", got.header.Get("X-Auth-Token")+got.header.Get("Set-Cookie")+got.header.Get("Link")+got.header.Get("Etag"))
	}
}

func TestRedactionConfirmsNoGuess(t *testing.T) {
	f := setup(t, redfishtest.Options{})
	guesses := "https://images.example/calvin/" + redfishtest.Password
	f.want(http.StatusNoContent, under(`PATCH Managers/1/VirtualMedia/Cd {"Image":"`+guesses+`"}`))
	testkit.Contains(t, f.want(http.StatusOK, under("GET Managers/1/VirtualMedia/Cd")).body, guesses)

	// A tenant gets a new password, and so a new grant, by deleting its Secret.
	f.password = "another"
	f.proxy.Grant("a", baremetal.Access{Username: f.username, PasswordHash: baremetal.HashPassword(f.password), BMC: f.bmc.BMC("1")})
	testkit.Contains(t, f.want(http.StatusOK, under("GET Managers/1/VirtualMedia/Cd")).body, guesses)

	f.bmc.SetFault(answerAt(v1+"/Systems/1", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("If-Match")) }))
	testkit.Equal(t, guesses, f.lease("b", f.bmc.BMC("1")).want(http.StatusOK, getSystem, "If-Match", guesses).body)
}

func TestNoRedirectLeadsToAnotherHost(t *testing.T) {
	f, other := setup(t, redfishtest.Options{}), newBMC(t, redfishtest.Options{})
	f.bmc.SetFault(answerAt(v1+"/Systems/1", http.RedirectHandler(f.bmc.URL+v1+"/Systems/1/", http.StatusPermanentRedirect).ServeHTTP))
	testkit.Equal(t, v1+"/Systems/1/", f.want(http.StatusPermanentRedirect, getSystem).header.Get("Location"))

	f.bmc.SetFault(answerAt(v1+"/Systems/1", http.RedirectHandler(other.URL+v1+"/Systems/1", http.StatusFound).ServeHTTP))
	f.want(http.StatusBadGateway, getSystem)
	testkit.Fails(t, f.proxy.Reset(t.Context(), f.bmc.BMC("1")), nil, "another host")
	testkit.Equal(t, nil, other.Log())
}

func TestABMCThatCannotBeUsedIsABadGateway(t *testing.T) {
	f, closed := setup(t, redfishtest.Options{}), redfishtest.NewServer(redfishtest.Options{})
	closed.Close()
	untrusted, misnamed := f.bmc.BMC("1"), f.bmc.BMC("1")
	untrusted.CABundle, misnamed.Address.Host = "", strings.Replace(misnamed.Address.Host, "127.0.0.1", "localhost", 1)
	for want, bmc := range map[string]baremetal.BMC{"connection refused": closed.BMC("1"), "not trusted": untrusted, "another name": misnamed} {
		err := f.proxy.Reset(t.Context(), bmc)
		for _, text := range []string{f.lease("b", bmc).want(http.StatusBadGateway, getSystem).body, fmt.Sprint(err)} {
			if testkit.Contains(t, text, want); strings.Contains(text, "127.0.0.1") || strings.Contains(text, "localhost") {
				t.Errorf("%q names the BMC", text)
			}
		}
	}
	f.lease("b", baremetal.BMC{}).want(http.StatusBadGateway, getSystem)
	f.bmc.SetFault(answerAt(v1+"/Systems/1", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 16<<20+1)) }))
	testkit.Contains(t, f.want(http.StatusBadGateway, getSystem).body, "exceeds")
}

func TestOneConnectionAndSessionServeAllLeasesOnABMC(t *testing.T) {
	f := setup(t, redfishtest.Options{Systems: 2})
	second := f.lease("b", f.bmc.BMC("2"))
	for range 20 {
		session, _ := f.session()
		session.want(http.StatusOK, under("GET Managers/1"))
		second.want(http.StatusOK, under("GET Systems/2"))
	}
	f.proxy.Revoke("a")
	testkit.Must(t, f.proxy.Reset(t.Context(), f.bmc.BMC("1")))
	testkit.Equal(t, []int{1, 1, 1}, []int{f.bmc.Connections(), f.bmc.Logins(), f.bmc.Sessions()})

	f.bmc.SetPassword(redfishtest.Password) // which ends the session
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() { second.want(http.StatusOK, under("GET Systems/2")) })
	}
	all.Wait()
	testkit.Equal(t, 2, f.bmc.Logins())
	f.proxy.Close()
	testkit.Equal(t, 0, f.bmc.Sessions())
}

func TestARefusalOfOurCredentialsIsReportedAndNotRepeated(t *testing.T) {
	for _, opts := range []redfishtest.Options{{}, {NoSessions: true}} {
		f := setup(t, opts)
		f.want(http.StatusOK, getSystem)
		f.bmc.SetPassword("changed")
		f.want(http.StatusBadGateway, getSystem)
		testkit.Fails(t, f.report(), nil, "refuses the credentials")
		before := f.bmc.Log()
		f.want(http.StatusBadGateway, getSystem)
		testkit.Fails(t, f.proxy.Reset(t.Context(), f.bmc.BMC("1")), nil, "refuses the credentials")
		testkit.Equal(t, before, f.bmc.Log())

		bmc := f.bmc.BMC("1")
		bmc.Password = "changed"
		f.lease("a", bmc).want(http.StatusOK, getSystem)
		testkit.Must(t, f.report())
	}
}
