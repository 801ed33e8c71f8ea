package ovn

import (
	"maps"
	"slices"
)

// An Event says which resources are worth applying again.
type Event struct {
	Type EventType
	ID   ID
}

// An EventType says how an [Event]'s ID is meant.
type EventType int

// The types of event.
const (
	// Changed means the resource itself: its rows changed, or lost a user.
	Changed EventType = iota
	// Added means the resource itself too, but is less urgent: it gained a row,
	// most likely because it has just been applied.
	Added
	// Redefined means all that refers to the VPC or UnderlayNetwork.
	Redefined
	// Available means those that wait for room in the VPC or UnderlayNetwork,
	// or for the RouteTable.
	Available
	// Reconnected means every resource. It has no ID.
	Reconnected
)

// Watch calls f for changes to the instance's rows, the client's own included,
// until stop is called. f must return quickly and must not wait for the client.
func (c *Client) Watch(f func(Event)) (stop func()) {
	return c.backend.Watch(func(change Change) {
		for _, e := range change.events(c.opts.Instance) {
			f(e)
		}
	})
}

func (c Change) events(instance string) (events []Event) {
	before, after := c.Before, c.After
	if before.Table == "" && after.Table == "" {
		return []Event{{Type: Reconnected}}
	}
	was, wasOurs := before.Owner(instance)
	is, isOurs := after.Owner(instance)
	if !wasOurs && !isOurs || c.onlyAddsChildren() {
		return nil
	}
	remarked := !maps.Equal(before.Maps[externalIDs], after.Maps[externalIDs])
	if wasOurs {
		events = append(events, Event{Changed, was})
		if table := before.Maps["options"]["route_table"]; table != "" && table != after.Maps["options"]["route_table"] {
			events = append(events, Event{Changed, splitID(KindRouteTable, table, "_")})
		}
		if remarked && before.Key(markCIDRs) != "" {
			for _, parent := range []ID{vpcID(before.Key(MarkVPC)), underlayID(before.Key(MarkUnderlay))} {
				if parent.Name != "" {
					events = append(events, Event{Available, parent})
				}
			}
		}
	}
	if isOurs && (!wasOurs || was != is) {
		events = append(events, Event{Added, is})
	}
	switch {
	case !isOurs || !remarked:
	case is.Kind == KindRouteTable:
		events = append(events, Event{Available, is})
	case is.Kind != KindSubnet && after.Table == tablesOf[is.Kind][0]:
		events = append(events, Event{Redefined, is})
	}
	return events
}

// onlyAddsChildren reports a change that needs no repair, such as a new
// workload port on a switch.
func (c Change) onlyAddsChildren() bool {
	if c.Before.Table != c.After.Table {
		return false
	}
	rest := c.After
	rest.Columns = maps.Clone(rest.Columns)
	for _, column := range childColumns[rest.Table] {
		for _, child := range c.Before.Columns[column] {
			if _, kept := slices.BinarySearch(rest.Columns[column], child); !kept {
				return false
			}
		}
		rest.Columns[column] = c.Before.Columns[column]
	}
	return rest.equal(c.Before)
}
