package floatingip

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/netclaim/netclaim/internal/errs"
)

// apply makes a write. It returns nil if it is worth planning again.
func (j *job) apply(ctx context.Context, step Step) error {
	c := j.client
	done, err := j.write(ctx, step)
	attaching := step.Action != Delete && j.At.PortID != "" && step.Address.At.is(j.At)
	switch {
	case err == nil && step.Action != Delete && (!done.At.is(step.Address.At) || done.Description != step.Address.Description):
		j.ID = done.ID // without its mark, nothing else would find it
		c.inventory.record(Step{step.Action, done, false})
		return errs.New(ErrRefused, "cannot %s: Neutron accepted the request and did not carry it out", step)
	case err == nil:
		// A reply may tell of the previous port.
		done.At = step.Address.At
		step.Address = done
		c.inventory.record(step)
		j.steps = append(j.steps, step)
		return nil
	case errors.Is(err, ErrLost) && step.Action != Create:
		c.inventory.record(remove(step.Address))
		return nil
	case errs.IsAny(err, ErrStale, ErrPortInUse) && j.surprises < maxSurprises:
		if j.surprises++; errors.Is(err, ErrPortInUse) {
			j.surprises = maxSurprises // if no list shows the other address, none will
		}
		return c.inventory.load(ctx, time.Now())
	case errs.IsAny(err, ErrNoNetwork, ErrNoSubnet) && j.since.Before(j.began):
		j.since = time.Now()
		return j.observe(ctx)
	case attaching && errs.IsAny(err, ErrNoRouter, ErrNoPort, ErrPortInUse, ErrRefused):
		j.unattached = &AttachError{j.At, j.subnetOf(j.At), fmt.Errorf("cannot attach to %s on node %s: %w", j.At.FixedIP, j.claim.Node.Name, err)}
		j.At = Endpoint{}
		return nil
	case errs.IsAny(err, ErrUnavailable, context.Canceled, context.DeadlineExceeded):
		if c.inventory.doubt(); step.Action == Create {
			c.unanswered.Store(j.Mark.Owner, time.Now())
		}
	case errs.IsAny(err, ErrNoNetwork, ErrNoSubnet):
		return err
	}
	return fmt.Errorf("cannot %s: %w", step, err)
}

func (j *job) write(ctx context.Context, step Step) (_ Address, err error) {
	backend := j.client.backend
	switch {
	case step.Action == Update:
		return backend.Update(ctx, step.Address, step.Moves)
	case step.Action == Delete:
		return step.Address, backend.Delete(ctx, step.Address)
	case j.noNetwork != nil:
		j.since = j.began // it has been looked for afresh
		return Address{}, j.noNetwork
	}
	var subnetID string
	if j.claim.Subnet != "" {
		if subnetID, err = j.client.names.subnet(ctx, j.claim.Network, j.claim.Subnet, j.since, j.began); err != nil {
			j.since = j.began
			return Address{}, err
		}
	}
	return backend.Create(ctx, step.Address, subnetID)
}
