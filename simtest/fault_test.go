package simtest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/simtest"
)

func TestFaultsHitTheRequestsThatTheyName(t *testing.T) {
	later := make(chan func(), 3)
	for name, test := range map[string]struct {
		fault simtest.Fault
		want  string
	}{
		"none":       {nil, "200 200 200, 3 applied"},
		"down":       {simtest.Down, "502 502 502, 0 applied"},
		"drop":       {simtest.Drop, "cut cut cut, 0 applied"},
		"lose reply": {simtest.LoseReply, "cut cut cut, 3 applied"},
		"postpone":   {simtest.Postpone(later), "504 504 504, 3 applied"},
		"on a path":  {simtest.On("", "thing", simtest.Down), "200 502 502, 1 applied"},
		"on a verb":  {simtest.On("GET", "", simtest.Down), "200 200 502, 2 applied"},
		"lower case": {simtest.On("get", "", simtest.Down), "200 200 502, 2 applied"},
		"once":       {simtest.Once("", "thing", simtest.Down), "200 502 200, 2 applied"},
		"after":      {simtest.After(2, simtest.Down), "200 200 502, 2 applied"},
	} {
		t.Run(name, func(t *testing.T) {
			var applied atomic.Int64
			var sim simtest.Server
			simtest.Start(&sim, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { applied.Add(1) }),
				simtest.Options{TLS: true, IsLogin: func(r *http.Request) bool { return r.URL.Path == "/login" }})
			defer sim.Close()
			sim.SetFault(test.fault)

			client := http.Client{Transport: &http.Transport{TLSClientConfig: sim.TLSConfig(), DisableKeepAlives: true}}
			var got []string
			for _, line := range [][2]string{{"POST", "/login"}, {"POST", "/things"}, {"GET", "/things"}} {
				request, err := http.NewRequestWithContext(t.Context(), line[0], sim.URL+line[1], nil)
				testkit.Must(t, err)
				status := "cut"
				if reply, err := client.Do(request); err == nil {
					status = fmt.Sprint(reply.StatusCode)
					reply.Body.Close()
				}
				got = append(got, status)
			}
			for len(later) > 0 {
				(<-later)()
			}
			testkit.Equal(t, test.want, fmt.Sprintf("%s, %d applied", strings.Join(got, " "), applied.Load()))
			testkit.Equal(t, []int{1, 2, 1, 3}, []int{sim.Logins(), sim.Requests(), sim.Writes(), sim.Connections()})
		})
	}
}

func TestAPostponedRequestIsAnsweredBeforeAnyoneReceivesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		later, reply, applied := make(chan func()), httptest.NewRecorder(), false
		simtest.Postpone(later)(reply, httptest.NewRequest(http.MethodPost, "/", nil), http.HandlerFunc(func(http.ResponseWriter, *http.Request) { applied = true }))
		testkit.Equal(t, http.StatusGatewayTimeout, reply.Code)
		testkit.Equal(t, false, applied)
		(<-later)()
		testkit.Equal(t, true, applied)
	})
}
