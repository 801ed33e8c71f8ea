package egressctrl

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	ocpconfigv1 "github.com/openshift/api/config/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/watch"
)

// statusPace is the least time between two writes of a pool's counters.
const statusPace = time.Second

// A feed passes what the watches see to the planner, and its tasks to the queues.
type feed struct {
	r     *EgressIPAMReconciler
	cache cache.Cache
	// queues are by kind of task, and set once their controllers have started.
	queues   [egress.CloudTask + 1]watch.Queue
	starting sync.WaitGroup
	// complete is closed when the planner has seen every object. It must decide
	// nothing before that.
	complete  chan struct{}
	newPlugin chan string
}

func newFeed(r *EgressIPAMReconciler, c cache.Cache) *feed {
	return &feed{r: r, cache: c, complete: make(chan struct{}), newPlugin: make(chan string, 1)}
}

// Start runs until ctx ends or the cluster has another plugin.
func (f *feed) Start(ctx context.Context) error {
	var synced []toolscache.InformerSynced
	watch := func(obj client.Object, changed, deleted func(client.Object)) error {
		informer, err := f.cache.GetInformer(ctx, obj, cache.BlockUntilSynced(false))
		if err != nil {
			return err
		}
		registration, err := informer.AddEventHandler(handler(changed, deleted))
		if err == nil {
			synced = append(synced, registration.HasSynced)
		}
		return err
	}
	for _, k := range f.r.kinds() {
		if err := watch(k.object, f.observe, f.forget); err != nil {
			return err
		}
	}
	if f.r.followsNetwork {
		if err := watch(&ocpconfigv1.Network{}, f.follow, func(client.Object) {}); err != nil {
			return err
		}
	}
	go func() {
		if f.starting.Wait(); toolscache.WaitForCacheSync(ctx.Done(), synced...) {
			close(f.complete)
			f.dispatch()
		}
	}()
	select {
	case <-ctx.Done():
		return nil
	case plugin := <-f.newPlugin:
		return fmt.Errorf("the network plugin has changed to %s; start again", plugin)
	}
}

func handler(changed, deleted func(client.Object)) toolscache.ResourceEventHandler {
	return toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { changed(obj.(client.Object)) },
		UpdateFunc: func(_, obj any) { changed(obj.(client.Object)) },
		DeleteFunc: func(obj any) {
			if last, ok := obj.(toolscache.DeletedFinalStateUnknown); ok {
				obj = last.Obj
			}
			deleted(obj.(client.Object))
		},
	}
}

func (f *feed) observe(obj client.Object) {
	// Nothing is given out of a pool that could vanish without taking it back.
	if pool, ok := obj.(*v1alpha1.EgressIPAM); ok && pool.DeletionTimestamp == nil && !f.r.IsInitialized(pool.DeepCopy()) {
		return
	}
	f.r.planner.Observe(obj)
	f.dispatch()
}

func (f *feed) forget(obj client.Object) {
	f.r.planner.Forget(obj)
	f.dispatch()
}

func (f *feed) follow(obj client.Object) {
	network := obj.(*ocpconfigv1.Network)
	if network.Name != clusterKey.Name {
		return
	}
	changed := !strings.EqualFold(pluginOf(network), string(f.r.platform.Plugin))
	if changed && len(f.newPlugin) == 0 {
		f.newPlugin <- pluginOf(network)
	}
	if paused := changed || migrating(network); f.r.migrating.Swap(paused) != paused {
		f.r.planner.Review()
		f.dispatch()
	}
}

// dispatch queues the tasks that are due.
func (f *feed) dispatch() {
	select {
	case <-f.complete:
		for _, task := range f.r.planner.Due() {
			f.add(task)
		}
	default:
	}
}

func (f *feed) add(task egress.Task) {
	var delay time.Duration
	if task.Kind == egress.PoolTask {
		delay = statusPace // all that come meanwhile share one write
	}
	f.queues[task.Kind].AddAfter(reconcile.Request{NamespacedName: client.ObjectKey{Name: task.Name}}, delay)
}

// A source holds a controller back until the feed is complete.
type source struct {
	*feed
	kind egress.TaskKind
}

func (f *feed) source(kind egress.TaskKind) source {
	f.starting.Add(1)
	return source{f, kind}
}

func (s source) Start(_ context.Context, q watch.Queue) error {
	s.queues[s.kind] = q
	s.starting.Done()
	return nil
}

func (s source) WaitForSync(ctx context.Context) error {
	select {
	case <-s.complete:
		return nil
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.Canceled) {
			return nil
		}
		return fmt.Errorf("reading the cluster: %w", ctx.Err())
	}
}

func (s source) String() string { return "egress planner" }
