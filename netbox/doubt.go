package netbox

import (
	"maps"
	"sync"
	"time"
)

// doubts tracks requests to create an object that got no reply. NetBox may
// apply one long after a look-up has found nothing, so a doubt stays open
// until as many objects have been seen as were asked for, or its time is up.
type doubts struct {
	grace time.Duration
	mu    sync.Mutex
	by    map[subject]*doubt
}

type subject struct {
	kind  Kind
	owner Owner
}

type doubt struct {
	asked int
	seen  map[int64]bool
	until time.Time
}

// asked notes a request that NetBox did not refuse.
func (d *doubts) asked(s subject, answered bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !answered {
		now := time.Now()
		maps.DeleteFunc(d.by, func(_ subject, e *doubt) bool { return now.After(e.until) })
		if d.by[s] == nil {
			d.by[s] = &doubt{seen: map[int64]bool{}}
		}
		d.by[s].until = now.Add(d.grace)
	}
	if e := d.by[s]; e != nil {
		e.asked++
	}
}

func (d *doubts) saw(s subject, id int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if e := d.by[s]; e != nil {
		if e.seen[id] = true; len(e.seen) >= e.asked {
			delete(d.by, s)
		}
	}
}

func (d *doubts) open(s subject) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	e := d.by[s]
	return e != nil && time.Now().Before(e.until)
}
