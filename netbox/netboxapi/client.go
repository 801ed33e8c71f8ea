// Package netboxapi is the [netbox.Backend] for the REST API of NetBox 4.2 and
// later.
//
// It sends its token to the configured host and nowhere else: it follows
// neither redirects nor the links in replies.
package netboxapi

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/netclaim/netclaim/netbox"
)

// DefaultTimeout is the default of [Options.Timeout].
const DefaultTimeout = 30 * time.Second

// maxReply is far above a page of 1,000 objects.
const maxReply = 64 << 20

// Options configure a [Client]. The zero value verifies TLS against the
// system's roots.
type Options struct {
	// TLS is nil for the system's roots and no client certificate.
	TLS *tls.Config
	// Timeout is the deadline of each request. Zero means [DefaultTimeout].
	Timeout time.Duration
	// WrapTransport, if set, wraps the HTTP transport, say to trace requests.
	WrapTransport func(http.RoundTripper) http.RoundTripper
}

// A Client talks to one NetBox. It is safe for concurrent use. A failed
// request gives a [*netbox.Error].
type Client struct {
	base, token string
	http        *http.Client
}

var _ netbox.Backend = (*Client)(nil)

// New returns a client for the NetBox at address, which is a URL or, for
// HTTPS, just a host. The token may be of either format, v1 or v2. New makes
// no request.
func New(address, token string, opts Options) (*Client, error) {
	base, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	if token, err = parseToken(token); err != nil {
		return nil, err
	}
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     opts.TLS.Clone(),
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 16,
		// NetBox's web server closes idle connections after two seconds, and
		// a write on a closing connection has an unknown outcome.
		IdleConnTimeout: time.Second,
	}
	c := &Client{base: base, token: token, http: &http.Client{
		Transport:     transport,
		Timeout:       cmp.Or(opts.Timeout, DefaultTimeout),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if opts.WrapTransport != nil {
		c.http.Transport = opts.WrapTransport(transport)
	}
	return c, nil
}

func parseAddress(address string) (string, error) {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "https://" + address
	}
	// The errors do not quote the address, which could hold a password.
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return "", errors.New("the NetBox address must look like netbox.example.com or https://netbox.example.com")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return "", errors.New("the NetBox address must have no user, query or fragment")
	}
	return u.Scheme + "://" + u.Host + strings.TrimSuffix(strings.TrimRight(u.EscapedPath(), "/"), "/api"), nil
}

// parseToken also takes a token with its header keyword, as NetBox shows it.
func parseToken(token string) (string, error) {
	words := strings.Fields(token)
	if len(words) == 2 && (strings.EqualFold(words[0], "Token") || strings.EqualFold(words[0], "Bearer")) {
		words = words[1:]
	}
	if len(words) != 1 || strings.ContainsFunc(words[0], func(r rune) bool { return r < '!' || r > '~' }) {
		return "", errors.New("the NetBox token must be one word of ASCII characters")
	}
	return words[0], nil
}

// call makes one request below /api/ and decodes the reply. A nil body sends none.
func call[Reply any](ctx context.Context, c *Client, method, path string, body []byte) (reply Reply, err error) {
	req, err := http.NewRequestWithContext(ctx, method, c.base+"/api/"+path, bytes.NewReader(body))
	if err != nil {
		return reply, c.unreachable(err)
	}
	req.Header.Set("Authorization", "Token "+c.token)
	req.Header.Set("Accept", "application/json")
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "netclaim")
	resp, err := c.http.Do(req)
	if err != nil {
		return reply, c.unreachable(err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	switch {
	case err != nil:
		return reply, c.unreachable(err)
	case resp.StatusCode >= http.StatusMultipleChoices:
		return reply, c.refusal(req, resp, data)
	case resp.StatusCode != http.StatusNoContent && json.Unmarshal(data, &reply) != nil:
		return reply, c.garbled()
	}
	return reply, nil
}

func errorf(cause error, format string, args ...any) *netbox.Error {
	return &netbox.Error{Cause: cause, Message: fmt.Sprintf(format, args...)}
}
