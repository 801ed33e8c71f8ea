package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/internal/invariant"
)

// instance is the cluster's name in the backends' marks.
const instance = "soak"

// A domain is one `netclaim run` command, its backend and its users. Its name is
// also that of its namespace.
type domain struct {
	name  string
	types runtime.SchemeBuilder
	// setUp starts the backend, and fills in the plan.
	setUp func(context.Context, *domain) error
	plan

	*soak
	rand     *rand.Rand
	weather  weather
	replicas [2]*replica
	closers  []func()
	// operations, kills and stops count what was done to the domain.
	operations, kills, stops int
}

// A plan says how to run, load and judge a domain.
type plan struct {
	args, env []string
	// listenFlag, if set, gives each process a port of its own.
	listenFlag string
	// fixed lasts from the start until the end. It is deleted last to first.
	fixed []client.Object
	// load has what users do. Each operation is one of these, picked at random.
	load []operation
	// afterLoad, if set, prepares for each rest, and tidy for the deletion of everything.
	afterLoad, tidy func(context.Context) error

	rules []invariant.Rule
	// ready has the kinds whose every object must become Ready, and in the end go.
	ready []client.ObjectList
	// atRest compares the cluster with the backend.
	atRest func(context.Context) error
	// foreign describes what others have in the backend, which must never change.
	foreign        func(context.Context) (string, error)
	foreignAtFirst string

	slots []*slot
}

func (d *domain) start(ctx context.Context, s *soak) (err error) {
	d.soak = s
	if err := d.create(ctx, namespace(d.name)); err != nil {
		return err
	}
	if err := d.setUp(ctx, d); err != nil {
		return err
	}
	if err := d.create(ctx, d.fixed...); err != nil {
		return err
	}
	if d.foreignAtFirst, err = d.foreign(ctx); err != nil {
		return err
	}
	d.atEnd(invariant.Always(d.Client, func(err error) { d.fail(d.blame(err)) }, d.rules...))
	if err := d.startReplicas(ctx); err != nil {
		return err
	}
	return d.settle(ctx)
}

// churn runs the load, in bursts, while the backend misbehaves.
func (d *domain) churn(ctx context.Context, during time.Duration, killing bool) error {
	defer d.weather.begin(ctx)()
	end, nextKill := time.Now().Add(during), time.Now().Add(between(d.rand, 5*time.Second, 20*time.Second))
	for time.Now().Before(end) && sleep(ctx, between(d.rand, 0, 2*time.Second)) {
		var leader *process
		if killing && time.Now().After(nextKill) {
			leader = d.leader(ctx)
		}
		for range 1 + d.rand.IntN(5) {
			if err := pick(d.rand, d.load...)(ctx); err != nil {
				return err
			}
			d.operations++
		}
		// Just after a burst, the leader is in the middle of its work.
		if leader != nil {
			sleep(ctx, rand.N(30*time.Millisecond))
			d.depose(leader)
			nextKill = time.Now().Add(30*time.Second + rand.N(20*time.Second))
		}
	}
	if d.afterLoad != nil {
		return d.afterLoad(ctx)
	}
	return nil
}

// atEnd has f called when the run ends, before those that came earlier.
func (d *domain) atEnd(f func()) { d.closers = append(d.closers, f) }

func (d *domain) close() error {
	for _, f := range slices.Backward(d.closers) {
		f()
	}
	return d.blame(d.panics())
}

func (d *domain) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", d.name, err)
}

// meta names an object in the domain's namespace.
func (d *domain) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: d.name, Name: name}
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func namespace(name string) *corev1.Namespace { return &corev1.Namespace{ObjectMeta: named(name)} }

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func between(r *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(r.Int64N(int64(most-least)))
}
