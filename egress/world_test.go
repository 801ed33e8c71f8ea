package egress_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
)

// In these tests A9 stands for 10.1.0.9, and A for 10.1.0.0/24.
var (
	long  = strings.NewReplacer("A", "10.1.0.", "B", "10.2.0.", "C", "10.3.0.", "D", "10.4.0.").Replace
	short = strings.NewReplacer("10.1.0.", "A", "10.2.0.", "B", "10.3.0.", "C", "10.4.0.", "D").Replace

	sdn = egress.Platform{Plugin: egress.OpenShiftSDN}
	ovn = egress.Platform{Plugin: egress.OVNKubernetes}
)

type key struct{ kind, name string }

func keyOf(obj egress.Object) key { return key{reflect.TypeOf(obj).Elem().Name(), obj.GetName()} }

// A world is a plain model of an API server, with a planner that watches it.
type world struct {
	t        testing.TB
	platform egress.Platform
	planner  *egress.Planner
	objects  map[key]egress.Object
	version  int
	// unseen are the changes that each kind's watch has yet to deliver.
	unseen map[string][]func()
	// writes lists what the planner has stored.
	writes []string
	// crashes makes a new planner take over after every write.
	crashes bool
	// readOnly names objects whose writes are refused.
	readOnly []string
	// inUse and cloudErr answer surveys.
	inUse    []string
	cloudErr error
}

func newWorld(t testing.TB, platform egress.Platform) *world {
	w := &world{t: t, platform: platform, objects: map[key]egress.Object{}}
	w.restart()
	return w
}

func (w *world) restart() {
	w.planner, w.unseen = egress.NewPlanner(w.platform), map[string][]func(){}
	w.planner.Observe(slices.Collect(maps.Values(w.objects))...)
}

func (w *world) put(obj egress.Object) {
	w.version++
	obj.SetResourceVersion(fmt.Sprint(w.version))
	k := keyOf(obj)
	w.objects[k] = obj
	w.unseen[k.kind] = append(w.unseen[k.kind], func() { w.planner.Observe(obj) })
}

func (w *world) remove(kind, name string) {
	if obj := w.objects[key{kind, name}]; obj != nil {
		delete(w.objects, key{kind, name})
		w.unseen[kind] = append(w.unseen[kind], func() { w.planner.Forget(obj) })
	}
}

func get[T egress.Object](w *world, name string) (obj T) {
	obj, _ = w.objects[key{reflect.TypeFor[T]().Elem().Name(), name}].(T)
	return obj
}

func all[T egress.Object](w *world) (objects []T) {
	for _, obj := range w.objects {
		if obj, ok := obj.(T); ok {
			objects = append(objects, obj)
		}
	}
	slices.SortFunc(objects, func(a, b T) int { return strings.Compare(a.GetName(), b.GetName()) })
	return objects
}

func edit[T egress.Object](w *world, name string, change func(T)) {
	obj := get[T](w, name).DeepCopyObject().(T)
	change(obj)
	w.put(obj)
}

// store applies a write, unless the object has changed since.
func (w *world) store(write *egress.Write) (changed bool) {
	subject := write.Old
	if subject == nil {
		subject = write.New
	}
	k := keyOf(subject)
	switch {
	case w.objects[k] != write.Old:
		return false
	case slices.Contains(w.readOnly, k.name):
		w.planner.Unapplied(write)
		w.planner.Report(write.Task, errors.New("denied"))
		return false
	case write.New == nil:
		w.remove(k.kind, k.name)
	case write.Old == nil:
		w.put(write.New)
	default:
		w.checkPatch(write)
		w.put(write.New)
	}
	w.writes = append(w.writes, short(write.String()))
	return true
}

// checkPatch has a library that we did not write apply the patch.
func (w *world) checkPatch(write *egress.Write) {
	old, _ := json.Marshal(write.Old)
	patched, err := jsonpatch.MergePatch(old, write.Patch())
	got := reflect.New(reflect.TypeOf(write.Old).Elem()).Interface()
	if err = errors.Join(err, json.Unmarshal(patched, got)); err != nil || !equality.Semantic.DeepEqual(got, write.New) {
		w.t.Errorf("%s gives %s (%v)", write.Patch(), patched, err)
	}
}

func (w *world) deliver() {
	for _, kind := range slices.Sorted(maps.Keys(w.unseen)) {
		for _, observe := range w.unseen[kind] {
			observe()
		}
	}
	clear(w.unseen)
}

// settle does what the controllers do until nothing is left.
func (w *world) settle() {
	w.t.Helper()
	for range 10_000 {
		w.deliver()
		tasks := w.planner.Due()
		if len(tasks) == 0 {
			return
		}
		for _, task := range tasks {
			if w.run(task) && w.crashes {
				w.restart()
				break
			}
		}
	}
	w.t.Fatalf("the planner does not come to rest: %q", w.writes[max(len(w.writes)-5, 0):])
}

func (w *world) run(task egress.Task) (wrote bool) {
	switch task.Kind {
	case egress.CloudTask:
		w.survey()
	case egress.PoolTask:
		return w.keepPool(task.Name)
	default:
		if write := w.planner.Next(task); write != nil {
			return w.store(write)
		}
	}
	return wrote
}

func (w *world) survey() {
	inUse, _ := egress.ParseAddresses(long(strings.Join(w.inUse, ",")))
	w.planner.ObserveCloud(w.planner.Survey(), inUse, w.cloudErr)
}

// keepPool stores a pool's status, and lets a deleted one go.
func (w *world) keepPool(name string) (wrote bool) {
	state, ok := w.planner.State(name)
	switch {
	case !ok || state.Pool != get[*v1alpha1.EgressIPAM](w, name):
	case state.Pool.DeletionTimestamp != nil:
		if state.Lingering == "" {
			w.remove("EgressIPAM", name)
		}
	case state.Invalid == nil && state.Counted:
		status := v1alpha1.EgressIPAMStatus{CIDRs: state.CIDRs, TakenOver: state.TakenOver, Unmarked: state.Unmarked, Conditions: []metav1.Condition{{Type: "Ready"}}}
		for _, p := range state.Problems {
			status.Problems = append(status.Problems, v1alpha1.Problem{Namespace: p.Namespace, Reason: p.Reason})
		}
		if wrote = !reflect.DeepEqual(status, state.Pool.Status); wrote {
			edit(w, name, func(p *v1alpha1.EgressIPAM) { p.Status = status })
		}
	}
	return wrote
}
