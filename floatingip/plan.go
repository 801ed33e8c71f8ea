package floatingip

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/netclaim/netclaim/internal/errs"
)

// Desired is what one owner wants, with all names resolved.
type Desired struct {
	// Mark goes on the address. [Plan] fills in its PortID.
	Mark Mark
	// ID and PortID are what the owner has recorded of its address. They prove
	// an address without a mark to be its own, and that it chose that port.
	ID, PortID string
	// NetworkID is the external network of a new address, or of Existing.
	NetworkID string
	// Existing is an address to use that is neither marked nor ever released.
	Existing netip.Addr

	// Server is the one that the address is meant for, and At the endpoint on
	// it. With At zero, the address stays where it is.
	Server string
	At     Endpoint
	// Vacate detaches the address if it cannot go to At.
	Vacate bool
	// OnlyAttached allocates no address that cannot go to At.
	OnlyAttached bool
	// Release says that the owner is going away.
	Release bool
}

// Plan returns the writes, in order, that take the observed addresses to what
// is desired, and an error for the part that they cannot achieve. Observed may
// hold any addresses; only the owner's are ever written to.
//
// An address that someone else has attached is neither moved nor released. A
// second address with the owner's mark, as a request leaves that lands late, is
// released once the owner has recorded the first.
func Plan(d Desired, observed []Address) ([]Step, error) {
	if d.Release {
		return d.release(observed)
	}
	a, err := d.find(observed)
	if err != nil {
		return nil, err
	}
	var first, last []Step
	var rest []Address
	for _, other := range observed {
		switch {
		case !d.duplicates(other, a):
			rest = append(rest, other)
		case d.At.PortID != "" && other.At.is(d.At):
			first = append(first, remove(other))
		default:
			last = append(last, remove(other))
		}
	}
	if a.ID == "" {
		a.NetworkID = d.NetworkID
	}
	at, err := d.endpoint(a, rest)
	switch want := d.shape(a, at); {
	case a.ID == "" && (at.PortID != "" || !d.OnlyAttached):
		first = append(first, Step{Action: Create, Address: want})
	case a.ID != "" && want != a:
		first = append(first, update(a, want))
	}
	return append(first, last...), err
}

// find returns the owner's address, or the zero one if it needs a new one.
func (d Desired) find(observed []Address) (Address, error) {
	var candidates []Address
	for _, a := range observed {
		mark, marked := ParseMark(a.Description)
		switch {
		case d.Existing.IsValid():
			if a.ID != d.ID && a.NetworkID != d.NetworkID || a.IP != d.Existing {
				continue
			}
			if marked && !mark.Retain {
				return Address{}, errs.New(ErrForeign, "floating IP %s belongs to %s, which would release it", a.IP, mark.Owner)
			}
			return a, nil
		case a.ID == d.ID && marked && mark.Owner != d.Mark.Owner:
			return Address{}, errs.New(ErrForeign, "floating IP %s is marked as %s's, and this is %s; has the instance's name changed?", a.IP, mark.Owner, d.Mark.Owner)
		case a.ID == d.ID:
			return a, nil
		// What a predecessor retained is taken up only on the network that is asked
		// for. Otherwise a misspelt claim could take it, and then release it.
		case mark.Owner == d.Mark.Owner && (!mark.shelved(a) || a.NetworkID == d.NetworkID):
			candidates = append(candidates, a)
		}
	}
	switch {
	case len(candidates) > 0:
		return slices.MinFunc(candidates, seniority), nil
	case d.Existing.IsValid():
		return Address{}, errs.New(ErrNoAddress, "the project has no floating IP %s on that network; check address and network", d.Existing)
	case d.ID != "":
		return Address{}, errs.New(ErrLost, "floating IP %s has been deleted in OpenStack", d.ID)
	}
	return Address{}, nil
}

// seniority puts attached addresses first, then old ones.
func seniority(a, b Address) int {
	idle := func(a Address) int {
		if a.At.PortID == "" {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(idle(a), idle(b)), a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
}

// duplicates reports whether a is a needless second to the recorded address.
func (d Desired) duplicates(a, recorded Address) bool {
	mark, _ := ParseMark(a.Description)
	return !d.Existing.IsValid() && d.ID != "" && recorded.ID == d.ID && a.ID != d.ID && mark.Owner == d.Mark.Owner &&
		(!mark.Retain || a.NetworkID == recorded.NetworkID) && d.mayMove(a)
}

// mayMove reports whether a is detached, or is where the owner put or wants it.
func (d Desired) mayMove(a Address) bool {
	mark, _ := ParseMark(a.Description)
	port := a.At.PortID
	return port == "" || port == d.PortID || port == d.At.PortID ||
		port == mark.PortID && mark.Owner == d.Mark.Owner || d.Server != "" && a.At.Server == d.Server
}

// endpoint says where a is to be, and why not at d.At.
func (d Desired) endpoint(a Address, others []Address) (Endpoint, error) {
	var err error
	occupant := slices.IndexFunc(others, func(o Address) bool { return o.ID != a.ID && o.NetworkID == a.NetworkID && o.At.is(d.At) })
	switch {
	case !d.mayMove(a) && d.Server == "" && d.At.PortID == "":
		return a.At, nil
	case !d.mayMove(a):
		return a.At, &AttachError{At: d.At, Err: inUse(a, "detach it there to get it back")}
	case d.At.PortID != "" && a.At.is(d.At):
		return a.At, nil
	case d.At.PortID != "" && occupant < 0:
		return d.At, nil
	case d.At.PortID != "":
		other, whose := others[occupant], ""
		if mark, marked := ParseMark(other.Description); marked {
			whose = " of " + mark.Owner.String()
		}
		err = &AttachError{At: d.At, Err: errs.New(ErrPortInUse, "%s on port %s already has the floating IP %s%s from the same network", d.At.FixedIP, d.At.PortID, other.IP, whose)}
	}
	if d.Vacate {
		return Endpoint{}, err
	}
	return a.At, err
}

func inUse(a Address, advice string) error {
	return errs.New(ErrInUse, "someone else has attached floating IP %s to port %s; %s", a.IP, a.At.PortID, advice)
}

// shape returns a at an endpoint, with the mark to match.
func (d Desired) shape(a Address, at Endpoint) Address {
	if !d.Existing.IsValid() {
		mark := d.Mark
		if d.mayMove(a) && (at.PortID != "" || a.At.PortID != "") {
			mark.PortID = at.PortID
		} else if old, _ := ParseMark(a.Description); old.Owner == mark.Owner {
			mark.PortID = old.PortID // not worth a write
		}
		a.Description = mark.into(a.Description)
	}
	a.At = at
	return a
}

func (d Desired) release(observed []Address) (steps []Step, err error) {
	found, _ := d.find(observed) // what is lost or foreign needs nothing
	for _, a := range observed {
		mark, _ := ParseMark(a.Description)
		if a.ID != found.ID && (d.Existing.IsValid() || mark.Owner != d.Mark.Owner) {
			continue
		}
		// A predecessor's retained address is released only once it was in use.
		keep := d.Existing.IsValid() || d.Mark.Retain || mark.Retain && a.ID != d.ID
		switch {
		case d.duplicates(a, found) || !keep && d.mayMove(a):
			steps = append(steps, remove(a))
		case !keep:
			err = inUse(a, "detach it there, or set reclaimPolicy to Retain")
		default:
			kept, at := d, a.At
			if kept.Mark.Retain = true; d.mayMove(a) {
				at = Endpoint{}
			}
			if want := kept.shape(a, at); want != a {
				steps = append(steps, update(a, want))
			}
		}
	}
	return steps, err
}
