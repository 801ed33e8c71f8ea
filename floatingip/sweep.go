package floatingip

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Swept is what a sweep did with the addresses that have no owner.
type Swept struct {
	// Released have been deleted. Kept have been left alone although their mark
	// does not say retain; each is listed by one sweep only.
	Released, Kept []Address
}

// Sweep releases the instance's addresses that have no owner. A request that
// lands after its owner has gone leaves such an address. Call Sweep after
// [Client.Refresh]. The function existing must return the names of a namespace's
// claims, from the source of truth and not from a cache.
//
// An owner may also be missing because it awaits a restore from backup, and a
// released address never comes back. So Sweep releases only an address that was
// less than [Options.Grace] old when this client first saw it: at once if it
// turned up unasked while the client ran, and otherwise after Grace.
func (c *Client) Sweep(ctx context.Context, existing func(ctx context.Context, namespace string) ([]string, error)) (Swept, error) {
	var (
		swept Swept
		errs  []error
		began = time.Now()
		names = map[string]map[string]bool{}
	)
	for _, e := range c.suspects() {
		namespace := e.mark.Namespace
		if _, asked := names[namespace]; !asked {
			list, err := existing(ctx, namespace)
			if names[namespace] = nil; err != nil {
				errs = append(errs, err)
				continue
			}
			names[namespace] = map[string]bool{}
			for _, name := range list {
				names[namespace][ShortName(name)] = true
			}
		}
		if names[namespace] != nil && !names[namespace][e.mark.Name] {
			errs = append(errs, c.sweep(ctx, e.mark.Owner, e.ID, began, &swept))
		}
	}
	c.unanswered.Range(func(owner, at any) bool {
		if time.Since(at.(time.Time)) > c.opts.Grace {
			c.unanswered.CompareAndDelete(owner, at)
		}
		return true
	})
	return swept, errors.Join(errs...)
}

// suspects returns the instance's addresses that no owner has had since the
// previous sweep.
func (c *Client) suspects() (found []entry) {
	v := c.inventory
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, e := range v.byID {
		_, unanswered := c.unanswered.Load(e.mark.Owner)
		ours := e.mark.Instance == c.opts.Instance && (len(c.opts.Namespaces) == 0 || slices.Contains(c.opts.Namespaces, e.mark.Namespace))
		if ours && !e.claimed.After(v.swept) && (!e.mark.Retain || e.stray && unanswered) {
			found = append(found, *e)
		}
	}
	v.swept = time.Now()
	slices.SortFunc(found, func(a, b entry) int { return seniority(a.Address, b.Address) })
	return found
}

func (c *Client) sweep(ctx context.Context, owner Owner, id string, began time.Time, swept *Swept) error {
	unlock, err := c.owners.lock(ctx, owner.String())
	if err != nil {
		return err
	}
	defer unlock()
	e, first, ok := c.inventory.disown(id, began)
	if !ok || e.mark.Owner != owner {
		return nil
	}
	due := e.stray || !first && time.Since(e.ownerless) >= c.opts.Grace
	if !due || e.seen.Sub(e.Created) >= c.opts.Grace || !(Desired{Mark: e.mark}).mayMove(e.Address) {
		if first {
			swept.Kept = append(swept.Kept, e.Address)
		}
		return nil
	}
	if err := c.backend.Delete(ctx, e.Address); err != nil && !errors.Is(err, ErrLost) {
		return fmt.Errorf("cannot release %s of %s: %w", e.IP, owner, err)
	}
	c.inventory.record(remove(e.Address))
	swept.Released = append(swept.Released, e.Address)
	return nil
}

// disown notes that an address has no owner, unless one has had it since.
func (v *inventory) disown(id string, since time.Time) (_ entry, first, ok bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	e := v.byID[id]
	if e == nil || e.claimed.After(since) {
		return entry{}, false, false
	}
	if first = e.ownerless.IsZero(); first {
		e.ownerless = time.Now()
	}
	return *e, first, true
}
