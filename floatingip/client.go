package floatingip

import (
	"cmp"
	"context"
	"net/netip"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/netclaim/netclaim/internal/errs"
	"github.com/netclaim/netclaim/internal/instancename"
)

// The defaults of [Options].
const (
	DefaultWrites = 8
	DefaultGrace  = time.Hour
)

// Options configure a [Client]. Only Instance is required.
type Options struct {
	// Instance goes into every mark. No two clusters in a project may share it,
	// and it must never change. It has up to 40 letters, digits, dots, hyphens
	// and underscores; letter case does not matter.
	Instance string
	// Writes is the most writes in flight. Neutron's time is server CPU, so more
	// only lengthen its queue, and risk timeouts. Zero means [DefaultWrites].
	Writes int
	// Grace is how long [Client.Sweep] leaves a new address without an owner, in
	// case that owner is being restored from backup. Zero means [DefaultGrace].
	Grace time.Duration
	// Namespaces, if set, keeps [Client.Sweep] from the addresses of all others,
	// which other processes may then serve.
	Namespaces []string
}

// A Client keeps addresses in line with claims. It is safe for concurrent use,
// and concurrent calls share their reads.
//
// It lists the project's addresses once and then follows its own writes, so a
// settled claim costs no call. [Client.Refresh] brings in what others changed.
// Only one process at a time should act for a namespace of an instance.
type Client struct {
	backend   Backend
	opts      Options
	inventory *inventory
	names     *names
	ports     *portFinder
	owners    locks
	slots     chan struct{}
	// unanswered has the time of each Owner's latest Create that may yet land.
	unanswered sync.Map
}

// maxInstance leaves room for the rest of a mark in an address's description.
const maxInstance = 40

// NewClient returns a client. It makes no request.
func NewClient(backend Backend, opts Options) (*Client, error) {
	opts.Instance = instancename.Clean(opts.Instance)
	if err := instancename.Check(opts.Instance, maxInstance); err != nil {
		return nil, errs.New(ErrInvalid, "%v", err)
	}
	if backend == nil {
		return nil, errs.New(ErrInvalid, "a backend is required; neutron.New makes one")
	}
	if opts.Writes < 0 || opts.Grace < 0 {
		return nil, errs.New(ErrInvalid, "Writes and Grace must not be negative")
	}
	opts.Grace = cmp.Or(opts.Grace, DefaultGrace)
	return &Client{
		backend: backend, opts: opts, inventory: newInventory(backend), names: newNames(backend), ports: newPortFinder(backend),
		owners: locks{held: map[string]chan struct{}{}}, slots: make(chan struct{}, cmp.Or(opts.Writes, DefaultWrites)),
	}, nil
}

// A Claim asks for one address. Namespace, Name and Network are required.
type Claim struct {
	// Namespace and Name are those of a Kubernetes resource, or like them.
	Namespace, Name string
	// Set names the group that the claim belongs to; see [Client.AddressesOfSet].
	Set string
	// Network is an external network's name or ID, and Subnet a subnet's ID, name
	// or CIDR. They never replace an address that the claim already has.
	Network, Subnet string
	// Address is an existing address to use, which is never released.
	Address string
	// Retain has [Client.Release] detach the address and keep it, for the next
	// claim of the same name.
	Retain bool

	// ID and PortID are those of the latest [Result]. Store them: without them,
	// a deleted address is replaced unnoticed, and duplicates stay.
	ID, PortID string

	// Node is where the address is to be. If nil, it stays where it is.
	Node *Node
	// PortNetwork is the name or ID of the network of the port to use.
	PortNetwork string
	// Vacate and OnlyAttached are as in [Desired].
	Vacate, OnlyAttached bool
}

// A Result is what a claim has.
type Result struct {
	// Address is zero if it has none.
	Address
	// PortID is the address's port, unless someone else has put it there.
	PortID string
	// Elsewhere says that the address is on another network than the claim's.
	Elsewhere bool
	// Steps are the writes that the call has made.
	Steps []Step
}

