package netbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/netclaim/netclaim/internal/batch"
	"github.com/netclaim/netclaim/internal/errs"
)

// maxWrite is the most objects in one request. NetBox needs up to 20 ms for
// each and holds a server-wide lock meanwhile.
const maxWrite = 100

// A change is one job's part of a bulk write.
type change struct {
	*job
	write Write
	// what says it in words, for a dry run.
	what string
}

// insert creates the jobs' objects: from a parent if one is given, otherwise
// with their own values.
func (l *lane) insert(ctx context.Context, jobs []*job, parent *Object) {
	var changes []change
	for _, j := range jobs {
		c := change{job: j}
		if c.write, _, j.err = l.drift(ctx, j, Object{}); j.err != nil {
			continue
		}
		pending := l.kind != Address
		if parent == nil {
			c.write.Value, c.write.VRFID = j.value, j.vrfID
			c.what = fmt.Sprintf("create %s %s", l.kind, j.value)
		} else {
			c.write.Length = j.length(parent.Value.CIDR)
			c.what = fmt.Sprintf("allocate a /%d %s in %s", c.write.Length, l.kind, parent.Value)
			// These versions give an address its parent's mask; update corrects it.
			pending = l.kind == Address && l.schema.before(4, 5, 1)
		}
		if pending {
			c.write.Comments = pendingComments
		}
		changes = append(changes, c)
	}
	l.send(changes, func(changes []change) (err error) {
		var made []Object
		if parent == nil || len(changes) == 0 {
			made, err = l.backend.Create(ctx, l.kind, writesOf(changes))
		} else {
			made, err = l.backend.Allocate(ctx, l.kind, parent.ID, writesOf(changes))
		}
		if errs.IsAny(err, ErrRefused, ErrExhausted, ErrNotFound, ErrUnauthorized, ErrSetup) {
			return err
		}
		for i, c := range changes {
			s := subject{l.kind, c.owner}
			l.doubts.asked(s, err == nil)
			if c.unanswered = err != nil; err == nil {
				c.obj = &made[i]
				l.doubts.saw(s, c.obj.ID)
			}
		}
		return err
	})
	// Some versions drop a custom field that they do not know. Nothing could
	// find such an object again.
	unmarked := where(jobs, func(j *job) bool {
		_, ok := j.obj.CustomFields[l.opts.HashField]
		return !ok && len(j.hashes) > 0
	})
	l.delete(ctx, unmarked, func(j *job) []Object { return []Object{*j.obj} })
	setErr(unmarked, l.noHashField())
}

// update corrects the objects that differ from what their jobs ask for, which
// also confirms pending ones.
func (l *lane) update(ctx context.Context, jobs []*job) {
	var changes []change
	for _, j := range jobs {
		w, changed, err := l.drift(ctx, j, *j.obj)
		if j.err = err; len(changed) > 0 {
			changes = append(changes, change{j, w, fmt.Sprintf("update %s: %s", j.obj, strings.Join(changed, ", "))})
		}
	}
	l.send(changes, func(changes []change) error {
		updated, err := l.backend.Update(ctx, l.kind, writesOf(changes))
		if err != nil {
			return err
		}
		for _, c := range changes {
			i := slices.IndexFunc(updated, func(o Object) bool { return o.ID == c.obj.ID })
			switch {
			case i < 0:
				c.err = errorf(ErrNotFound, "%s is gone from NetBox, or the token may not change it", c.obj)
			case differs(c.meta.Tenant, updated[i].Tenant.Name) || differs(c.meta.Site, updated[i].Site.Name):
				c.err = errorf(ErrNotFound, "the tenant or site of %s was renamed in NetBox", c.obj)
			default:
				c.obj = &updated[i]
			}
		}
		return nil
	})
}

// delete removes the objects that which picks for each job.
func (l *lane) delete(ctx context.Context, jobs []*job, which func(*job) []Object) {
	var changes []change
	for _, j := range jobs {
		for _, o := range which(j) {
			changes = append(changes, change{j, Write{ID: o.ID}, "delete " + o.String()})
		}
	}
	l.send(changes, func(changes []change) error {
		ids := make([]int64, len(changes))
		for i, c := range changes {
			ids[i] = c.write.ID
		}
		return l.backend.Delete(ctx, l.kind, ids)
	})
}

// send is the one way out for writes. It fails the jobs of those not applied.
func (l *lane) send(changes []change, request func([]change) error) {
	if l.opts.DryRun != nil {
		for _, c := range changes {
			l.opts.DryRun(fmt.Sprintf("%s for %s", c.what, c.owner))
			c.err = errorf(ErrDryRun, "would %s", c.what)
		}
		return
	}
	r := batch.Request[change]{
		Send:  request,
		Blame: func(err error) ([]error, bool) { return blame(err, request) },
		Fail: func(c change, err error) {
			if c.err = err; errors.Is(err, ErrUnavailable) {
				l.outage = err
			}
		},
	}
	for chunk := range slices.Chunk(changes, maxWrite) {
		if l.outage == nil {
			r.Do(chunk)
			continue
		}
		for _, c := range chunk {
			c.err = l.outage
		}
	}
}

func blame(err error, request func([]change) error) (each []error, refused bool) {
	if errors.Is(err, ErrUnauthorized) {
		// A permission can be limited to some objects. An empty write tells
		// that from a token that may write nothing.
		return nil, request(nil) == nil
	}
	if e, ok := errors.AsType[*Error](err); ok && errors.Is(e, ErrRefused) {
		return e.Items, true
	}
	return nil, false
}

func writesOf(changes []change) []Write {
	writes := make([]Write, len(changes))
	for i, c := range changes {
		writes[i] = c.write
	}
	return writes
}
