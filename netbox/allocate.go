package netbox

import (
	"context"
	"fmt"
	"net/netip"

	"github.com/netclaim/netclaim/ipam"
)

// allocate gets new objects for claims.
func (l *lane) allocate(ctx context.Context, jobs []*job) {
	type origin struct {
		parentKey
		selector string
	}
	for _, group := range groupBy(jobs, func(j *job) origin {
		return origin{parentKey{j.parent, j.vrf}, fmt.Sprintf("%q", map[string]string(j.claim.Selector))}
	}) {
		first := group[0]
		if !first.parent.IsValid() {
			l.allocateBySelector(ctx, group)
			continue
		}
		switch parent, err := l.parent(ctx, parentKey{first.parent, first.vrf}); {
		case err != nil:
			setErr(group, err)
		case l.kind == Range:
			l.allocateRanges(ctx, parent, group)
		default:
			l.allocateIn(ctx, parent, group)
		}
	}
}

// allocateIn serves as many address or prefix claims as the parent has room
// for, and leaves the others with ErrExhausted.
func (l *lane) allocateIn(ctx context.Context, parent Object, jobs []*job) {
	for batch, attempt := jobs, 1; len(batch) > 0; attempt++ {
		l.insert(ctx, batch, &parent)
		if attempt == maxAttempts {
			break
		}
		// Ranges and given prefixes get past NetBox's lock, and can take what it chose.
		batch = failed(jobs, ErrForeign)
		// NetBox serves all or none, and does not say how many would fit.
		if full := failed(jobs, ErrExhausted); len(full) > 0 && len(jobs) > 1 {
			free, err := l.backend.Free(ctx, l.kind, parent.ID)
			if err != nil {
				setErr(full, err)
			}
			batch = append(batch, fitting(full, free, parent.Value.CIDR)...)
		}
		setErr(batch, nil)
	}
	for _, j := range failed(jobs, ErrExhausted) {
		j.err = j.noRoom(parent)
	}
	l.checkPlacement(ctx, parent, alive(jobs))
}

// fitting returns the jobs that NetBox can serve from the free blocks. Like
// NetBox, it takes the first block that is large enough.
func fitting(jobs []*job, free []netip.Prefix, parent netip.Prefix) []*job {
	pool, err := ipam.NewPrefixPool(free...)
	if err != nil {
		return nil
	}
	var fit []*job
	for _, j := range jobs {
		if _, err := pool.Allocate(j.length(parent)); err == nil {
			fit = append(fit, j)
		}
	}
	return fit
}

// length returns the length of the prefix, or mask of the address, to ask for.
func (j *job) length(parent netip.Prefix) int {
	if j.claim.Kind == Prefix {
		return j.claim.Length
	}
	return parent.Addr().BitLen()
}

func (j *job) noRoom(parent Object) error {
	wanted := "address"
	switch j.claim.Kind {
	case Prefix:
		wanted = fmt.Sprintf("/%d", j.claim.Length)
	case Range:
		wanted = fmt.Sprintf("run of %d addresses", j.claim.Size)
	}
	return errorf(ErrExhausted, "parent prefix %s has no free %s", parent.Value, wanted)
}

// checkPlacement takes back what came from another prefix than intended, as
// it does when someone edits a parent whose ID we remember.
func (l *lane) checkPlacement(ctx context.Context, parent Object, jobs []*job) {
	astray := where(jobs, func(j *job) bool {
		j.source = parent.Value.CIDR
		return !j.obj.Value.inside(j.source) || j.obj.VRF != parent.VRF
	})
	l.delete(ctx, astray, func(j *job) []Object { return []Object{*j.obj} })
	setErr(alive(astray), parentChanged(parent))
}

func parentChanged(parent Object) error {
	return errorf(ErrNotFound, "parent prefix %s was changed in NetBox", parent.Value)
}
