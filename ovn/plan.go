package ovn

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/netclaim/netclaim/internal/errs"
)

// A Request says what to change. It leaves all other resources in place.
type Request struct {
	// Apply has resources to create or change, and Delete those to remove,
	// which comes first. Within each, the order of kinds does not matter.
	Apply  []Resource
	Delete []ID
	// Claims, if set, returns the claims in a VPC or underlay network that its
	// rows may not show: those of resources that are about to be applied, or
	// whose rows were lost. They are reserved before anything new is chosen.
	// Of two that ask for the same, the first wins.
	Claims func(parent ID) ([]Claim, error)
}

// A Result is what became of one resource.
type Result struct {
	ID ID
	// Err says why nothing was written for it. The other fields are then empty.
	Err error
	// Warning wraps [ErrNotFound]. The resource is in force, but a next hop or
	// its route table is missing, so some packets are dropped.
	Warning error

	// Name is that of a VPC's router, or of a Subnet's or UnderlayNetwork's
	// switch.
	Name string
	// CIDRs and Gateways are a Subnet's, IPv4 first.
	CIDRs    []netip.Prefix
	Gateways []netip.Addr
	// DHCPv4Options and DHCPv6Options are the UUIDs that a Subnet's ports must
	// name to be served. They never change.
	DHCPv4Options, DHCPv6Options string
	// UplinkAddresses are a VPC's, IPv4 first.
	UplinkAddresses []netip.Addr
}

// Build returns the rows that make up the resources in an empty database. The
// error names each resource that was left out.
func Build(instance string, resources ...Resource) (Rows, error) {
	tx, results := Plan(instance, Rows{}, Request{Apply: resources})
	return tx.Insert, failures(results)
}

func failures(results []Result) error {
	var errs []error
	for _, r := range results {
		if r.Err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", r.ID, r.Err))
		}
	}
	return errors.Join(errs...)
}

// Plan returns the transaction that takes the observed rows to what is
// requested, and a result for each of req.Apply and then of req.Delete. A
// resource that is refused does not affect the others.
//
// The transaction also has what follows for other resources: a new subnet may
// bring a route's next hop within reach, for example.
func Plan(instance string, observed View, req Request) (Transaction, []Result) {
	instance, badInstance := parseInstance(instance)
	rows := 3 * (len(req.Apply) + len(req.Delete)) // a guess, which saves growing the maps
	p := &planner{
		draft:  draft{instance: instance, observed: observed, nodes: make(map[string]*node, rows), found: make(map[search]*matches, 3*rows)},
		others: req.Claims, claims: map[ID][]Claim{}, books: map[ID]*book{}, tables: map[ID]*tableJob{}, rerouted: map[ID]bool{},
	}
	results := make([]Result, len(req.Apply)+len(req.Delete))
	for i, r := range req.Apply {
		if results[i] = (Result{ID: r.ID(), Err: cmp.Or(badInstance, r.Validate())}); results[i].Err == nil {
			c := r.Claim()
			p.claims[c.Parent] = append(p.claims[c.Parent], c)
		}
	}
	deleted := results[len(req.Apply):]
	for i, id := range req.Delete {
		if deleted[i] = (Result{ID: id, Err: badInstance}); tablesOf[id.Kind] == nil {
			deleted[i].Err = invalid("%q is no kind", id.Kind)
		}
	}

	for _, kind := range deletionOrder {
		for i, id := range req.Delete {
			if id.Kind == kind && deleted[i].Err == nil {
				deleted[i].Err = p.delete(id)
			}
		}
	}
	for _, kind := range buildOrder {
		for i, r := range req.Apply {
			if result := &results[i]; result.ID.Kind == kind && result.Err == nil {
				if err := p.apply(r, result); err != nil {
					*result = Result{ID: result.ID, Err: err}
				}
			}
		}
	}
	p.planRoutes()
	for _, check := range p.lastChecks {
		check()
	}
	return p.transaction(), results
}

// A planner is the state of one call of Plan.
//
// It reads a router or underlay switch before the rows that depend on it. If
// the view moves on in between, the guard on that row fails.
type planner struct {
	draft
	others func(parent ID) ([]Claim, error)
	// claims and books are by parent.
	claims map[ID][]Claim
	books  map[ID]*book
	// undo gives back what the resource at hand was allocated.
	undo []func()

	// Routes come last, when it is known what they can reach. tables has those
	// that were requested, and rerouted the VPCs in which all need a look.
	tables     map[ID]*tableJob
	rerouted   map[ID]bool
	lastChecks []func()
}

func (p *planner) apply(r Resource, result *Result) error {
	p.undo = nil
	err := r.plan(p, result)
	if err != nil {
		for _, undo := range p.undo {
			undo()
		}
	}
	return err
}

func (p *planner) maker(owner ID) *rowMaker { return &rowMaker{instance: p.instance, owner: owner} }

func (p *planner) router(vpc ID) (*node, error) {
	if router := p.only(vpc, LogicalRouter); router != nil {
		return router, nil
	}
	return nil, errs.New(ErrNotFound, "vpc: %s has no router yet", vpc)
}

// allocations returns what the rows record of the prefixes taken in a VPC, or
// of the addresses taken in an underlay network.
func (p *planner) allocations(parent ID) (entries []entry) {
	var nodes []*node
	if parent.Kind == KindVPC {
		// A switch outlives its router, and a router port its switch.
		nodes = append(p.ours(KindSubnet, LogicalRouterPort, MarkVPC, parent.Name), p.ours(KindSubnet, LogicalSwitch, MarkVPC, parent.Name)...)
	} else {
		nodes = append(p.ours(KindVPC, LogicalRouterPort, MarkUnderlay, parent.Name), p.ours(KindVPC, LogicalSwitchPort, MarkUnderlay, parent.Name)...)
	}
	entries = p.entriesOf(nodes...)
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(compareIDs(a.owner, b.owner), a.prefix.Compare(b.prefix)) })
	return slices.Compact(entries)
}

func (p *planner) entriesOf(nodes ...*node) (entries []entry) {
	for _, n := range nodes {
		for _, prefix := range n.cidrs() {
			entries = append(entries, entry{p.owner(n), prefix})
		}
	}
	return entries
}

// book returns a parent's book. opened is called if it is new.
func (p *planner) book(parent ID, blocks []netip.Prefix, opened func(*book)) (b *book, err error) {
	if b = p.books[parent]; b != nil {
		return b, nil
	}
	claims, err := p.claimsIn(parent)
	if err != nil {
		return nil, err
	}
	stored := p.allocations(parent)
	if b, err = newBook(parent, blocks, stored, p.leftovers(stored, claims), claims); err != nil {
		return nil, err
	}
	if p.books[parent] = b; opened != nil {
		opened(b)
	}
	return b, nil
}

func (p *planner) allocate(b *book, owner ID, f family, bits int) (netip.Prefix, error) {
	prefix, undo, err := b.allocate(owner, f, bits)
	if err == nil {
		p.undo = append(p.undo, undo)
	}
	return prefix, err
}

func sortedIDs[V any](m map[ID]V) []ID { return slices.SortedFunc(maps.Keys(m), compareIDs) }
