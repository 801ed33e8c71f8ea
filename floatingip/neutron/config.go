package neutron

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/config/clouds"

	"github.com/netclaim/netclaim/internal/transport"
)

// DefaultTimeout is the default of [Options.Timeout].
const DefaultTimeout = time.Minute

// Options say how to reach a cloud. [FromEnv] reads them.
type Options struct {
	// Auth must be scoped to a project, and able to log in more than once.
	Auth     gophercloud.AuthOptions
	Endpoint gophercloud.EndpointOpts
	// TLS is nil for the system's roots and no client certificate.
	TLS *tls.Config
	// Timeout is the deadline of each request. Zero means [DefaultTimeout].
	Timeout time.Duration
	// WrapTransport, if set, wraps the HTTP transport, say to trace requests.
	WrapTransport func(http.RoundTripper) http.RoundTripper
}

// FromEnv reads the OS_* variables through getenv, which is [os.Getenv] outside
// tests. If OS_CLOUD is set, the settings are that entry's in clouds.yaml.
func FromEnv(getenv func(string) string) (Options, error) {
	env := environment(getenv)
	var (
		config Options
		err    error
	)
	switch {
	case env.get("CLOUD") != "":
		config, err = env.cloud()
	case env.get("AUTH_URL") != "":
		config, err = env.variables()
	default:
		err = errors.New("set OS_CLOUD to an entry in clouds.yaml, or OS_AUTH_URL and the credentials")
	}
	// The value stays out of the message, in case it is the key itself.
	if file, ok := errors.AsType[*fs.PathError](err); ok && file.Path == env.get("KEY") {
		return Options{}, fmt.Errorf("OS_KEY must be the path of a PEM file: %w", file.Err)
	}
	if err != nil {
		return Options{}, err
	}
	config.Auth.Password = cmp.Or(config.Auth.Password, env.secret("PASSWORD"))
	config.Auth.ApplicationCredentialSecret = cmp.Or(config.Auth.ApplicationCredentialSecret, env.secret("APPLICATION_CREDENTIAL_SECRET"))
	return config, nil
}

type environment func(string) string

// get returns the first of the variables that is set.
func (e environment) get(names ...string) string {
	for _, name := range names {
		if value := strings.TrimSpace(e("OS_" + name)); value != "" {
			return value
		}
	}
	return ""
}

// secret drops only a line ending, since a password may have blanks.
func (e environment) secret(name string) string { return strings.TrimRight(e("OS_"+name), "\r\n") }

func (e environment) cloud() (c Options, err error) {
	availability, err := e.cloudAvailability()
	if err != nil {
		return Options{}, err
	}
	opts := []clouds.ParseOption{
		clouds.WithCloudName(e.get("CLOUD")), clouds.WithRegion(e.get("REGION_NAME")), clouds.WithEndpointType(string(availability)),
		clouds.WithCACertPath(e.get("CACERT")), clouds.WithClientCertPath(e.get("CERT")), clouds.WithClientKeyPath(e.get("KEY")),
	}
	if path := e.get("CLIENT_CONFIG_FILE"); path != "" {
		opts = append(opts, clouds.WithLocations(path))
	}
	defer func() {
		if recover() != nil { // which is how gophercloud reports this
			c, err = Options{}, fmt.Errorf("OS_CLOUD: %q in clouds.yaml has no auth section", e.get("CLOUD"))
		}
	}()
	switch c.Auth, c.Endpoint, c.TLS, err = clouds.Parse(opts...); {
	case err == nil:
		return c, nil
	case errors.Is(err, io.EOF):
		return Options{}, errors.New("OS_CLOUD: clouds.yaml or secure.yaml is empty")
	case strings.HasPrefix(err.Error(), "yaml: "):
		// The parser quotes what it stumbles on, which may be a password.
		return Options{}, fmt.Errorf("OS_CLOUD: clouds.yaml or secure.yaml is malformed at %s; indent with spaces, and quote values that have symbols",
			cmp.Or(lineNumber.FindString(err.Error()), "an anchor or a tag"))
	}
	return Options{}, fmt.Errorf("OS_CLOUD: clouds.yaml: %w", err)
}

var lineNumber = regexp.MustCompile(`line \d+`)

// variables reads what openrc files set. gophercloud's own reader knows neither
// OS_USER_DOMAIN_NAME nor OS_PROJECT_DOMAIN_NAME, which nearly all of them use.
func (e environment) variables() (c Options, err error) {
	c.Auth = gophercloud.AuthOptions{
		IdentityEndpoint: e.get("AUTH_URL"), UserID: e.get("USERID", "USER_ID"), Username: e.get("USERNAME"),
		ApplicationCredentialID: e.get("APPLICATION_CREDENTIAL_ID"), ApplicationCredentialName: e.get("APPLICATION_CREDENTIAL_NAME"),
		Scope: &gophercloud.AuthScope{ProjectID: e.get("PROJECT_ID", "TENANT_ID"), ProjectName: e.get("PROJECT_NAME", "TENANT_NAME")},
	}
	c.Auth.DomainID, c.Auth.DomainName = e.domain("USER_")
	c.Auth.Scope.DomainID, c.Auth.Scope.DomainName = e.domain("PROJECT_")
	c.Endpoint.Region = e.get("REGION_NAME")
	if c.Endpoint.Availability, err = e.availability(); err != nil {
		return Options{}, err
	}
	c.TLS, err = e.tls()
	return c, err
}

func (e environment) domain(prefix string) (id, name string) {
	if id, name = e.get(prefix+"DOMAIN_ID"), e.get(prefix+"DOMAIN_NAME"); id != "" || name != "" {
		return id, name
	}
	return e.get("DOMAIN_ID"), e.get("DOMAIN_NAME")
}

func (e environment) tls() (*tls.Config, error) {
	config, err := transport.TrustFile("OS_CACERT", e.get("CACERT"))
	if err != nil {
		return nil, err
	}
	if cert, key := e.get("CERT"), e.get("KEY"); cert != "" || key != "" {
		// The value stays out of the message, in case it is the key itself.
		if cert == "" || key == "" || strings.Contains(cert+key, "\n") {
			return nil, errors.New("OS_CERT and OS_KEY must both be paths of PEM files")
		}
		pair, err := tls.LoadX509KeyPair(cert, key)
		if err != nil {
			return nil, fmt.Errorf("OS_CERT and OS_KEY: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
