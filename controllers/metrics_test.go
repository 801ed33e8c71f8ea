package controllers_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/testkit"
)

// It runs alone, as all managers of a process share their metrics.
func TestResourcesBehindAWorkerThatHangsCountAsNotReady(t *testing.T) {
	plane.Require(t)
	namespace, answer := plane.Namespace(t), make(chan struct{})
	plane.Run(t, controllertest.Controller{Namespaces: []string{namespace}, Setup: func(mgr manager.Manager, _ func(http.RoundTripper) http.RoundTripper) error {
		loop := &controllers.Loop[*Widget]{Conditions: checks, Sync: func(ctx context.Context, _ *Widget) controllers.Outcome {
			select {
			case <-answer:
			case <-ctx.Done():
			}
			return controllers.Done("R", "")
		}}
		b, err := loop.Builder(mgr, 1)
		if err = errors.Join(err, addWidgets(mgr.GetScheme())); err != nil {
			return err
		}
		return b.Complete(loop)
	}})
	for i := range 3 {
		w := &Widget{}
		w.Namespace, w.Name = namespace, fmt.Sprint("w", i)
		testkit.Must(t, plane.Client.Create(t.Context(), w))
	}
	controllertest.Eventually(t, func() error { return controllertest.Exports(`netclaim_not_ready_resources{kind="Widget"} 3`) })
	close(answer)
	controllertest.Eventually(t, func() error { return controllertest.Exports(`netclaim_not_ready_resources{kind="Widget"} 0`) })
}
