package invariant

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A Rule holds for the objects of one kind at every moment. It has only one,
// because the events of different kinds come in no common order.
type Rule struct {
	kind client.ObjectList
	// namespaces limits the rule, unless it is empty.
	namespaces []string
	state      func(all []client.Object) error
	// step is asked about two successive versions of an object.
	step func(old, now client.Object) error
}

// exclusive is the rule that no two objects hold the same.
func exclusive[T client.Object](kind client.ObjectList, held func(T) []Holding, namespaces ...string) Rule {
	return Rule{kind: kind, namespaces: namespaces, state: func(objects []client.Object) error {
		var all []Holding
		for _, obj := range objects {
			all = append(all, held(obj.(T))...)
		}
		return Disjoint(all)
	}}
}

// lasting is like exclusive, for objects that keep what they first get until
// they are deleted.
func lasting[T client.Object](kind client.ObjectList, values func(T) []string, namespace string) Rule {
	held := func(obj T) []Holding {
		if obj.GetDeletionTimestamp() != nil {
			return nil // the backend lets go before the finalizer does
		}
		return holdings(nameOf(obj), values(obj)...)
	}
	rule := exclusive(kind, held, namespace)
	rule.step = func(old, now client.Object) error {
		if had, has := held(old.(T)), held(now.(T)); len(had) > 0 && now.GetDeletionTimestamp() == nil && !slices.Equal(had, has) {
			return fmt.Errorf("changed: %s had %v and now has %v", nameOf(now), values(old.(T)), values(now.(T)))
		}
		return nil
	}
	return rule
}

// without leaves objects out of the rule's state.
func (r Rule) without(exempt func(client.Object) bool) Rule {
	state := r.state
	r.state = func(all []client.Object) error { return state(slices.DeleteFunc(all, exempt)) }
	return r
}

func nameOf(obj client.Object) string {
	if obj.GetNamespace() == "" {
		return obj.GetName()
	}
	return obj.GetNamespace() + "/" + obj.GetName()
}

// Always checks the rules after every change until stop is called, and reports
// each breach. It outlasts a restart of the API server, and then misses only
// the states in between.
func Always(c client.WithWatch, report func(error), rules ...Rule) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var started, running sync.WaitGroup
	for _, rule := range rules {
		started.Add(1)
		watching := sync.OnceFunc(started.Done)
		running.Go(func() {
			wait.UntilWithContext(ctx, func(ctx context.Context) {
				rule.follow(ctx, c, watching, func(err error) {
					if err != nil {
						report(fmt.Errorf("%T: %w", rule.kind, err))
					}
				})
			}, 200*time.Millisecond)
		})
	}
	started.Wait()
	return func() { cancel(); running.Wait() }
}

// follow lists and then watches, for as long as the server lets it. An informer
// would not do: after a gap it shows additions before deletions.
func (r Rule) follow(ctx context.Context, c client.WithWatch, watching func(), report func(error)) {
	defer watching()
	list, all := r.kind.DeepCopyObject().(client.ObjectList), map[types.UID]client.Object{}
	see := func(obj client.Object) {
		if len(r.namespaces) == 0 || slices.Contains(r.namespaces, obj.GetNamespace()) {
			all[obj.GetUID()] = obj
		}
	}
	err := c.List(ctx, list)
	if meta.IsNoMatchError(err) || runtime.IsNotRegisteredError(err) {
		report(err)
	}
	if err != nil {
		return
	}
	report(errors.Join(meta.EachListItem(list, func(obj runtime.Object) error { see(obj.(client.Object)); return nil }),
		r.state(slices.Collect(maps.Values(all)))))
	w, err := c.Watch(ctx, list, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.GetResourceVersion()}})
	if err != nil {
		return
	}
	watching()
	defer w.Stop()
	defer context.AfterFunc(ctx, w.Stop)()
	for event := range w.ResultChan() {
		obj, ok := event.Object.(client.Object)
		if !ok {
			return
		}
		if event.Type == watch.Deleted {
			delete(all, obj.GetUID())
			continue
		}
		if old := all[obj.GetUID()]; old != nil && r.step != nil {
			report(r.step(old, obj))
		}
		see(obj)
		report(r.state(slices.Collect(maps.Values(all))))
	}
}

// list fills each list with the objects of a namespace, or with all for "".
func list(ctx context.Context, c client.Reader, namespace string, lists ...client.ObjectList) (err error) {
	for _, l := range lists {
		err = errors.Join(err, c.List(ctx, l, client.InNamespace(namespace)))
	}
	return err
}
