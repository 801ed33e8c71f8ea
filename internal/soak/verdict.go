package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/internal/invariant"
)

// patience outlasts an election, a request that hangs, and the two minutes for
// which a deletion awaits a write to NetBox that got no answer.
const patience = 4 * time.Minute

// await returns nil once check does, or else its last error.
func await(ctx context.Context, check func() error) error {
	for end := time.Now().Add(patience); ; {
		err := check()
		if err == nil || time.Now().After(end) || !sleep(ctx, time.Second) {
			return err
		}
	}
}

// settle waits until the domain is in order, with both replicas and a leader.
func (d *domain) settle(ctx context.Context) error {
	start := time.Now()
	err := await(ctx, func() error {
		_, err := d.footprints(ctx)
		if d.leader(ctx) == nil {
			err = errors.Join(err, errors.New("there is no leader"))
		}
		return errors.Join(err, d.each(ctx, isReady), d.inOrder(ctx))
	})
	if err == nil {
		log.Printf("%s: at rest after %v", d.name, time.Since(start).Round(time.Second))
	}
	return err
}

// inOrder finds duplicates, leaks, and changes to what is not ours.
func (d *domain) inOrder(ctx context.Context) error {
	foreign, err := d.foreign(ctx)
	if err == nil && foreign != d.foreignAtFirst {
		err = fmt.Errorf("foreign objects have changed from\n%s\nto\n%s", d.foreignAtFirst, foreign)
	}
	return errors.Join(err, d.atRest(ctx))
}

// each checks every object of the domain's kinds.
func (d *domain) each(ctx context.Context, check func(client.Object) error) (problems error) {
	for _, kind := range d.ready {
		list := kind.DeepCopyObject().(client.ObjectList)
		if err := d.Client.List(ctx, list); err != nil {
			return err
		}
		if err := meta.EachListItem(list, func(obj runtime.Object) error {
			problems = errors.Join(problems, check(obj.(client.Object)))
			return nil
		}); err != nil {
			return err
		}
	}
	return problems
}

func isReady(obj client.Object) error {
	var list []metav1.Condition
	switch o := obj.(type) {
	case conditions.ObjectWithConditions:
		list = *o.Conditions()
	case *ipamv1.IPAddressClaim:
		list = o.Status.Conditions
	}
	if why := conditions.NotReady(obj, list); why != nil {
		return fmt.Errorf("not Ready: %T %s: %s: %s", obj, obj.GetName(), why.Reason, why.Message)
	}
	return nil
}

func (d *domain) footprints(ctx context.Context) (all [2]invariant.Footprint, _ error) {
	for i, r := range d.replicas {
		m, err := r.current.Load().scrape(ctx)
		if err != nil {
			return all, err
		}
		all[i] = invariant.Footprint{Goroutines: m["go_goroutines"], Heap: m["go_gc_heap_live_bytes"] / (1 << 20), Resident: m["process_resident_memory_bytes"] / (1 << 20)}
		if r.leads = m["leader_election_master_status"] == 1; min(all[i].Goroutines, all[i].Heap, all[i].Resident) == 0 {
			return all, fmt.Errorf("a metric is missing: %+v", all[i])
		}
	}
	return all, nil
}

// least returns the lowest figures of five seconds, which leaves out work in flight.
func (d *domain) least(ctx context.Context) (least [2]invariant.Footprint, err error) {
	least, err = d.footprints(ctx)
	for range 10 {
		if err != nil || !sleep(ctx, time.Second/2) {
			break
		}
		var now [2]invariant.Footprint
		now, err = d.footprints(ctx)
		for i, f := range now {
			least[i] = invariant.Footprint{Goroutines: min(least[i].Goroutines, f.Goroutines), Heap: min(least[i].Heap, f.Heap), Resident: min(least[i].Resident, f.Resident)}
		}
	}
	return least, err
}

// measure notes what each process takes up at rest.
func (d *domain) measure(ctx context.Context) error {
	if err := d.settle(ctx); err != nil {
		return err
	}
	least, err := d.least(ctx)
	for i, r := range d.replicas {
		r.measured, r.before = r.current.Load(), least[i]
	}
	return err
}

// compare fails unless the same processes come back to what measure noted.
func (d *domain) compare(ctx context.Context) error {
	if err := d.settle(ctx); err != nil {
		return err
	}
	if slices.ContainsFunc(d.replicas[:], func(r *replica) bool { return r.current.Load() != r.measured }) {
		return errors.New("a process ended although nothing was killed; see its log")
	}
	return await(ctx, func() error {
		least, err := d.least(ctx)
		for i, r := range d.replicas {
			r.after, err = least[i], errors.Join(err, invariant.Flat(r.before, least[i]))
		}
		return err
	})
}

// empty deletes all that the domain has. Nothing of ours may stay in the backend.
func (d *domain) empty(ctx context.Context) error {
	if d.tidy != nil {
		if err := d.tidy(ctx); err != nil {
			return err
		}
	}
	doomed := slices.Clone(d.fixed)
	for _, s := range d.slots {
		doomed = append(doomed, s.objects...)
	}
	slices.Reverse(doomed)
	if err := d.delete(ctx, doomed...); err != nil {
		return err
	}
	return await(ctx, func() error {
		return errors.Join(d.inOrder(ctx), d.each(ctx, func(obj client.Object) error {
			return errors.Join(fmt.Errorf("leak: %T %s does not go", obj, obj.GetName()), isReady(obj))
		}))
	})
}

func (s *soak) report() {
	fmt.Printf("\nSEED=%d, with %d restarts of the API server. Footprints are at rest, before and after the last load.\n\n", *seed, s.restarts)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "domain\toperations\tSIGKILL\tSIGTERM\town exits\tfaults\treplica\tgoroutines\tlive heap, MiB\tresident, MiB")
	for _, d := range s.domains {
		if d.replicas[1] == nil {
			continue
		}
		counts := fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%d", d.name, d.operations, d.kills, d.stops, d.replicas[0].exits.Load()+d.replicas[1].exits.Load(), d.weather.faults.Load())
		for _, r := range d.replicas {
			fmt.Fprintf(table, "%s\t%s\t%.0f to %.0f\t%.1f to %.1f\t%.0f to %.0f\n", counts, map[bool]string{true: "leader", false: "standby"}[r.leads],
				r.before.Goroutines, r.after.Goroutines, r.before.Heap, r.after.Heap, r.before.Resident, r.after.Resident)
			counts = "\t\t\t\t\t"
		}
	}
}
