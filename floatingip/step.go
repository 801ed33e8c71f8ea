package floatingip

import (
	"fmt"
)

// An Action is a kind of write.
type Action string

// The actions, one for each write of a [Backend].
const (
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
)

// A Step is one write. Address is as it shall be afterwards.
type Step struct {
	Action  Action
	Address Address
	// Moves says that an update changes the endpoint.
	Moves bool
}

func update(a, want Address) Step { return Step{Update, want, !want.At.is(a.At)} }
func remove(a Address) Step       { return Step{Action: Delete, Address: a} }

// String says what the write does, on one line.
func (s Step) String() string {
	switch ip, port := s.Address.IP, s.Address.At.PortID; {
	case s.Action == Delete:
		return fmt.Sprintf("delete %s", ip)
	case s.Action == Create && port == "":
		return "allocate a floating IP"
	case s.Action == Create:
		return "allocate a floating IP on port " + port
	case !s.Moves:
		return fmt.Sprintf("mark %s", ip)
	case port == "":
		return fmt.Sprintf("detach %s", ip)
	default:
		return fmt.Sprintf("attach %s to port %s", ip, port)
	}
}
