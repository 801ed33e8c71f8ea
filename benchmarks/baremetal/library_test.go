package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/baremetal/redfish"
	"github.com/netclaim/netclaim/baremetal/redfishtest"
)

func must(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

// inTurns runs the contenders one after another, again and again, and returns
// the median microseconds of each.
func inTurns(b *testing.B, contenders ...func()) (medians []float64) {
	times := make([][]time.Duration, len(contenders))
	for b.Loop() {
		for _, i := range rand.Perm(len(contenders)) {
			start := time.Now()
			contenders[i]()
			times[i] = append(times[i], time.Since(start))
		}
	}
	for _, all := range times {
		slices.Sort(all)
		medians = append(medians, all[len(all)/2].Seconds()*1e6)
	}
	b.ReportMetric(0, "ns/op")
	return medians
}

// BenchmarkPlan compares a plan with one plain pass of the pool's selector.
func BenchmarkPlan(b *testing.B) {
	for _, test := range []struct {
		name, constraint string
		hosts, replicas  int
		order            func([]baremetal.Host)
	}{
		{"20 of 100", "gen in (4,5)", 100, 20, nil},
		{"20 of 10000", "gen in (4,5)", 10000, 20, nil},
		{"20 of 10000 shuffled", "gen in (4,5)", 10000, 20, func(h []baremetal.Host) { rand.Shuffle(len(h), func(i, j int) { h[i], h[j] = h[j], h[i] }) }},
		{"20 of 10000 reversed", "gen in (4,5)", 10000, 20, slices.Reverse[[]baremetal.Host]},
		{"no match in 10000", "gen=9", 10000, 20, nil},
		{"all matches of 10000", "gen in (4,5)", 10000, 10000, nil},
		{"no match in 100000", "gen=9", 100000, 20, nil},
	} {
		b.Run(test.name, func(b *testing.B) {
			hosts := make([]baremetal.Host, test.hosts)
			for i := range hosts {
				hosts[i] = baremetal.Host{
					Name: fmt.Sprintf("host-%06d", i), Phase: v1alpha1.Free,
					Labels: labels.Set{"rack": fmt.Sprint("r", i/40), "gen": fmt.Sprint(3 + i%3), "vendor": "example"},
				}
			}
			if test.order != nil {
				test.order(hosts)
			}
			selector, err := baremetal.ParseConstraints([]baremetal.Label{{Label: test.constraint}})
			must(b, err)
			pool, user := baremetal.Pool{Replicas: test.replicas, Selector: selector}, baremetal.User{MaxHosts: test.hosts, Selector: labels.Everything()}
			var granted, matches int
			medians := inTurns(b, func() { granted = len(baremetal.Plan(pool, hosts, user).Grant) }, func() {
				matches = 0
				for i := range hosts {
					if selector.Matches(hosts[i].Labels) {
						matches++
					}
				}
			})
			if granted != min(matches, test.replicas) {
				b.Fatalf("%d granted of %d matches", granted, matches)
			}
			b.ReportMetric(medians[0], "µs/plan")
			b.ReportMetric(medians[1], "µs/pass")
			b.ReportMetric(medians[0]/medians[1], "ratio")
		})
	}
}

// BenchmarkProxy compares what the proxy adds to a request with what a bare
// httputil.ReverseProxy adds. Every hop has TLS and a connection that is kept.
func BenchmarkProxy(b *testing.B) {
	const boot = `{"Boot":{"BootSourceOverrideEnabled":"Once","BootSourceOverrideTarget":"Cd"}}`
	large := []byte("[" + strings.Repeat(`{"@odata.id":"/redfish/v1/Systems/1/LogServices/Log/Entries/1","Message":"The system was powered on."},`, 1000) + "{}]")
	for _, test := range []struct{ name, host, method, path, body string }{
		{"get the system", "127.0.0.1", http.MethodGet, "Systems/1", ""},
		{"set the boot device", "127.0.0.1", http.MethodPatch, "Systems/1", boot},
		{"get a reply with the address", "127.0.0.1", http.MethodGet, "Managers/1", ""},
		{"get 100 kB", "127.0.0.1", http.MethodGet, "Systems/1/Log", ""},
		{"get 100 kB from a named BMC", "localhost", http.MethodGet, "Systems/1/Log", ""},
	} {
		b.Run(test.name, func(b *testing.B) {
			sim := redfishtest.NewServer(redfishtest.Options{})
			defer sim.Close()
			sim.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if strings.HasSuffix(r.URL.Path, "/Log") {
					_, _ = w.Write(large)
					return
				}
				next.ServeHTTP(w, r)
			})
			proxy, bmc := redfish.NewProxy(redfish.Options{}), sim.BMC("1")
			defer proxy.Close()
			bmc.Address.Host, bmc.DisableCertificateVerification = strings.Replace(bmc.Address.Host, "127.0.0.1", test.host, 1), true
			proxy.Grant("a", baremetal.Access{Username: redfishtest.Username, PasswordHash: baremetal.HashPassword(redfishtest.Password), BMC: bmc})
			target, err := url.Parse(sim.URL)
			must(b, err)
			ours := httptest.NewTLSServer(proxy)
			defer ours.Close()
			bare := httptest.NewTLSServer(&httputil.ReverseProxy{
				Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: sim.Client().Transport.(*http.Transport).Clone(),
			})
			defer bare.Close()

			call := func(base string) func() {
				return func() {
					r, err := http.NewRequest(test.method, base+"/redfish/v1/"+test.path, strings.NewReader(test.body))
					must(b, err)
					r.SetBasicAuth(redfishtest.Username, redfishtest.Password)
					resp, err := sim.Client().Do(r)
					must(b, err)
					defer resp.Body.Close()
					if _, err := io.Copy(io.Discard, resp.Body); err != nil || resp.StatusCode/100 != 2 {
						b.Fatal(resp.Status, err)
					}
				}
			}
			medians := inTurns(b, call(sim.URL), call(bare.URL), call(ours.URL))
			b.ReportMetric(medians[0], "µs/direct")
			b.ReportMetric(medians[1]-medians[0], "µs/bare-adds")
			b.ReportMetric(medians[2]-medians[0], "µs/proxy-adds")
			b.ReportMetric((medians[2]-medians[0])/(medians[1]-medians[0]), "ratio")
			// Each of the three paths has one.
			b.ReportMetric(float64(sim.Connections()), "connections")
			b.ReportMetric(float64(sim.Logins()), "logins")
		})
	}
}
