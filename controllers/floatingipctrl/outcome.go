package floatingipctrl

import (
	"errors"
	"slices"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/floatingip"
)

// The reasons that code refers to. docs/floatingip.md lists all.
const (
	reasonQuota       = "QuotaExceeded"
	reasonExhausted   = "NetworkExhausted"
	reasonNoRouter    = "NoRouter"
	reasonNoNetwork   = "NetworkNotFound"
	reasonNoSubnet    = "SubnetNotFound"
	reasonConflict    = "Conflict"
	reasonAttached    = "Attached"
	reasonProgressing = "Progressing"
	reasonKubernetes  = "KubernetesError"
)

var errNoNode = errors.New("no such node")

// waits are the errors that something outside the resource can clear. A watch
// or the periodic check notices when those do that are not polled.
var waits = []struct {
	cause  error
	reason string
	polled bool
}{
	{errNoNode, "NodeNotFound", false},
	{floatingip.ErrNoServer, "NoServerID", false},
	{floatingip.ErrLost, "AddressLost", false},
	{floatingip.ErrForeign, "ForeignAddress", false},
	{floatingip.ErrInUse, "AddressInUse", false},
	{floatingip.ErrNoAddress, "AddressNotFound", true},
	{floatingip.ErrNoNetwork, reasonNoNetwork, true},
	{floatingip.ErrNoSubnet, reasonNoSubnet, true},
	{floatingip.ErrQuota, reasonQuota, true},
	{floatingip.ErrExhausted, reasonExhausted, true},
	{floatingip.ErrNoRouter, reasonNoRouter, true},
	{floatingip.ErrNoPort, "PortNotFound", true},
	{floatingip.ErrAmbiguousPort, "AmbiguousPort", true},
	{floatingip.ErrPortInUse, reasonConflict, true},
}

func outcomeOf(err error) controllers.Outcome {
	for _, w := range waits {
		switch {
		case !errors.Is(err, w.cause):
		case w.polled:
			return controllers.Waiting(w.reason, err.Error())
		default:
			return controllers.Waiting(w.reason, err.Error()).After(0)
		}
	}
	switch {
	case errors.Is(err, floatingip.ErrInvalid):
		return controllers.Invalid("InvalidSpec", err)
	case errors.Is(err, floatingip.ErrUnauthorized):
		return controllers.Failed("Unauthorized", err)
	case errors.Is(err, floatingip.ErrForbidden):
		return controllers.Failed("Forbidden", err)
	case errors.Is(err, floatingip.ErrUnavailable):
		return controllers.Failed("OpenStackUnavailable", err)
	}
	return controllers.Failed("OpenStackError", err)
}

// A cloud is the client, and the lines of those who wait for something there.
type cloud struct {
	*floatingip.Client
	lines controllers.Waitlist[line]
}

// A line holds the FloatingIPs that wait for the same thing, so that one of
// them asks Neutron on behalf of all.
type line struct{ reason, network, place string }

// shared are the reasons whose lines would each cost a write to poll.
var shared = []string{reasonQuota, reasonExhausted, reasonNoRouter}

func lineOf(claim floatingip.Claim, reason string, err error) line {
	var attach floatingip.AttachError
	if found, ok := errors.AsType[*floatingip.AttachError](err); ok {
		attach = *found
	}
	switch {
	case reason == reasonQuota:
		return line{reason: reason}
	case reason == reasonExhausted || reason == reasonNoSubnet:
		return line{reason, claim.Network, claim.Subnet}
	case reason == reasonNoNetwork && attach.Err == nil:
		return line{reason, claim.Network, ""}
	case reason == reasonNoRouter:
		return line{reason, claim.Network, attach.SubnetID}
	case reason == reasonConflict:
		return line{reason, claim.Network, attach.At.PortID}
	}
	return line{place: claim.Namespace + "/" + claim.Name}
}

// freed wakes those who wait for what the writes have made available. The
// address was on formerPort before them.
func (c *cloud) freed(steps []floatingip.Step, formerPort string) {
	for _, step := range steps {
		if released := step.Action == floatingip.Delete; released || step.Moves {
			c.lines.Wake(func(l line) bool {
				return released && (l.reason == reasonQuota || l.reason == reasonExhausted) ||
					l.reason == reasonConflict && slices.Contains([]string{formerPort, step.Address.At.PortID}, l.place)
			})
		}
	}
}
