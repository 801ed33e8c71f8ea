package baremetal

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
)

// ErrNotYet means that a BMC has accepted a change that does not show yet.
var ErrNotYet = errors.New("the BMC has not finished")

// ErrUnauthorized means that a BMC does not accept the administrator's credentials.
var ErrUnauthorized = errors.New("the BMC refuses the credentials")

// A Backend stands between tenants and BMCs; package redfish has one. Its
// methods are safe for concurrent use, and its errors and reports hold neither
// a BMC's address nor its credentials.
type Backend interface {
	// Grant lets a lease's credentials reach a host, in place of any others.
	// It is cheap to repeat, and contacts no BMC.
	Grant(host string, access Access)
	// Revoke ends all access to a host, with its sessions and its requests in flight.
	Revoke(host string)
	// Reset ejects a system's media, clears its boot override, forces it off,
	// and reads that back. Until all of it shows, the error is [ErrNotYet].
	Reset(ctx context.Context, bmc BMC) error
}

// Access is what one lease may reach.
type Access struct {
	// Username is unique to the lease. PasswordHash comes from [HashPassword].
	Username, PasswordHash string
	// BMC is zero while it cannot be used; the credentials are then still known.
	BMC BMC
	// Report, if set, is told when the BMC can no longer be reached or trusted,
	// or with [ErrUnauthorized] when it starts to refuse our credentials. It gets
	// nil when that ends, and must not block.
	Report func(error)
}

// A BMC is one system, and all that it takes to reach it.
type BMC struct {
	Address            Address
	Username, Password string
	// CABundle holds PEM certificates that replace the system's roots.
	CABundle                       string
	DisableCertificateVerification bool
}

// String hides the address and credentials from a careless log line.
func (b BMC) String() string { return "the BMC of " + b.Address.System }

// HashPassword returns what a lease stores of its password. A plain hash is
// enough only because that password is 256 random bits.
func HashPassword(password string) string {
	sum := sha256.Sum256([]byte(password))
	return hex.EncodeToString(sum[:])
}
