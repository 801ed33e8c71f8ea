package controllers_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/ctrltest"
	"github.com/netclaim/netclaim/internal/testkit"
)

const finalizer = "example.com/finalizer"

// A bench steps a loop by hand over one stored Widget.
type bench struct {
	controllers.Loop[*Widget]
	t       *testing.T
	widget  *Widget
	events  *record.FakeRecorder
	outcome controllers.Outcome
}

func newBench(t *testing.T) *bench {
	t.Parallel()
	plane.Require(t)
	b := &bench{t: t, widget: &Widget{}, events: record.NewFakeRecorder(10)}
	b.widget.Namespace, b.widget.Name = plane.Namespace(t), "w"
	testkit.Must(t, plane.Client.Create(t.Context(), b.widget))
	b.Client, b.Recorder, b.Conditions = plane.Client, conditions.NewEventStatusRecorder(plane.Client, b.events), checks
	b.Sync = func(context.Context, *Widget) controllers.Outcome { return b.outcome }
	b.Finalizer, b.Finalize = finalizer, b.Sync
	return b
}

// step reconciles once with an outcome, and reads the Widget again.
func (b *bench) step(outcome controllers.Outcome) (requeue time.Duration, events []string, err error) {
	b.outcome = outcome
	key := client.ObjectKeyFromObject(b.widget)
	result, err := b.Reconcile(b.t.Context(), reconcile.Request{NamespacedName: key})
	testkit.Must(b.t, client.IgnoreNotFound(plane.Client.Get(b.t.Context(), key, b.widget)))
	for len(b.events.Events) > 0 {
		events = append(events, <-b.events.Events)
	}
	return result.RequeueAfter, events, err
}

func TestOutcomesBecomeConditionsEventsAndRequeuesOnce(t *testing.T) {
	cause := errors.New("cause")
	for name, test := range map[string]struct {
		outcome       controllers.Outcome
		ready         string
		events        []string
		polls, errors bool
	}{
		"done":     {outcome: controllers.Done("R", "m"), ready: "True R m", events: []string{"Normal R m"}},
		"warning":  {outcome: controllers.Done("R", "m").Warn("W", "w"), ready: "True R m", events: []string{"Normal R m", "Warning W w"}},
		"waiting":  {outcome: controllers.Waiting("R", "m"), ready: "False R m", events: []string{"Warning R m"}, polls: true},
		"parked":   {outcome: controllers.Waiting("R", "m").After(0), ready: "False R m", events: []string{"Warning R m"}},
		"invalid":  {outcome: controllers.Invalid("R", cause), ready: "False R cause", events: []string{"Warning R cause"}},
		"failed":   {outcome: controllers.Failed("R", cause), ready: "False R cause", events: []string{"Warning R cause"}, errors: true},
		"conflict": {outcome: controllers.Failed("R", apierrors.NewConflict(schema.GroupResource{}, "x", cause)), polls: true},
		"pending":  {},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			requeue, events, err := b.step(test.outcome)
			ready := ""
			for _, c := range b.widget.Status.Checks {
				ready = fmt.Sprintf("%s %s %s", c.Status, c.Reason, c.Message)
				testkit.Equal(t, b.widget.Generation, c.ObservedGeneration)
			}
			testkit.Equal(t, test.ready, ready)
			testkit.Equal(t, test.events, events)
			if (requeue > 0) != test.polls || requeue > controllers.PollInterval || (err != nil) != test.errors {
				t.Errorf("requeue after %v, error %v", requeue, err)
			}

			version := b.widget.ResourceVersion
			_, events, _ = b.step(test.outcome)
			testkit.Equal(t, nil, events)
			testkit.Equal(t, version, b.widget.ResourceVersion)
		})
	}
}

