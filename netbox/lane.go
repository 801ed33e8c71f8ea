package netbox

import (
	"context"
	"math/rand/v2"
	"reflect"
	"time"
)

// maxAttempts bounds the tries, within one call, of a job that keeps losing a
// race to another client.
const maxAttempts = 8

// A lane serves the jobs of one kind, one batch at a time. Each step takes the
// jobs that are still in play and makes a few requests for all of them.
type lane struct {
	*Client
	kind Kind
	refs
	// outage holds back further writes after one got no reply, so that a batch
	// does not sit through a timeout for each.
	outage error
}

func (l *lane) run(ctx context.Context, jobs []*job) {
	// Two jobs of one owner would each create an object, so they take turns.
	// Equal ones share the result.
	for len(jobs) > 0 {
		groups := groupBy(jobs, func(j *job) Owner { return j.owner })
		firsts := make([]*job, len(groups))
		for i, group := range groups {
			firsts[i] = group[0]
		}
		l.serveFresh(ctx, firsts)
		jobs = nil
		for _, group := range groups {
			n := 1
			for ; n < len(group) && reflect.DeepEqual(group[n].request, group[0].request); n++ {
				group[n].state = group[0].state
			}
			jobs = append(jobs, group[n:]...)
		}
	}
}

// serveFresh serves jobs, and lets none fail for what was only remembered.
func (l *lane) serveFresh(ctx context.Context, jobs []*job) {
	remembered := l.begin()
	l.serve(ctx, jobs)
	suspects := failed(jobs, ErrRefused, ErrNotFound, ErrInvalid, ErrSetup)
	if !remembered || len(suspects) == 0 {
		return
	}
	l.forget()
	for _, j := range suspects {
		j.state = state{}
	}
	l.serve(ctx, suspects)
}

func (l *lane) serve(ctx context.Context, jobs []*job) {
	var err error
	l.outage = nil
	if l.schema, err = l.checkedSchema(ctx); err != nil {
		setErr(jobs, err)
		return
	}
	l.find(ctx, jobs)
	l.release(ctx, where(jobs, func(j *job) bool { return j.release }))
	l.keep(ctx, where(jobs, func(j *job) bool { return !j.release && !j.peek }))
}

func (l *lane) release(ctx context.Context, jobs []*job) {
	l.delete(ctx, jobs, func(j *job) []Object {
		objects := j.twins
		for _, o := range []*Object{j.obj, j.moved} {
			if o != nil {
				objects = append(objects, *o)
			}
		}
		return objects
	})
	setErr(where(jobs, func(j *job) bool { return l.Unsettled(l.kind, j.owner) }),
		errorf(ErrUnavailable, "an earlier request to create the %s got no reply, and NetBox may still apply it", l.kind))
}

func (l *lane) keep(ctx context.Context, jobs []*job) {
	for attempt := 1; ; attempt++ {
		start := time.Now()
		missing := where(jobs, func(j *job) bool { return j.obj == nil })
		// Records go first: they need their one value, and claims take any.
		l.create(ctx, where(missing, func(j *job) bool { return j.record != nil }))
		l.allocate(ctx, where(missing, func(j *job) bool { return j.claim != nil }))
		l.findAgain(ctx, missing)
		l.outage = nil // what that found is worth one more try

		losers := l.verify(ctx, jobs)
		l.update(ctx, where(jobs, func(j *job) bool { return j.obj != nil }))
		losers = append(losers, forgive(jobs)...)
		if len(losers) == 0 {
			break
		}
		// Both sides of a race may have backed off. A random pause on the
		// scale of one attempt lets one of them finish alone.
		if attempt == maxAttempts || !sleep(ctx, rand.N(time.Duration(attempt+1)*time.Since(start)+1)) {
			setErr(losers, errorf(ErrForeign, "another client took the same %s at the same time, %d times in a row", l.kind, attempt))
			break
		}
	}
	l.delete(ctx, alive(jobs), func(j *job) []Object { return j.twins })
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