// Claim allocates the claim's address unless it has one, and attaches it. The
// result is valid also with an error, which is an [*AttachError] if only the
// attachment is amiss. It is safe to repeat after any failure.
func (c *Client) Claim(ctx context.Context, claim Claim) (Result, error) {
	return c.converge(ctx, claim, false)
}

// Release deletes the claim's address, or detaches it if it is retained or was
// an existing one. It succeeds if there is none, and fails with [ErrInUse] if
// it would delete an address that someone else has attached.
func (c *Client) Release(ctx context.Context, claim Claim) (Result, error) {
	return c.converge(ctx, claim, true)
}

// Lookup returns the address that the claim has, or the zero one. It writes
// nothing.
func (c *Client) Lookup(ctx context.Context, claim Claim) (Address, error) {
	j, err := c.newJob(claim, false)
	if err == nil {
		err = j.observe(ctx)
	}
	if err != nil {
		return Address{}, err
	}
	found, _ := j.find(c.inventory.observe(j.Desired)) // no address is an answer
	return found, nil
}

// Refresh lists the project's addresses, so that later calls see any drift.
func (c *Client) Refresh(ctx context.Context) error { return c.inventory.load(ctx, time.Now()) }

// Expect says that addresses are about to be attached to these nodes. It makes
// no call, but their ports are then read along with the first that is needed.
func (c *Client) Expect(nodes ...Node) {
	for _, n := range nodes {
		c.ports.expect(n.Server)
	}
}

// AddressesOfSet returns the addresses of the claims of a set, also of those that
// no longer exist. It leaves out what they retained on other networks.
func (c *Client) AddressesOfSet(ctx context.Context, namespace, set, network string) ([]Address, error) {
	began := time.Now()
	if err := c.inventory.load(ctx, time.Time{}); err != nil {
		return nil, err
	}
	var (
		found  []Address
		wanted *Network
	)
	for _, a := range c.inventory.ofSet(setKey{c.opts.Instance, namespace, digest(set)}) {
		mark, _ := ParseMark(a.Description)
		if mark.shelved(a) && wanted == nil {
			since := began.Add(-nameAge)
			n, err := c.names.network(ctx, strings.TrimSpace(network), since, since)
			if err != nil && !errs.IsAny(err, ErrNoNetwork) {
				return nil, err
			}
			wanted = &n
		}
		if !mark.shelved(a) || wanted.ID == "" || a.NetworkID == wanted.ID {
			found = append(found, a)
		}
	}
	return found, nil
}

var namePattern = regexp.MustCompile(`^[A-Za-z0-9._:-]{1,63}$`)

func (c *Client) newJob(claim Claim, release bool) (*job, error) {
	for _, s := range []*string{&claim.Network, &claim.Subnet, &claim.PortNetwork, &claim.Address} {
		*s = strings.TrimSpace(*s)
	}
	owner := Owner{c.opts.Instance, claim.Namespace, ShortName(claim.Name)}
	j := &job{client: c, claim: claim, began: time.Now(), Desired: Desired{
		Mark: Mark{Owner: owner, Set: digest(claim.Set), Retain: claim.Retain},
		ID:   claim.ID, PortID: claim.PortID, Vacate: claim.Vacate, OnlyAttached: claim.OnlyAttached, Release: release,
	}}
	j.since = j.began.Add(-nameAge)
	if claim.Node != nil {
		j.Server = claim.Node.Server
	}
	if !namePattern.MatchString(owner.Namespace) || !namePattern.MatchString(owner.Name) {
		return nil, errs.New(ErrInvalid, "the namespace %q and name %q must be like those of a Kubernetes resource", claim.Namespace, claim.Name)
	}
	if claim.Address != "" {
		ip, err := netip.ParseAddr(strings.TrimSuffix(claim.Address, "/32"))
		if err != nil || !ip.Is4() {
			return nil, errs.New(ErrInvalid, "address: %q is no IPv4 address", claim.Address)
		}
		j.Existing = ip
	}
	if claim.Network == "" && !release {
		return nil, errs.New(ErrInvalid, "network: it must name an external network")
	}
	return j, nil
}
