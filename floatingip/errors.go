package floatingip

import (
	"errors"

	"github.com/netclaim/netclaim/ipam"
)

// The causes of errors, for [errors.Is].
var (
	// ErrInvalid means that a claim, selector or option is malformed.
	ErrInvalid = errors.New("invalid")

	// ErrNoNetwork means that no network, or more than one, has the name.
	ErrNoNetwork = errors.New("no such network")
	// ErrNoSubnet is the same for a subnet.
	ErrNoSubnet = errors.New("no such subnet")
	// ErrNoAddress means that the existing address to use is not the project's.
	ErrNoAddress = errors.New("no such floating IP")
	// ErrQuota means that the project may have no more floating IPs.
	ErrQuota = errors.New("the quota is reached")
	// ErrExhausted means that the network or subnet has no free address.
	ErrExhausted = ipam.ErrExhausted

	// ErrNoServer means that a node does not say which server it is.
	ErrNoServer = errors.New("no server ID")
	// ErrNoPort means that a server has no port that can take an address.
	ErrNoPort = errors.New("no such port")
	// ErrAmbiguousPort means that it has several, and nothing says which.
	ErrAmbiguousPort = errors.New("several ports")
	// ErrNoRouter means that no router joins the port to the external network.
	ErrNoRouter = errors.New("no router")
	// ErrPortInUse means that the fixed IP has another address of that network.
	ErrPortInUse = errors.New("the port has another floating IP")
	// ErrInUse means that someone else has attached the address to a port.
	ErrInUse = errors.New("the floating IP is in use")

	// ErrLost means that the address no longer exists.
	ErrLost = errors.New("the floating IP is gone")
	// ErrForeign means that the address has another owner's mark.
	ErrForeign = errors.New("the floating IP is someone else's")
	// ErrStale means that the address has changed since it was read.
	ErrStale = errors.New("the floating IP has changed")

	// ErrUnauthorized means that Keystone does not accept the credentials.
	ErrUnauthorized = errors.New("the credentials are not accepted")
	// ErrForbidden means that the cloud's policy forbids the request.
	ErrForbidden = errors.New("forbidden by the cloud's policy")
	// ErrRefused means that the request was refused for another reason.
	ErrRefused = errors.New("refused")
	// ErrUnavailable means that no definite answer came.
	ErrUnavailable = errors.New("OpenStack is unavailable")
)

// An AttachError means that the address could not be attached, and that all
// else went well.
type AttachError struct {
	// At is the endpoint that was tried, and zero if none was found.
	At Endpoint
	// SubnetID is At's subnet, if Neutron refused the request.
	SubnetID string
	Err      error
}

// Error returns Err's message.
func (e *AttachError) Error() string { return e.Err.Error() }

// Unwrap returns Err.
func (e *AttachError) Unwrap() error { return e.Err }