func TestTheFinalizerIsStoredBeforeSyncAndHeldUntilFinalizeIsDone(t *testing.T) {
	b := newBench(t)
	b.Sync = func(ctx context.Context, w *Widget) controllers.Outcome {
		stored := &Widget{}
		testkit.Must(t, plane.Client.Get(ctx, client.ObjectKeyFromObject(w), stored))
		w.Status.Have = fmt.Sprint(stored.Finalizers)
		return controllers.Done("R", "")
	}
	var gone []types.NamespacedName
	b.Gone = func(name types.NamespacedName) { gone = append(gone, name) }
	_, _, _ = b.step(controllers.Pending())
	testkit.Equal(t, "["+finalizer+"]", b.widget.Status.Have)

	testkit.Must(t, plane.Client.Delete(t.Context(), b.widget))
	_, events, _ := b.step(controllers.Waiting("InUse", "m"))
	testkit.Equal(t, []string{"Warning InUse m"}, events)
	_, _, _ = b.step(controllers.Done("", ""))
	testkit.Equal(t, 0, len(gone))
	_, _, _ = b.step(controllers.Pending())
	testkit.Equal(t, 1, len(gone))
}

func TestAKindSaysWhenItNeedsItsFinalizerAndWhenToBeSkipped(t *testing.T) {
	b := newBench(t)
	var needed, skipped bool
	b.NeedsFinalizer = func(context.Context, *Widget) bool { return needed }
	b.Skip = func(context.Context, *Widget) (bool, error) { return skipped, nil }
	for _, step := range [][3]bool{{false, false, false}, {true, true, false}, {true, false, true}, {false, true, true}, {false, false, false}} {
		needed, skipped = step[0], step[1]
		b.widget.Finalizers = nil
		_, _, _ = b.step(controllers.Pending())
		testkit.Equal(t, step[2], slices.Contains(b.widget.Finalizers, finalizer))
	}
}

func TestACopyFromBeforeTheLoopsOwnWriteIsNotActedOn(t *testing.T) {
	b := newBench(t)
	stale := controllers.Copy(b.widget)
	_, _, _ = b.step(controllers.Done("R", ""))
	b.Client = interceptor.NewClient(plane.Client, interceptor.Funcs{
		Get: func(_ context.Context, _ client.WithWatch, _ client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
			*obj.(*Widget) = *stale
			return nil
		},
		Patch: func(context.Context, client.WithWatch, client.Object, client.Patch, ...client.PatchOption) error {
			return errors.New("wrote from a stale copy")
		},
	})
	if requeue, _, err := b.step(controllers.Pending()); err != nil || requeue == 0 {
		t.Errorf("requeue after %v, error %v", requeue, err)
	}
}

func TestConflictsInARowAreRetriedEverMoreSlowly(t *testing.T) {
	b := newBench(t)
	conflict := controllers.Failed("R", apierrors.NewConflict(schema.GroupResource{}, "x", errors.New("cause")))
	first, _, _ := b.step(conflict)
	controllertest.Eventually(t, func() error {
		if requeue, _, _ := b.step(conflict); requeue < 3*first {
			return fmt.Errorf("requeue after %v, and at first after %v", requeue, first)
		}
		return nil
	})
	_, _, _ = b.step(controllers.Done("R", ""))
	again, _, _ := b.step(conflict)
	testkit.Equal(t, first, again)
}

func TestASettledResourceIsCheckedOnSchedule(t *testing.T) {
	b := newBench(t)
	b.NextCheck = func(now time.Time) time.Time { return now.Add(time.Hour) }
	requeue, _, _ := b.step(controllers.Done("R", ""))
	testkit.Equal(t, time.Hour, requeue.Round(time.Hour))
}

type wire = func(http.RoundTripper) http.RoundTripper

func widgetController(namespace string, loop func() *controllers.Loop[*Widget]) controllertest.Controller {
	return controllertest.Controller{Namespaces: []string{namespace}, Setup: func(mgr manager.Manager, _ wire) error {
		if err := addWidgets(mgr.GetScheme()); err != nil {
			return err
		}
		return loop().SetupWithManager(mgr)
	}}
}

func TestALoopThatCannotWorkIsRefused(t *testing.T) {
	sync := func(context.Context, *Widget) controllers.Outcome { return controllers.Pending() }
	for missing, loop := range map[string]*controllers.Loop[*Widget]{
		"Sync": {Conditions: checks}, "Conditions": {Sync: sync}, "Finalize": {Sync: sync, Conditions: checks, Finalizer: finalizer},
	} {
		testkit.Fails(t, loop.SetupWithManager(nil), nil, "Widget", missing)
	}
}

