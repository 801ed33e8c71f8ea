package redfish_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/redfish"
	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/internal/testkit"
)

func TestOnlyTheRootIsPublic(t *testing.T) {
	f := setup(t, redfishtest.Options{})
	f.username = ""
	testkit.Contains(t, f.want(http.StatusOK, "GET "+v1+"/").body, `"Id"`, `"Systems"`, `"Managers"`, `"Links":{"Sessions"`)
	f.want(http.StatusUnauthorized, getSystem)
	f.want(http.StatusUnauthorized, under("GET SessionService/Sessions"))
	f.username, f.password = redfishtest.Username, redfishtest.Password
	f.want(http.StatusUnauthorized, getSystem)
	testkit.Equal(t, nil, f.bmc.Log())
}

func TestASessionIsItsLeasesAlone(t *testing.T) {
	f := setup(t, redfishtest.Options{Systems: 2})
	mine, path := f.session()
	theirs, theirPath := f.lease("b", f.bmc.BMC("2")).session()
	testkit.Equal(t, []string{path}, mine.members(v1+"/SessionService/Sessions"))
	mine.want(http.StatusForbidden, "DELETE "+theirPath)
	mine.want(http.StatusNoContent, "DELETE "+path)
	mine.want(http.StatusUnauthorized, getSystem)
	theirs.want(http.StatusOK, "GET "+theirPath)
}

func TestAbandonedSessionsMakeRoom(t *testing.T) {
	f := setup(t, redfishtest.Options{})
	busy, _ := f.session()
	abandoned, _ := f.session()
	for range 30 {
		busy.want(http.StatusOK, getSystem)
		f.session()
	}
	abandoned.want(http.StatusUnauthorized, getSystem)
	testkit.Equal(t, 16, len(busy.members(v1+"/SessionService/Sessions")))
}

func TestFailedLoginsAndIdleSessionsAreLimitedInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		proxy := redfish.NewProxy(redfish.Options{})
		defer proxy.Close()
		for _, name := range []string{"a", "b"} {
			proxy.Grant(name, baremetal.Access{Username: name, PasswordHash: baremetal.HashPassword("right")})
		}
		do := func(method, body, token string) *httptest.ResponseRecorder {
			w, r := httptest.NewRecorder(), httptest.NewRequest(method, v1+"/SessionService/Sessions", strings.NewReader(body))
			r.Header.Set("X-Auth-Token", token)
			proxy.ServeHTTP(w, r)
			return w
		}
		login := func(user, password string) *httptest.ResponseRecorder {
			return do(http.MethodPost, `{"UserName":"`+user+`","Password":"`+password+`"}`, "")
		}
		token := login("a", "right").Header().Get("X-Auth-Token")
		for range 10 {
			testkit.Equal(t, http.StatusUnauthorized, login("a", "wrong").Code)
		}
		testkit.Equal(t, http.StatusTooManyRequests, login("a", "right").Code)
		testkit.Equal(t, http.StatusCreated, login("b", "right").Code)
		testkit.Equal(t, http.StatusOK, do(http.MethodGet, "", token).Code)
		time.Sleep(7 * time.Second)
		testkit.Equal(t, http.StatusCreated, login("a", "right").Code)
		time.Sleep(30 * time.Minute)
		testkit.Equal(t, http.StatusUnauthorized, do(http.MethodGet, "", token).Code)
	})
}

func TestRevocationEndsPasswordsSessionsAndRequestsInFlight(t *testing.T) {
	f := setup(t, redfishtest.Options{})
	session, _ := f.session()
	arrived, cancelled := make(chan struct{}, 40), make(chan struct{}, 40)
	f.bmc.SetFault(answerAt(v1+"/Systems/1", func(_ http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		<-r.Context().Done()
		cancelled <- struct{}{}
	}))
	statuses := make(chan int)
	for range 33 {
		go func() { statuses <- session.do(getSystem).status }()
	}
	testkit.Equal(t, http.StatusTooManyRequests, <-statuses)
	<-arrived
	f.proxy.Revoke("a")
	<-cancelled
	for range 32 {
		testkit.Equal(t, http.StatusUnauthorized, <-statuses)
	}

	f.bmc.SetFault(nil)
	f.lease("a", f.bmc.BMC("1")).want(http.StatusOK, getSystem)
	session.want(http.StatusUnauthorized, getSystem)
	f.want(http.StatusUnauthorized, getSystem)
	f.want(http.StatusUnauthorized, f.loginLine())
}
