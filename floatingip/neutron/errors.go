package neutron

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/netclaim/netclaim/floatingip"
)

// An Error is a reply of Neutron's or Keystone's, or of a proxy before them. It
// wraps one of package floatingip's errors.
type Error struct {
	Status int
	// Type is Neutron's name for the error, such as OverQuota. It is empty if
	// the reply is not Neutron's.
	Type    string
	Message string
}

// Error says what the server answered.
func (e *Error) Error() string {
	if e.Type == "" {
		return fmt.Sprintf("%v: %d %s", e.Unwrap(), e.Status, cmp.Or(e.Message, http.StatusText(e.Status)))
	}
	return fmt.Sprintf("%s (Neutron: %d %s)", e.Message, e.Status, e.Type)
}

// causes goes by type, because one status has many meanings: a missing router
// is a 404 too.
var causes = map[string]error{
	"OverQuota":                            floatingip.ErrQuota,
	"IpAddressGenerationFailure":           floatingip.ErrExhausted,
	"ExternalIpAddressExhausted":           floatingip.ErrExhausted,
	"FloatingIPPortAlreadyAssociated":      floatingip.ErrPortInUse,
	"ExternalGatewayForFloatingIPNotFound": floatingip.ErrNoRouter,
	"FloatingIPNotFound":                   floatingip.ErrLost,
	"PortNotFound":                         floatingip.ErrNoPort,
	"NetworkNotFound":                      floatingip.ErrNoNetwork,
	"SubnetNotFound":                       floatingip.ErrNoSubnet,
	"RevisionNumberConstraintFailed":       floatingip.ErrStale,
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error {
	switch cause := causes[e.Type]; {
	case cause != nil:
		return cause
	case e.Status == http.StatusUnauthorized:
		return floatingip.ErrUnauthorized
	case e.Status == http.StatusForbidden:
		return floatingip.ErrForbidden
	case e.Status < http.StatusInternalServerError && (e.Type != "" || e.Status == http.StatusBadRequest):
		return floatingip.ErrRefused
	}
	return floatingip.ErrUnavailable
}

// translate gives an error of gophercloud's a cause, and a message that stays
// the same from one attempt to the next.
func translate(err error) error {
	if again, ok := errors.AsType[*gophercloud.ErrUnableToReauthenticate](err); ok {
		return fmt.Errorf("logging in again: %w", translate(again.ErrReauth))
	}
	if again, ok := errors.AsType[*gophercloud.ErrErrorAfterReauthentication](err); ok {
		return translate(again.ErrOriginal)
	}
	if reply, ok := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err); ok {
		var body struct {
			NeutronError, Error struct{ Type, Message string }
		}
		_ = json.Unmarshal(reply.Body, &body) // a proxy's page says nothing more than its status
		return &Error{reply.Actual, body.NeutronError.Type, cmp.Or(body.NeutronError.Message, body.Error.Message)}
	}
	if _, ok := errors.AsType[*gophercloud.ErrEndpointNotFound](err); ok {
		return fmt.Errorf("%w: Keystone's catalog has no Neutron for this region and interface; check OS_REGION_NAME and OS_INTERFACE", floatingip.ErrRefused)
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w: the server's certificate is not trusted; check OS_CACERT: %w", floatingip.ErrRefused, untrusted.Err)
	}
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	host := ""
	if request, ok := errors.AsType[*url.Error](err); ok {
		if u, parseErr := url.Parse(request.URL); parseErr == nil {
			host = u.Host + ": "
		}
		err = request.Err
	}
	if socket, ok := errors.AsType[*net.OpError](err); ok {
		err = socket.Err // without our own port's number
	}
	return fmt.Errorf("%w: %s%w", floatingip.ErrUnavailable, host, err)
}
