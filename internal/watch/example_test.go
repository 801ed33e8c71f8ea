package watch_test

import (
	"context"
	"fmt"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/internal/watch"
)

func ExampleWaker() {
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())
	defer queue.ShutDown()
	var waker watch.Waker
	waker.Wake(client.ObjectKey{Namespace: "a", Name: "early"}, 0)
	_ = waker.Start(context.Background(), queue)
	waker.Wake(client.ObjectKey{Namespace: "a", Name: "web"}, 0)
	fmt.Println(queue.Get())
	// Output: a/web false
}
