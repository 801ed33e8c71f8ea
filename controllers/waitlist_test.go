package controllers_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/internal/testkit"
)

func TestOnlyTheFirstInLinePollsAndFreedSpaceWakesFew(t *testing.T) {
	b := newBench(t)
	var list controllers.Waitlist[string]
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())
	defer queue.ShutDown()
	testkit.Must(t, list.Start(t.Context(), queue))

	free := 0
	try := func(name string) controllers.Outcome {
		return list.Try(types.NamespacedName{Name: name}, func() (string, controllers.Outcome) {
			if free == 0 {
				return "pool", controllers.Waiting("Full", "")
			}
			free--
			return "", controllers.Done("Served", "")
		})
	}
	polls := func(outcome controllers.Outcome) bool { requeue, _, _ := b.step(outcome); return requeue > 0 }
	drain := func() (tried []string) {
		for queue.Len() > 0 {
			req, _ := queue.Get()
			tried = append(tried, req.Name)
			try(req.Name)
			queue.Done(req)
		}
		return tried
	}

	for i := range 100 {
		if outcome := try(fmt.Sprint(i)); i < 3 {
			testkit.Equal(t, i == 0, polls(outcome))
		}
	}
	list.Wake(func(cause string) bool { return cause == "another" })
	testkit.Equal(t, nil, drain())

	free = 1
	list.Wake(func(string) bool { return true })
	testkit.Equal(t, []string{"0", "1", "2", "3", "4"}, drain())

	list.Leave(types.NamespacedName{Name: "1"})
	testkit.Equal(t, "2", drain()[0])
	testkit.Equal(t, true, polls(try("2")))

	free = 1000
	list.Wake(func(string) bool { return true })
	testkit.Equal(t, 98, len(drain()))
}
