package controllers_test

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
)

func ExampleLoop() {
	loop := &controllers.Loop[*Widget]{
		Conditions: checks,
		Sync: func(_ context.Context, w *Widget) controllers.Outcome {
			if w.Spec.Want == "" {
				return controllers.Invalid("InvalidSpec", errors.New("spec.want is empty"))
			}
			w.Status.Have = w.Spec.Want
			return controllers.Done("Served", "The widget has "+w.Status.Have)
		},
	}

	// A program calls loop.SetupWithManager(mgr). Here a fake stands in.
	scheme, events, w := runtime.NewScheme(), record.NewFakeRecorder(10), &Widget{}
	_ = addWidgets(scheme)
	w.Name, w.Spec.Want = "w", "a cog"
	loop.Client = fake.NewClientBuilder().WithScheme(scheme).WithObjects(w).WithStatusSubresource(w).Build()
	loop.Recorder = conditions.NewEventStatusRecorder(loop.Client, events)
	for range 2 {
		_, _ = loop.Reconcile(context.Background(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(w)})
	}
	fmt.Println(len(events.Events), <-events.Events)
	// Output: 1 Normal Served The widget has a cog
}
