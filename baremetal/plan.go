package baremetal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
)

// The reasons why a pool cannot reach its size.
const (
	ReasonQuotaExceeded  = "QuotaExceeded"
	ReasonNoMatchingHost = "NoMatchingHost"
	ReasonHostsInUse     = "HostsInUse"
	ReasonPaused         = "Paused"
)

// A Host is a server of the inventory.
type Host struct {
	Name          string
	Labels        labels.Set
	Phase         v1alpha1.Phase
	Unschedulable bool
}

// A Pool is what a tenant wants, and holds.
type Pool struct {
	Name     string
	Replicas int
	// Selector comes from [ParseConstraints]; nil matches no host.
	Selector labels.Selector
	// Paused keeps the pool at its size. Deleted, which overrides it, wants no host.
	Paused, Deleted bool
	// Held are its leases, without those that are being released.
	Held []Held
}

// Held is a host that is leased to a pool.
type Held struct {
	Name  string
	Since time.Time
	Usage Usage
}

// Changes bring a pool as near to its size as is allowed.
type Changes struct {
	// Grant is in name order, and Release has the newest lease first.
	Grant, Release []string
	// Reason and Message say why the changes fall short, if they do.
	Reason, Message string
}

// Accepts reports whether a host with these labels may join the user's pool.
func (p Pool) Accepts(host labels.Set, user User) bool {
	return p.Selector != nil && user.Selector != nil && p.Selector.Matches(host) && user.Selector.Matches(host)
}

// Plan decides which hosts a pool gets or gives up. It gets the first Free,
// schedulable matches by name, within the user's quota. It gives up only idle
// hosts, and only for being too large: neither quota nor labels take one away.
//
// hosts may be in any order. Plan changes none of its arguments.
func Plan(pool Pool, hosts []Host, user User) Changes {
	if pool.Deleted {
		pool.Replicas, pool.Paused = 0, false
	}
	var c Changes
	switch missing := max(0, pool.Replicas) - len(pool.Held); {
	case missing == 0:
		return c
	case pool.Paused:
		c.Reason, c.Message = ReasonPaused, "it is paused"
	case missing > 0:
		c = grow(pool, hosts, user, missing)
	default:
		c = shrink(pool.Held, -missing)
	}
	if c.Reason != "" {
		c.Message = fmt.Sprintf("pool %s wants %d and has %d: %s", pool.Name, pool.Replicas, len(pool.Held)+len(c.Grant)-len(c.Release), c.Message)
	}
	return c
}

func grow(pool Pool, hosts []Host, user User, missing int) (c Changes) {
	allowed := min(missing, user.Room())
	if allowed > 0 {
		c.Grant = firstMatches(pool, hosts, user, allowed)
	}
	switch {
	case len(c.Grant) < allowed:
		c.Reason, c.Message = ReasonNoMatchingHost, "no free host matches its constraints and its user's hostSelector"
	case allowed < missing:
		c.Reason, c.Message = ReasonQuotaExceeded, fmt.Sprintf("user %s is at its quota of %d", user.Name, user.MaxHosts)
		if user.Quarantined > user.MaxHosts {
			c.Message += fmt.Sprintf(", and has left %d in quarantine", user.Quarantined)
		}
	}
	return c
}

// firstMatches returns the n lowest names among the hosts that may be granted.
// Once it has seen n, a name past them all spares a host the selectors. A sample
// comes first, so that this holds early whatever the order.
func firstMatches(pool Pool, hosts []Host, user User, n int) (names []string) {
	const sample = 32
	names = make([]string, 0, min(2*n, len(hosts)))
	var bound string
	keepLowest := func() {
		if slices.Sort(names); len(names) >= n {
			names, bound = names[:n], names[n-1]
		}
	}
	for _, step := range []int{sample, 1} {
		names = names[:0]
		for i := 0; i < len(hosts); i += step {
			h := &hosts[i]
			if bound != "" && h.Name > bound || h.Phase != v1alpha1.Free || h.Unschedulable || !pool.Accepts(h.Labels, user) {
				continue
			}
			if names = append(names, h.Name); len(names) == 2*n {
				keepLowest()
			}
		}
		keepLowest()
	}
	if len(names) == 0 {
		return nil
	}
	return names
}

func shrink(held []Held, surplus int) (c Changes) {
	const named = 5
	held = slices.SortedFunc(slices.Values(held), func(a, b Held) int {
		return cmp.Or(b.Since.Compare(a.Since), strings.Compare(b.Name, a.Name))
	})
	var busy []string
	for _, h := range held {
		if why := h.Usage.Busy(); why != "" {
			busy = append(busy, h.Name+" "+why)
		} else if c.Release = append(c.Release, h.Name); len(c.Release) == surplus {
			return c
		}
	}
	if len(busy) > named {
		busy = append(busy[:named], fmt.Sprintf("and %d more", len(busy)-named))
	}
	c.Reason, c.Message = ReasonHostsInUse, strings.Join(busy, ", ")
	return c
}
