package netbox

import (
	"cmp"
	"context"
	"maps"
	"strings"
	"time"

	"github.com/netclaim/netclaim/internal/batch"
	"github.com/netclaim/netclaim/internal/instancename"
)

const (
	maxBatch     = 1000
	batchTimeout = 10 * time.Minute
)

// DefaultGrace is the default of [Options.Grace]. After it, NetBox's stock web
// server ends a request.
const DefaultGrace = 2 * time.Minute

// Options configure a [Client].
type Options struct {
	// Instance names this cluster or program, and is required. It is mixed
	// into every hash, so that two instances never take each other's objects.
	// Case does not matter; any other change makes a stranger of every object.
	// See [OperatorInstance].
	Instance string
	// HashField is the custom field for hashes, [DefaultHashField] if empty.
	HashField string
	// Grace is how long a write that got no reply may still be applied by
	// NetBox; see [Client.Unsettled]. Zero means [DefaultGrace].
	Grace time.Duration
	// Linger is the longest that calls wait for more to share their requests
	// with, once calls have overlapped and while they keep coming. It spares
	// NetBox when calls trickle in. A lone call never waits, and with zero none does.
	Linger time.Duration
	// DryRun, if set, is told of each write in place of NetBox. A call that
	// needs a write then returns [ErrDryRun].
	DryRun func(write string)
}

// A Client keeps claims and records in NetBox. It is safe for concurrent use,
// and fastest that way: calls that overlap share their requests.
//
// Every method can be repeated after any error. When a context ends, the
// method returns at once, but a request under way runs on.
type Client struct {
	backend Backend
	opts    Options
	// Each kind has one lane, so that this client's calls never race each other.
	lanes  map[Kind]*batch.Group[*job]
	doubts doubts
}

// NewClient returns a client. It makes no request; see [Client.Check].
func NewClient(backend Backend, opts Options) (*Client, error) {
	opts.Instance = instancename.Clean(opts.Instance)
	opts.HashField = cmp.Or(strings.TrimSpace(opts.HashField), DefaultHashField)
	opts.Grace = cmp.Or(opts.Grace, DefaultGrace)
	switch {
	case backend == nil:
		return nil, errorf(ErrInvalid, "a backend is required; netboxapi.New makes one")
	case opts.Grace < 0:
		return nil, errorf(ErrInvalid, "Grace must not be negative")
	case opts.Instance == "":
		return nil, errorf(ErrInvalid, "an instance name is required: one that no other user of this NetBox has, or %q to take over from netbox-operator", OperatorInstance)
	}
	c := &Client{backend: backend, opts: opts, lanes: map[Kind]*batch.Group[*job]{}, doubts: doubts{grace: opts.Grace, by: map[subject]*doubt{}}}
	for kind := range objectTypes {
		l := &lane{Client: c, kind: kind}
		c.lanes[kind] = &batch.Group[*job]{Run: l.run, Max: maxBatch, Timeout: batchTimeout, Linger: opts.Linger}
	}
	return c, nil
}

// Options returns the options in force, with defaults filled in.
func (c *Client) Options() Options { return c.opts }

// Check reports whether NetBox can be reached, is new enough, and has the hash
// field on objects of the kind. Every call makes the same check.
func (c *Client) Check(ctx context.Context, kind Kind) error {
	_, err := (&lane{Client: c, kind: kind}).checkedSchema(ctx)
	return err
}

// Claim returns the claim's object, and has NetBox choose one if there is
// none: the lowest free address, the lowest free run of addresses, or the
// lowest free prefix. Calling it again returns the same object, with the
// claim's metadata written to it if that differs.
//
// The value is NetBox's: if a person edits or deletes the object, the next
// Claim returns another. To hold on to a value, keep it with [Client.Ensure].
func (c *Client) Claim(ctx context.Context, claim Claim) (Allocation, error) {
	r, err := claim.parse(c.opts.Instance)
	if err != nil {
		return Allocation{}, err
	}
	s, err := c.do(ctx, claim.Kind, r)
	if err != nil {
		return Allocation{}, err
	}
	return Allocation{Object: *s.obj, Hash: r.hashes[0], Parent: cmp.Or(s.source, r.parent)}, nil
}

// Lookup returns the claim's object as it is, if there is one. It writes nothing.
func (c *Client) Lookup(ctx context.Context, claim Claim) (got Allocation, found bool, err error) {
	r, err := claim.parse(c.opts.Instance)
	if err != nil {
		return Allocation{}, false, err
	}
	r.peek = true
	s, err := c.do(ctx, claim.Kind, r)
	if err != nil || s.obj == nil {
		return Allocation{}, false, err
	}
	return Allocation{Object: *s.obj, Hash: r.hashes[0], Parent: r.parent}, true, nil
}

// Release deletes the claim's object. A claim that holds nothing is no error.
func (c *Client) Release(ctx context.Context, claim Claim) error {
	r, err := claim.parse(c.opts.Instance)
	if err != nil {
		return err
	}
	r.release = true
	_, err = c.do(ctx, claim.Kind, r)
	return err
}

// Ensure returns the record's object, after creating or correcting it as
// needed. If the value is someone else's, the error is [ErrForeign] and names them.
func (c *Client) Ensure(ctx context.Context, record Record) (Object, error) {
	r, err := record.parse(c.opts.Instance)
	if err != nil {
		return Object{}, err
	}
	s, err := c.do(ctx, record.Value.Kind, r)
	if err != nil {
		return Object{}, err
	}
	return *s.obj, nil
}

// Remove deletes the record's object. If there is none, or the value is
// someone else's, it does nothing and returns nil.
func (c *Client) Remove(ctx context.Context, record Record) error {
	record.Adopt = false
	r, err := record.parse(c.opts.Instance)
	if err != nil {
		return err
	}
	r.release = true
	_, err = c.do(ctx, record.Value.Kind, r)
	return err
}

// Unsettled reports whether a request to create an object for the owner got no
// reply and may yet be applied, which would give it a twin. The next Claim or
// Ensure removes a twin, so call again until this is false, which it is after
// [Options.Grace] at the latest. Until then Release and Remove delete what
// they find and return [ErrUnavailable].
func (c *Client) Unsettled(kind Kind, owner Owner) bool {
	return c.doubts.open(subject{kind, owner})
}

func (c *Client) do(ctx context.Context, kind Kind, r request) (state, error) {
	// The batch may outlive this call, and the caller's use of its maps.
	r.meta.CustomFields = maps.Clone(r.meta.CustomFields)
	delete(r.meta.CustomFields, c.opts.HashField)
	if r.claim != nil {
		r.claim.Selector, r.claim.FormerTenants, r.claim.Metadata = maps.Clone(r.claim.Selector), nil, Metadata{}
	} else {
		r.record.Metadata = Metadata{}
	}
	j := &job{request: r}
	if err := c.lanes[kind].Do(ctx, j); err != nil {
		return state{}, err
	}
	return j.state, j.err
}
