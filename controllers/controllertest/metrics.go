package controllertest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// Exports returns an error unless the process's metrics have each line, such as
// `netclaim_not_ready_resources{kind="VM"} 0`, with the labels in order. All
// managers in a process share their metrics.
func Exports(lines ...string) error {
	scraped := httptest.NewRecorder()
	promhttp.HandlerFor(metrics.Registry, promhttp.HandlerOpts{}).ServeHTTP(scraped, httptest.NewRequest(http.MethodGet, "/", nil))
	text := scraped.Body.String()
	if scraped.Code != http.StatusOK {
		return fmt.Errorf("the scrape failed: %s", text)
	}
	for _, want := range lines {
		if strings.Contains(text, "\n"+want+"\n") {
			continue
		}
		name, _, _ := strings.Cut(want, "{")
		var others []string
		for line := range strings.Lines(text) {
			if strings.HasPrefix(line, name) {
				others = append(others, line)
			}
		}
		return fmt.Errorf("the metrics lack %s, and have:\n%s", want, strings.Join(others, ""))
	}
	return nil
}
