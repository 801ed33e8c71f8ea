package netbox

import (
	"context"
	"slices"

	"go4.org/netipx"
)

// NetBox takes no lock when it creates a prefix or range with a given value,
// so two clients can both succeed. Such an object is therefore created as
// pending, and confirmed only if no rival is there afterwards. Whoever commits
// later sees the other and backs off; at worst both do.

// create makes the objects of records, unless their values are taken.
func (l *lane) create(ctx context.Context, jobs []*job) {
	for _, j := range jobs {
		j.value = j.record.Value
		if j.moved != nil {
			j.vrfID = j.moved.VRF.ID
		} else {
			j.vrfID, j.err = l.id(ctx, VRF, j.vrf)
		}
	}
	near := l.neighbours(ctx, alive(jobs))
	var fresh []*job
	for _, j := range alive(jobs) {
		if i := slices.IndexFunc(near, j.rival); i >= 0 {
			j.err = j.heldBy(near[i])
			continue
		}
		// NetBox does not check the items of one request against each other.
		description, _ := j.owner.Describe("")
		near = append(near, marked{Object: Object{Value: j.value, VRF: Ref{ID: j.vrfID}, Description: description}})
		if j.moved != nil {
			j.obj = j.moved // update puts the value back
		} else {
			fresh = append(fresh, j)
		}
	}
	l.insert(ctx, fresh, nil)
}

// verify deletes the pending objects that have a rival, and returns the jobs
// that should try again: theirs, and those that NetBox refused for a rival.
func (l *lane) verify(ctx context.Context, jobs []*job) (losers []*job) {
	if l.kind == Address {
		return nil
	}
	pending := where(jobs, func(j *job) bool { return j.obj != nil && j.obj.pending() })
	for _, j := range pending {
		j.value, j.vrfID = j.obj.Value, j.obj.VRF.ID
	}
	if len(pending) > 0 {
		setErr(pending, l.backend.Settle(ctx, *pending[0].obj))
	}
	suspects := append(alive(pending), refusedValues(jobs)...)
	near := l.neighbours(ctx, suspects)
	for _, j := range suspects {
		if slices.ContainsFunc(near, j.rival) {
			j.err = nil
			losers = append(losers, j)
		}
	}
	l.delete(ctx, losers, func(j *job) []Object {
		if j.obj == nil {
			return nil
		}
		return append(j.twins, *j.obj)
	})
	for _, j := range alive(losers) {
		j.state = state{}
	}
	return alive(losers)
}

// refusedValues returns the jobs that NetBox refused to create or confirm
// with a given value.
func refusedValues(jobs []*job) []*job {
	return slices.DeleteFunc(failed(jobs, ErrRefused), func(j *job) bool { return !j.value.CIDR.IsValid() })
}

// forgive puts such jobs back in play and returns them. A rival can come and
// go between two looks, so only the same refusal twice is final.
func forgive(jobs []*job) []*job {
	var again []*job
	for _, j := range refusedValues(jobs) {
		if message := j.err.Error(); message != j.refusal {
			j.refusal, j.err = message, nil
			again = append(again, j)
		}
	}
	return again
}

// neighbours returns every object that could be a rival of one of the jobs.
// If it cannot, it fails them.
func (l *lane) neighbours(ctx context.Context, jobs []*job) []marked {
	if len(jobs) == 0 {
		return nil
	}
	var near []marked
	for _, s := range l.searches(jobs) {
		found, err := l.list(ctx, s.kind, s.query)
		if err != nil {
			setErr(jobs, err)
			return nil
		}
		near = append(near, found...)
	}
	return near
}

type search struct {
	kind  Kind
	query Query
}

func (l *lane) searches(jobs []*job) []search {
	var (
		searches []search
		values   []Value
		covered  netipx.IPSetBuilder
	)
	for _, j := range jobs {
		values = append(values, j.value)
		covered.AddRange(j.value.Span())
		if l.kind == Prefix && j.claimed() {
			searches = append(searches,
				search{Prefix, Query{Inside: j.value.Span().Prefixes()}},
				search{Prefix, Query{Around: j.value.CIDR}})
		}
	}
	if l.kind == Range {
		set, _ := covered.IPSet() // the values are valid
		searches = append(searches, search{Address, Query{Inside: set.Prefixes()}})
	} else {
		searches = append(searches, search{l.kind, Query{Values: values}})
	}
	if l.kind != Prefix {
		// No filter of NetBox finds all the ranges that overlap a value.
		for _, group := range groupBy(jobs, func(j *job) int { return family(j.value.Addr()) }) {
			searches = append(searches, search{Range, Query{Family: family(group[0].value.Addr())}})
		}
	}
	return searches
}