func TestAChangeSyncsOnceAndTheLoopsOwnWritesNever(t *testing.T) {
	b := newBench(t)
	var syncs atomic.Int32
	process := plane.Run(t, widgetController(b.widget.Namespace, func() *controllers.Loop[*Widget] {
		return &controllers.Loop[*Widget]{Conditions: checks, Finalizer: finalizer, Finalize: b.Finalize,
			Sync: func(_ context.Context, w *Widget) controllers.Outcome {
				w.Status.Have = fmt.Sprint(w.Spec.Want, syncs.Add(1))
				return controllers.Done("R", "")
			}}
	}))
	has := func(want string) {
		controllertest.Eventually(t, func() error {
			if err := plane.Client.Get(t.Context(), client.ObjectKeyFromObject(b.widget), b.widget); err != nil || b.widget.Status.Have != want {
				return fmt.Errorf("has %q (%w)", b.widget.Status.Have, err)
			}
			return nil
		})
	}
	has("1")
	_, err := controllers.Patch(t.Context(), plane.Client, b.widget, func() { b.widget.Spec.Want = "x" })
	testkit.Must(t, err)
	has("x2")
	testkit.Equal(t, 3, process.Writes())
}

func TestAResourceWhoseDeletionOvertakesItsFinalizerIsStillFinalized(t *testing.T) {
	b := newBench(t)
	var synced, gone atomic.Bool
	var finalized atomic.Int32
	ctrltest.Vanish(t, plane.Client, b.widget, func() {
		plane.Run(t, widgetController(b.widget.Namespace, func() *controllers.Loop[*Widget] {
			return &controllers.Loop[*Widget]{Conditions: checks, Finalizer: finalizer, Gone: func(types.NamespacedName) { gone.Store(finalized.Load() > 0) },
				Sync: func(context.Context, *Widget) controllers.Outcome { synced.Store(true); return controllers.Pending() },
				Finalize: func(context.Context, *Widget) controllers.Outcome {
					if finalized.Add(1) == 1 {
						return controllers.Failed("R", errors.New("the backend is away"))
					}
					return controllers.Done("", "")
				}}
		}))
		ctrltest.Until(t, "it is synced", synced.Load)
	})
	ctrltest.Until(t, "it is gone", gone.Load)
	testkit.Equal(t, 2, finalized.Load())
}

// A kind that notes its outside resource only in the status leaks one when that
// write is preceded by a crash; here the outside resource is another Widget.
func TestTheCrashTestFindsAControllerThatDoesNotLookFirst(t *testing.T) {
	t.Parallel()
	plane.Require(t)
	var counts []int
	plane.Crash(t, func(t *testing.T) controllertest.Scenario {
		w, outside := &Widget{}, plane.Namespace(t)
		w.Namespace, w.Name = plane.Namespace(t), "w"
		return controllertest.Scenario{
			Controller: widgetController(w.Namespace, func() *controllers.Loop[*Widget] {
				loop := &controllers.Loop[*Widget]{Conditions: checks}
				loop.Sync = func(ctx context.Context, w *Widget) controllers.Outcome {
					if w.Status.Have == "" {
						made := &Widget{}
						made.Namespace, made.GenerateName = outside, "made-"
						if err := loop.Client.Create(ctx, made); err != nil {
							return controllers.Failed("R", err)
						}
						w.Status.Have = made.Name
					}
					return controllers.Done("R", "")
				}
				return loop
			}),
			Steps: []controllertest.Step{{
				Do: func() { testkit.Must(t, plane.Client.Create(t.Context(), w)) },
				Until: func() error {
					if err := plane.Client.Get(t.Context(), client.ObjectKeyFromObject(w), w); err != nil || w.Status.Have == "" {
						return errors.New("not served")
					}
					return nil
				},
				Check: func() {
					var made WidgetList
					testkit.Must(t, plane.Client.List(t.Context(), &made, client.InNamespace(outside)))
					counts = append(counts, len(made.Items))
				},
			}},
		}
	})
	testkit.Equal(t, []int{2, 1, 1}, counts)
}
