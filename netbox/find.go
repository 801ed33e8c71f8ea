package netbox

import (
	"context"
	"slices"
)

// find looks up each job's object: by hash, and for records also by value.
func (l *lane) find(ctx context.Context, jobs []*job) {
	established := func(j *job) bool {
		return j.record != nil && j.record.Established && len(j.hashes) > 0 && !j.release && !l.Unsettled(l.kind, j.owner)
	}
	l.findByValue(ctx, where(jobs, established))
	l.findByHash(ctx, where(jobs, func(j *job) bool { return len(j.hashes) > 0 && (j.obj == nil || !established(j)) }))
	l.findByValue(ctx, where(jobs, func(j *job) bool { return j.record != nil && j.obj == nil }))
}

// findAgain follows the creation of objects. It finds those whose reply was
// lost, and twins that an earlier request or another process made meanwhile.
func (l *lane) findAgain(ctx context.Context, jobs []*job) {
	var again []*job
	silence := map[*job]error{}
	for _, j := range jobs {
		if j.unanswered {
			silence[j], j.err, j.unanswered = j.err, nil, false
			again = append(again, j)
		} else if j.err == nil && j.claim != nil {
			silence[j] = errorf(ErrUnavailable, "the new %s is not in NetBox when looked up by its hash", l.kind)
			again = append(again, j)
		}
	}
	l.find(ctx, again)
	for _, j := range where(again, func(j *job) bool { return j.obj == nil }) {
		j.err = silence[j]
	}
}

func (l *lane) findByHash(ctx context.Context, jobs []*job) {
	if len(jobs) == 0 {
		return
	}
	var hashes []string
	for _, j := range jobs {
		hashes = append(hashes, j.hashes...)
	}
	found, err := l.list(ctx, l.kind, Query{Fields: map[string][]string{l.opts.HashField: hashes}})
	if err != nil {
		setErr(jobs, err)
		return
	}
	byHash := map[string][]marked{}
	for _, o := range found {
		if _, ok := o.CustomFields[l.opts.HashField]; !ok {
			setErr(jobs, l.noHashField())
			return
		}
		byHash[o.hash] = append(byHash[o.hash], o)
	}
	// Objects with different hashes are never twins, so the first hash that
	// finds the job's object ends the search.
	for _, j := range jobs {
		j.obj, j.moved, j.twins = nil, nil, nil
		for _, hash := range j.hashes {
			var hits []Object
			for _, o := range byHash[hash] {
				if j.hit(o) {
					hits = append(hits, o.Object)
					l.doubts.saw(subject{l.kind, j.owner}, o.ID)
				}
			}
			if j.claim != nil {
				j.chooseForClaim(hits)
			} else {
				j.chooseForRecord(hits)
			}
			if j.obj != nil || j.err != nil {
				break
			}
		}
	}
}

func (l *lane) findByValue(ctx context.Context, jobs []*job) {
	if len(jobs) == 0 {
		return
	}
	values := make([]Value, len(jobs))
	for i, j := range jobs {
		values[i] = j.record.Value
	}
	found, err := l.list(ctx, l.kind, Query{Values: values})
	if err != nil {
		setErr(jobs, err)
		return
	}
	// An object goes to one job only, and to its owner before an adopter.
	for _, takes := range []func(*job, marked) bool{(*job).owns, (*job).adopts} {
		for _, j := range where(jobs, func(j *job) bool { return j.obj == nil }) {
			span := j.record.Value.Span()
			if i := slices.IndexFunc(found, func(o marked) bool { return o.Value.Span() == span && takes(j, o) }); i >= 0 {
				j.obj = new(found[i].Object)
				found = slices.Delete(found, i, i+1)
				l.doubts.saw(subject{l.kind, j.owner}, j.obj.ID)
			}
		}
	}
}

func (l *lane) list(ctx context.Context, kind Kind, q Query) ([]marked, error) {
	objects, err := l.backend.List(ctx, kind, q)
	found := make([]marked, len(objects))
	for i, o := range objects {
		found[i] = marked{o, fieldText(o.CustomFields[l.opts.HashField])}
	}
	return found, err
}
