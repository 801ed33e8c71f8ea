package baremetal

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
)

// maxName lets the status of a pool of the largest size name all its hosts.
const maxName = 128

// ErrUnsupportedBMC means that a BMC's driver cannot work through the proxy.
var ErrUnsupportedBMC = errors.New("the proxy serves only the drivers redfish, redfish-virtualmedia and redfish-uefihttp")

var (
	systemPath = regexp.MustCompile(`^/(?i:redfish/v1/Systems)/(\w[\w.:-]*)/?$`)
	uuid       = regexp.MustCompile(`^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$`)
)

// An Address locates one system on a BMC. Addresses that differ only in
// spelling are equal once parsed.
type Address struct {
	// Driver is Metal3's name for it, and Scheme http or https.
	Driver, Scheme string
	// Host is a host, with a port unless that is the scheme's own.
	Host string
	// System is the path /redfish/v1/Systems/ID.
	System string
}

// ParseAddress reads a BMC address as Metal3 writes it. Its errors are fit for
// a log: they never quote the host.
func ParseAddress(address string) (Address, error) {
	scheme, rest, found := strings.Cut(strings.TrimSpace(address), "://")
	if !found {
		return Address{}, fmt.Errorf("an address without a driver means IPMI: %w", ErrUnsupportedBMC)
	}
	driver, transport, _ := strings.Cut(strings.ToLower(scheme), "+")
	a := Address{Driver: driver, Scheme: cmp.Or(transport, "https")}
	defaultPort := map[string]uint64{"http": 80, "https": 443}[a.Scheme]
	if driver != "redfish" && driver != "redfish-virtualmedia" && driver != "redfish-uefihttp" || defaultPort == 0 {
		return Address{}, fmt.Errorf("driver %q: %w", scheme, ErrUnsupportedBMC)
	}
	u, err := url.Parse("//" + rest)
	if err != nil || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return Address{}, errors.New("it must be DRIVER://HOST[:PORT]/redfish/v1/Systems/ID, without credentials or a query")
	}
	port, err := strconv.ParseUint(cmp.Or(u.Port(), strconv.FormatUint(defaultPort, 10)), 10, 16)
	if err != nil || port == 0 {
		return Address{}, errors.New("its port must be from 1 to 65535")
	}
	id := systemPath.FindStringSubmatch(u.Path)
	if id == nil {
		return Address{}, errors.New("its path must name one system, as /redfish/v1/Systems/1 does")
	}
	host := strings.ToLower(u.Hostname())
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil {
		host = ip.Unmap().String()
	}
	a.Host = strings.TrimSuffix(net.JoinHostPort(host, strconv.FormatUint(port, 10)), fmt.Sprint(":", defaultPort))
	a.System = "/redfish/v1/Systems/" + id[1]
	return a, nil
}

// Via returns the address for a BareMetalHost that reaches the system through
// the proxy at a host and port.
func (a Address) Via(proxy string) string { return a.Driver + "://" + proxy + a.System }

// A Server is what identifies a Baremetaldef's machine.
type Server struct {
	Address Address
	// MAC is the boot address, in lower case with colons.
	MAC string
}

// ParseServer checks a Baremetaldef. With an error, it still returns the parts
// that are valid.
func ParseServer(server *v1alpha1.Baremetaldef) (s Server, err error) {
	spec := &server.Spec
	if mac, err := net.ParseMAC(strings.TrimSpace(spec.BootMACAddress)); err == nil && len(mac) == 6 {
		s.MAC = mac.String()
	}
	switch s.Address, err = ParseAddress(spec.BMC.Address); {
	case err != nil:
		return s, fmt.Errorf("spec.bmc.address: %w", err)
	case s.MAC == "":
		return s, fmt.Errorf("spec.bootMACAddress: %q must be an address such as 02:00:5e:00:53:01", spec.BootMACAddress)
	case spec.BMC.CABundle != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(spec.BMC.CABundle)):
		return s, errors.New("spec.bmc.caBundle must hold PEM certificates, not encoded again in base64")
	case len(server.Name) > maxName || uuid.MatchString(server.Name):
		return s, fmt.Errorf("metadata.name must have at most %d characters, and Metal3 refuses a UUID", maxName)
	}
	return s, nil
}
