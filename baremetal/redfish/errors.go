package redfish

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"

	"github.com/stmcginnis/gofish/common"

	"github.com/netclaim/netclaim/baremetal"
)

var (
	errRefused   = baremetal.ErrUnauthorized
	errElsewhere = errors.New("the BMC refers to another host")
	errTooLarge  = fmt.Errorf("the BMC's reply exceeds %d bytes", maxReply)
)

// describe returns an error in our own words. Those of net, tls and gofish
// quote addresses and replies, so none of their text is passed on.
func describe(err error) error {
	for _, ours := range []error{errRefused, errElsewhere, errTooLarge, context.Canceled} {
		if errors.Is(err, ours) {
			return ours
		}
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("the BMC is unreachable: %w", errno)
	}
	timeout, isNet := errors.AsType[net.Error](err)
	switch {
	case statusOf(err) != 0:
		return fmt.Errorf("the BMC answered with status %d", statusOf(err))
	case is[*net.DNSError](err):
		return errors.New("the BMC's name does not resolve")
	case is[x509.HostnameError](err):
		return errors.New("the BMC's certificate is for another name")
	case is[*tls.CertificateVerificationError](err):
		return errors.New("the BMC's certificate is not trusted, or has expired")
	case isNet && timeout.Timeout():
		return errors.New("the BMC does not answer in time")
	case is[*json.SyntaxError](err), is[*json.UnmarshalTypeError](err):
		return errors.New("the BMC's reply is not valid Redfish")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the BMC closed the connection")
	}
	return errors.New("the exchange with the BMC failed")
}

// outOfReach reports whether no trusted connection could be made. Unlike other
// failures, a tenant's request cannot cause that.
func outOfReach(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial" && !errors.Is(err, context.Canceled) || is[*tls.CertificateVerificationError](err)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// statusOf returns the HTTP status in an error of gofish's, or 0.
func statusOf(err error) int {
	if e, ok := errors.AsType[*common.Error](err); ok {
		return e.HTTPReturnedStatusCode
	}
	return 0
}
