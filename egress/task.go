package egress

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"
)

// A Task is something that may need a write or a report.
type Task struct {
	Kind TaskKind
	// Name is the object's, and empty for a CloudTask.
	Name string
}

// A TaskKind says what a [Task] is about.
type TaskKind int

// The kinds of task.
const (
	// NamespaceTask is about a namespace and its NetNamespace or EgressIP. See
	// [Planner.Next] and [Planner.Problem].
	NamespaceTask TaskKind = iota
	// NodeTask is about a node's label or HostSubnet. See [Planner.Next].
	NodeTask
	// PoolTask says that [Planner.State] may have changed.
	PoolTask
	// CloudTask asks for a [Planner.Survey].
	CloudTask
)

// A Write changes one object. Make it conditional on the version of Old, as
// [Write.Patch] is.
type Write struct {
	Task Task
	// Old is nil for an object to create, and must not be changed. New is nil
	// for an object to delete, and is the caller's.
	Old, New Object

	summary string
	// doubt holds the write's addresses until its outcome is observed.
	doubt tie
}

// String says what changes, on one line.
func (w *Write) String() string { return w.summary }

func newWrite(doubt tie, old, updated Object, format string, args ...any) *Write {
	return &Write{Old: old, New: updated, doubt: doubt, summary: fmt.Sprintf(format, args...)}
}

// Due returns the tasks that have come up since its last call, in order of kind
// and name.
func (p *Planner) Due() []Task {
	defer p.settled()()
	return drain(&p.due, byKindAndName)
}

// Review makes the task of every pool, namespace and node due, for a caller that
// has dropped some.
func (p *Planner) Review() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.allNodesDue = true
	p.allPoolsDue()
	for _, n := range p.namespaces {
		p.unreviewed[n] = true
	}
}

func byKindAndName(a, b Task) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}

// Next returns a task's next write, or nil. The task is due again when the
// object's next version is observed. Until then the write counts as one that
// may land at any time, so its addresses go to no other namespace or node.
func (p *Planner) Next(task Task) (w *Write) {
	defer p.settled()()
	if n := p.namespaces[task.Name]; task.Kind == NamespaceTask && n != nil {
		w = p.namespaceWrite(n)
	} else if n := p.nodes[task.Name]; task.Kind == NodeTask && n != nil {
		w = p.nodeWrite(n)
	}
	if w == nil {
		return nil
	}
	// Only a new version keeps a write in doubt from landing.
	if w.Task = task; w.Old != nil && w.New != nil && equality.Semantic.DeepEqual(w.Old, w.New) {
		w.New.SetAnnotations(labels.Merge(w.New.GetAnnotations(), labels.Set{fenceAnnotation: "after " + w.Old.GetResourceVersion()}))
	}
	return w
}

// Unapplied takes a write that is certain to have changed nothing, because the
// server refused it or undid it. No new version will tell.
func (p *Planner) Unapplied(w *Write) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tie(w.doubt.role, w.doubt.name, nil)
	if n := p.namespaces[w.Task.Name]; w.Task.Kind == NamespaceTask && n != nil {
		p.unreviewed[n] = true
	}
	p.allPoolsDue()
}

// Report takes the error of a task's last write, or nil once it has none. The
// error becomes the namespace's [Problem], or the failure of the node's pools.
func (p *Planner) Report(task Task, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if n := p.namespaces[task.Name]; task.Kind == NamespaceTask && n != nil && !sameError(n.err, err) {
		n.err, p.unreviewed[n] = err, true
	} else if n := p.nodes[task.Name]; task.Kind == NodeTask && n != nil && !sameError(n.err, err) {
		n.err, p.regroup = err, true
		for addr := range n.adding {
			p.unsettled[addr], p.unreviewed[p.placements[addr].owner] = true, true
		}
		for _, g := range n.groups {
			maps.Copy(p.unreviewed, p.troubled[g.pool.object.Name])
		}
	}
}

func sameError(a, b error) bool {
	return a == nil && b == nil || a != nil && b != nil && a.Error() == b.Error()
}

// Simulate acts as if every write succeeded, until none is left, and returns
// them in order. The planner then knows the cluster as it would be.
func (p *Planner) Simulate() (writes []*Write) {
	for waiting := (set[Task]{}); ; {
		for _, task := range p.Due() {
			waiting[task] = true
		}
		tasks := drain(&waiting, byKindAndName)
		if len(tasks) == 0 {
			return writes
		}
		// Namespaces go first, so that a node is written once for all of them.
		if i := slices.IndexFunc(tasks, func(t Task) bool { return t.Kind != NamespaceTask }); i > 0 {
			for _, task := range tasks[i:] {
				waiting[task] = true
			}
			tasks = tasks[:i]
		}
		for _, task := range tasks {
			switch w := p.Next(task); {
			case w == nil:
			case w.New == nil:
				writes = append(writes, w)
				p.Forget(w.Old)
			default:
				writes = append(writes, w)
				w.New.SetResourceVersion("")
				p.Observe(w.New)
			}
		}
	}
}

func (p *Planner) allPoolsDue() {
	for name := range p.pools {
		p.due[Task{PoolTask, name}] = true
	}
}
