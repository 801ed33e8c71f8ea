package floatingip

import (
	"context"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// goneAge is how long a deleted address is remembered if nobody asks for it.
const goneAge = 5 * time.Minute

// An inventory is the project's addresses: the last list, and every write of
// ours since. One list thus serves any number of owners.
type inventory struct {
	backend Backend
	lists   memo[struct{}]

	mu   sync.Mutex
	byID map[string]*entry
	// byKey finds entries by their Owner, IP, endpointKey and setKey.
	byKey map[any]map[string]*entry
	// written has the IDs that we have written to since the latest list began.
	written map[string]bool
	// doubted is when the latest write ended whose effect we do not know.
	doubted time.Time
	// gone has the IDs that are known to be gone, and when that last mattered.
	gone map[string]time.Time
	// swept is when the latest sweep began.
	swept time.Time
}

type entry struct {
	Address
	mark Mark
	// seen is when it first turned up, and claimed when an owner last had it.
	seen, claimed time.Time
	// stray says that it turned up after the first list, and not in a reply.
	stray bool
	// ownerless is since when sweeps have found it without an owner.
	ownerless time.Time
}

type (
	endpointKey struct{ portID string }
	setKey      struct{ instance, namespace, set string }
)

func (e *entry) keys() []any {
	keys := []any{e.IP}
	if e.At.PortID != "" {
		keys = append(keys, endpointKey{e.At.PortID})
	}
	if e.mark.Name != "" {
		keys = append(keys, e.mark.Owner, setKey{e.mark.Instance, e.mark.Namespace, e.mark.Set})
	}
	return keys
}

func newInventory(backend Backend) *inventory {
	v := &inventory{backend: backend, byID: map[string]*entry{}, byKey: map[any]map[string]*entry{}, gone: map[string]time.Time{}}
	v.lists.init(v.list)
	return v
}

// load returns once the inventory has a list that began after since, and after
// the latest doubt.
func (v *inventory) load(ctx context.Context, since time.Time) error {
	v.mu.Lock()
	if v.doubted.After(since) {
		since = v.doubted
	}
	v.mu.Unlock()
	_, err := v.lists.get(ctx, since)
	return err
}

func (v *inventory) list(ctx context.Context) (struct{}, error) {
	v.mu.Lock()
	v.written = map[string]bool{}
	v.mu.Unlock()
	listed, err := v.backend.Addresses(ctx)
	if err != nil {
		return struct{}{}, err
	}
	later := !v.lists.time().IsZero()
	v.mu.Lock()
	defer v.mu.Unlock()
	// Our own writes may be newer than what the list says.
	present := maps.Clone(v.written)
	for _, a := range listed {
		if present[a.ID] = true; !v.written[a.ID] {
			v.put(a, later)
		}
	}
	for id := range v.byID {
		if !present[id] {
			v.remove(id)
		}
	}
	maps.DeleteFunc(v.gone, func(_ string, at time.Time) bool { return time.Since(at) > goneAge })
	return struct{}{}, nil
}

func (v *inventory) put(a Address, stray bool) {
	e := v.byID[a.ID]
	switch {
	case e == nil:
		e = &entry{seen: time.Now(), stray: stray}
	case e.Address == a:
		return
	}
	v.remove(a.ID)
	e.Address = a
	e.mark, _ = ParseMark(a.Description)
	v.byID[a.ID] = e
	for _, key := range e.keys() {
		if v.byKey[key] == nil {
			v.byKey[key] = map[string]*entry{}
		}
		v.byKey[key][a.ID] = e
	}
}

func (v *inventory) remove(id string) {
	e := v.byID[id]
	if e == nil {
		return
	}
	delete(v.byID, id)
	for _, key := range e.keys() {
		if delete(v.byKey[key], id); len(v.byKey[key]) == 0 {
			delete(v.byKey, key)
		}
	}
}

// record notes a write that has succeeded.
func (v *inventory) record(s Step) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.written[s.Address.ID] = true; s.Action == Delete {
		v.remove(s.Address.ID)
		v.gone[s.Address.ID] = time.Now()
	} else {
		v.put(s.Address, false)
	}
}

// doubt has the next load list again.
func (v *inventory) doubt() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.doubted = time.Now()
}

// observe returns the addresses that can bear on a plan.
func (v *inventory) observe(d Desired) []Address {
	v.mu.Lock()
	defer v.mu.Unlock()
	var found []Address
	if e := v.byID[d.ID]; e != nil {
		found = append(found, e.Address)
	}
	return v.collect(found, d.Mark.Owner, d.Existing, endpointKey{d.At.PortID})
}

func (v *inventory) ofSet(key setKey) []Address {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.collect(nil, key)
}

func (v *inventory) collect(found []Address, keys ...any) []Address {
	for _, key := range keys {
		if key == (netip.Addr{}) {
			continue
		}
		for _, e := range v.byKey[key] {
			found = append(found, e.Address)
		}
	}
	slices.SortFunc(found, seniority)
	return slices.Compact(found)
}

// claim notes that the owner of an address exists.
func (v *inventory) claim(id string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if e := v.byID[id]; e != nil {
		e.claimed, e.ownerless, e.stray = time.Now(), time.Time{}, false
	}
}

// confirm makes sure that a recorded address that the inventory lacks is really
// gone, and was not made by another process since the last list.
func (v *inventory) confirm(ctx context.Context, id string, since time.Time) error {
	v.mu.Lock()
	known := id == "" || v.byID[id] != nil || !v.gone[id].IsZero()
	v.mu.Unlock()
	if !known {
		if err := v.load(ctx, since); err != nil {
			return err
		}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if id != "" && v.byID[id] == nil {
		v.gone[id] = time.Now()
	}
	return nil
}
