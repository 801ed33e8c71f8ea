package redfish

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stmcginnis/gofish"
	"golang.org/x/sync/singleflight"

	"github.com/netclaim/netclaim/baremetal"
)

const (
	// maxConnections is as many as small BMCs bear.
	maxConnections = 4
	dialTimeout    = 10 * time.Second
)

// An upstream is our connections and session to one BMC.
type upstream struct {
	bmc       baremetal.BMC
	origin    *url.URL
	pool      *http.Transport
	transport http.RoundTripper
	// passwords are the spellings of the password that a reply could have.
	passwords [][]byte
	// names are the BMC's host, and the addresses that it has resolved to.
	names   atomic.Pointer[[]string]
	namesMu sync.Mutex

	login  atomic.Pointer[login]
	logins singleflight.Group

	// users and idle are under the lock of [upstreams].
	users int
	idle  *time.Timer
}

type request struct {
	method, path, query string
	header              http.Header
	body                []byte
	// into, if set, holds the reply's body.
	into *bytes.Buffer
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

func newUpstream(bmc baremetal.BMC, wrap func(http.RoundTripper) http.RoundTripper) *upstream {
	u := &upstream{bmc: bmc, origin: &url.URL{Scheme: bmc.Address.Scheme, Host: bmc.Address.Host}, passwords: spellings(bmc.Password)}
	u.names.Store(&[]string{strings.ToLower(u.origin.Hostname())})
	config := &tls.Config{InsecureSkipVerify: bmc.DisableCertificateVerification}
	if bmc.CABundle != "" {
		config.RootCAs = x509.NewCertPool()
		config.RootCAs.AppendCertsFromPEM([]byte(bmc.CABundle)) // if none is valid, none is trusted
	}
	u.pool = &http.Transport{
		DialContext: u.dial, TLSClientConfig: config, TLSHandshakeTimeout: 2 * dialTimeout,
		MaxConnsPerHost: maxConnections, MaxIdleConnsPerHost: maxConnections, IdleConnTimeout: 5 * time.Minute,
	}
	if u.transport = u.pool; wrap != nil {
		u.transport = wrap(u.pool)
	}
	return u
}

func (u *upstream) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
	if err == nil {
		peer, _, _ := net.SplitHostPort(conn.RemoteAddr().String())
		u.learnName(peer)
	}
	return conn, err
}

// serves reports whether an absolute URL is on this BMC.
func (u *upstream) serves(target *url.URL) bool {
	standard := map[string]string{"http": "80", "https": "443"}[u.origin.Scheme]
	return target.Scheme == u.origin.Scheme && strings.EqualFold(target.Hostname(), u.origin.Hostname()) &&
		cmp.Or(target.Port(), standard) == cmp.Or(u.origin.Port(), standard)
}

// exchange makes one request as it is, and reads the whole reply.
func (u *upstream) exchange(ctx context.Context, r request) (reply, error) {
	out := &http.Request{Method: r.method, Header: r.header, URL: &url.URL{Scheme: u.origin.Scheme, Host: u.origin.Host, Path: r.path, RawQuery: r.query}}
	r.header["Accept"], r.header["Odata-Version"] = []string{"application/json"}, []string{"4.0"}
	if len(r.body) > 0 {
		r.header["Content-Type"] = []string{"application/json"}
		out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(r.body)), nil }
		out.Body, _ = out.GetBody()
		out.ContentLength = int64(len(r.body))
	}
	resp, err := u.transport.RoundTrip(out.WithContext(ctx))
	if err != nil {
		return reply{}, err
	}
	defer resp.Body.Close()
	body := cmp.Or(r.into, new(bytes.Buffer))
	body.Reset()
	if _, err = body.ReadFrom(io.LimitReader(resp.Body, maxReply+1)); body.Len() > maxReply {
		err = errTooLarge
	}
	return reply{resp.StatusCode, resp.Header, body.Bytes()}, err
}

// connect returns a gofish client whose requests go to send.
func (u *upstream) connect(ctx context.Context, send func(context.Context, request) (reply, error)) (*gofish.APIClient, error) {
	return gofish.ConnectContext(ctx, gofish.ClientConfig{
		Endpoint: u.origin.String(), HTTPClient: &http.Client{Transport: gofishTransport{u, send}},
	})
}

// gofishTransport keeps gofish, and the redirects that it follows, on one BMC
// and on our connections.
type gofishTransport struct {
	upstream *upstream
	send     func(context.Context, request) (reply, error)
}

func (t gofishTransport) RoundTrip(r *http.Request) (_ *http.Response, err error) {
	out := request{method: r.Method, path: r.URL.Path, query: r.URL.RawQuery, header: r.Header.Clone()}
	if r.Body != nil {
		defer r.Body.Close()
		if out.body, err = io.ReadAll(r.Body); err != nil {
			return nil, err
		}
	}
	if !t.upstream.serves(r.URL) {
		return nil, errElsewhere
	}
	reply, err := t.send(r.Context(), out)
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: reply.status, Header: reply.header, Body: io.NopCloser(bytes.NewReader(relative(reply.body))), Request: r}, nil
}
