package floatingip

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/netclaim/netclaim/internal/errs"
)

// maxSurprises is how often one call plans again because Neutron differed from
// what it had read.
const maxSurprises = 3

// A job is one call of Claim or Release.
type job struct {
	Desired
	client *Client
	claim  Claim
	// began is when the call did, and since how old a list of names may be.
	began, since time.Time

	// noNetwork says why NetworkID is empty, and unattached why At is.
	noNetwork  error
	unattached *AttachError
	ports      []Port
	hasSlot    bool
	surprises  int
	steps      []Step
}

func (c *Client) converge(ctx context.Context, claim Claim, release bool) (Result, error) {
	j, err := c.newJob(claim, release)
	if err != nil {
		return Result{}, err
	}
	// Several claims may use one existing address.
	key := j.Mark.Owner.String()
	if j.Existing.IsValid() {
		key = j.Existing.String()
	}
	unlock, err := c.owners.lock(ctx, key)
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	defer func() {
		if j.hasSlot {
			<-c.slots
		}
	}()
	if err := j.observe(ctx); err != nil {
		return Result{}, err
	}
	err = j.run(ctx)
	return j.result(), err
}

// observe reads the addresses, and the network if the plan can need it.
func (j *job) observe(ctx context.Context) error {
	c := j.client
	if err := c.inventory.load(ctx, time.Time{}); err != nil {
		return err
	}
	if err := c.inventory.confirm(ctx, j.ID, j.began); err != nil || j.Release && !j.Existing.IsValid() {
		return err
	}
	retry := j.began
	if j.ID != "" || j.Release {
		retry = j.since // a network that was renamed must not cost a call each time
	}
	network, err := c.names.network(ctx, j.claim.Network, j.since, retry)
	if j.NetworkID, j.noNetwork = network.ID, err; errors.Is(err, ErrNoNetwork) {
		return nil
	}
	return err
}

// run plans and writes until nothing is left to do. It makes one write for each
// plan, so that the next starts from the reply.
func (j *job) run(ctx context.Context) error {
	for checked := false; ; {
		observed := j.client.inventory.observe(j.Desired)
		if err := j.locate(ctx, observed); err != nil {
			return err
		}
		observed = j.client.inventory.observe(j.Desired)
		steps, err := Plan(j.Desired, observed)
		switch {
		case err != nil && !checked && !errors.Is(err, ErrLost):
			// What stands in the way may have gone since the last list.
			checked, err = true, j.client.inventory.load(ctx, j.began)
		case len(steps) == 0:
			return j.verdict(err)
		case !j.hasSlot:
			// The wait may be long, so plan again afterwards.
			select {
			case j.client.slots <- struct{}{}:
				j.hasSlot, err = true, nil
			case <-ctx.Done():
				err = ctx.Err()
			}
		default:
			err = j.apply(ctx, steps[0])
		}
		if err != nil {
			return err
		}
	}
}

func (j *job) verdict(planned error) error {
	switch {
	case errors.Is(planned, ErrNoAddress) && j.noNetwork != nil:
		return j.noNetwork
	case planned == nil && j.unattached != nil:
		return j.unattached
	}
	return planned
}

// locate sets At. An address that is on the right server stays where it is,
// which takes no call.
func (j *job) locate(ctx context.Context, observed []Address) (err error) {
	current, findErr := j.find(observed)
	if current.ID == "" && j.noNetwork != nil && findErr == nil && !j.Release {
		return j.noNetwork
	}
	node := j.claim.Node
	if node == nil || j.Release || j.At.PortID != "" || j.unattached != nil || findErr != nil {
		return nil //nolint:nilerr // Plan reports it.
	}
	var network Network
	if j.claim.PortNetwork != "" {
		network, err = j.client.names.portNetwork(ctx, j.claim.PortNetwork, j.since, j.began)
	}
	suits := func(e Endpoint) bool {
		return e.PortID != "" && e.Server == node.Server && (network.ID == "" || e.NetworkID == network.ID)
	}
	at := current.At
	if err == nil && node.Server != "" && !suits(at) {
		j.ports, err = j.client.ports.ports(ctx, node.Server)
		// Not every cloud tells whose port an address is on.
		if i := slices.IndexFunc(j.ports, func(p Port) bool { return p.ID == at.PortID }); i >= 0 {
			at.Server, at.NetworkID = j.ports[i].Server, j.ports[i].NetworkID
			j.PortID = at.PortID
		}
	}
	if err == nil && (node.Server == "" || !suits(at)) {
		at, err = ChooseEndpoint(*node, j.ports, network.ID)
	}
	switch {
	case errs.IsAny(err, ErrNoNetwork, ErrNoServer, ErrNoPort, ErrAmbiguousPort):
		j.unattached = &AttachError{Err: err}
		return nil
	case err == nil:
		j.At = at
	}
	return err
}

func (j *job) subnetOf(at Endpoint) string {
	for _, p := range j.ports {
		if i := slices.Index(p.FixedIPs, at.FixedIP); p.ID == at.PortID && i >= 0 && i < len(p.SubnetIDs) {
			return p.SubnetIDs[i]
		}
	}
	return ""
}

func (j *job) result() Result {
	a, _ := j.find(j.client.inventory.observe(j.Desired)) // run has reported it
	j.client.inventory.claim(a.ID)
	r := Result{Address: a, Steps: j.steps, Elsewhere: a.ID != "" && j.NetworkID != "" && a.NetworkID != j.NetworkID}
	if j.mayMove(a) {
		r.PortID = a.At.PortID
	}
	return r
}
