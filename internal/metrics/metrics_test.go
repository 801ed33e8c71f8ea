package metrics_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/metrics"
	"github.com/netclaim/netclaim/internal/testkit"
)

func ExampleBacklog() {
	var backlog metrics.Backlog
	backlog.Wait(types.NamespacedName{Name: "web"}, "uid", "Pending", time.Unix(100, 0))
	backlog.Wait(types.NamespacedName{Name: "web"}, "uid", "Exhausted", time.Unix(200, 0))
	_ = backlog.Gauges("Claim")(context.Background(), func(_ *prometheus.Desc, value float64, labels ...string) {
		fmt.Printf("%q %v\n", labels, value)
	})
	// Output:
	// ["Claim"] 1
	// ["Claim" "" "web" "Exhausted"] 100
}

func TestASuccessorOfTheSameNameWaitsAfresh(t *testing.T) {
	var backlog metrics.Backlog
	backlog.Wait(types.NamespacedName{Name: "web"}, "old", "R", time.Unix(100, 0))
	backlog.Wait(types.NamespacedName{Name: "web"}, "new", "R", time.Unix(200, 0))
	testkit.Equal(t, int64(200), backlog.Forget(types.NamespacedName{Name: "web"}).Unix())
}

func TestWhatIsQueuedIsCountedAndNeitherNamedNorStartedAgain(t *testing.T) {
	var backlog metrics.Backlog
	seen, unseen := types.NamespacedName{Name: "seen"}, types.NamespacedName{Name: "unseen"}
	backlog.Queue(seen)
	backlog.Wait(seen, "uid", "R", time.Unix(100, 0))
	backlog.Queue(seen)
	backlog.Queue(unseen)
	var values []float64
	testkit.Must(t, backlog.Gauges("K")(t.Context(), func(_ *prometheus.Desc, value float64, _ ...string) { values = append(values, value) }))
	testkit.Equal(t, []float64{2, 100}, values)
}

func TestOnlyTheLongestWaitsAreNamed(t *testing.T) {
	var backlog metrics.Backlog
	for i := range 1000 {
		backlog.Wait(types.NamespacedName{Name: strconv.Itoa(i)}, "", "R", time.Unix(int64(1000-i), 0))
	}
	var values []float64
	testkit.Must(t, backlog.Gauges("K")(t.Context(), func(_ *prometheus.Desc, value float64, _ ...string) { values = append(values, value) }))
	testkit.Equal(t, []float64{101, 1000, 1, 100}, []float64{float64(len(values)), values[0], values[1], values[100]})
}

func TestRequestsAreCountedByResultUnlessWithdrawn(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/"))
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(status)
	}))
	defer server.Close()
	name := server.Listener.Addr().String()
	c := http.Client{Transport: metrics.NewBackend(name).Wrap(server.Client().Transport)}
	get := func(ctx context.Context, path string) {
		r, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+"/"+path, nil)
		testkit.Must(t, err)
		if resp, err := c.Do(r); err == nil {
			testkit.Must(t, resp.Body.Close())
		}
	}
	testkit.Must(t, controllertest.Exports(fmt.Sprintf(`netclaim_backend_request_duration_seconds_count{backend=%q} 0`, name)))
	for _, path := range []string{"200", "404", "409", "401", "403", "403", "429", "500", "502", "lost"} {
		get(t.Context(), path)
	}
	withdrawn, cancel := context.WithCancel(t.Context())
	cancel()
	get(withdrawn, "200")
	for result, n := range map[string]int{"ok": 1, "refused": 2, "unauthorized": 3, "failed": 4} {
		testkit.Must(t, controllertest.Exports(fmt.Sprintf(`netclaim_backend_requests_total{backend=%q,result=%q} %d`, name, result, n)))
	}
}

func TestGaugesSurviveTwinsAndErrorsAndEndWithTheirManager(t *testing.T) {
	gauge := prometheus.NewDesc("test_gauge", "A test.", []string{"of"}, nil)
	ctx, stop := context.WithCancel(t.Context())
	for _, own := range []string{"one", "two"} {
		go func() {
			_ = metrics.Gauges(func(_ context.Context, report metrics.Report) error {
				report(gauge, 1, "both")
				report(gauge, 2, own)
				report(gauge, 3, "\xff")
				return errors.New("the rest cannot be read")
			}).Start(ctx)
		}()
	}
	controllertest.Eventually(t, func() error {
		return controllertest.Exports(`test_gauge{of="both"} 1`, `test_gauge{of="one"} 2`, `test_gauge{of="two"} 2`)
	})
	stop()
	controllertest.Eventually(t, func() error {
		if controllertest.Exports(`test_gauge{of="both"} 1`) == nil {
			return errors.New("still exported")
		}
		return nil
	})
}
