// Package neutron is the [floatingip.Backend] for OpenStack, on gophercloud. It
// talks to Keystone v3 and Neutron, and to no other service.
package neutron

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"
	"golang.org/x/sync/singleflight"

	"github.com/netclaim/netclaim/floatingip"
)

// A Client is one project's connection to Neutron. It logs in at its first
// call, and again when its token has expired. It is safe for concurrent use.
type Client struct {
	opts    Options
	http    http.Client
	logins  singleflight.Group
	session atomic.Pointer[session]
}

var _ floatingip.Backend = (*Client)(nil)

type session struct {
	*gophercloud.ServiceClient
	project string
}

// New returns a client, or says what the credentials lack. It makes no call.
func New(opts Options) (_ *Client, err error) {
	if opts.Auth, err = tidy(opts.Auth); err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig, transport.MaxIdleConnsPerHost = opts.TLS.Clone(), 2*floatingip.DefaultWrites
	c := &Client{opts: opts, http: http.Client{Transport: transport, Timeout: cmp.Or(opts.Timeout, DefaultTimeout)}}
	if opts.WrapTransport != nil {
		c.http.Transport = opts.WrapTransport(transport)
	}
	return c, nil
}

// Login logs in and finds Neutron, unless that has been done. Call it to learn
// of wrong settings early.
func (c *Client) Login(ctx context.Context) error {
	_, err := c.connect(ctx)
	return err
}

func (c *Client) connect(ctx context.Context) (*session, error) {
	if s := c.session.Load(); s != nil {
		return s, nil
	}
	select {
	case result := <-c.logins.DoChan("", func() (any, error) { return nil, c.login(context.WithoutCancel(ctx)) }):
		return c.session.Load(), result.Err
	case <-ctx.Done():
		return nil, fmt.Errorf("%w: Keystone has not answered: %w", floatingip.ErrUnavailable, ctx.Err())
	}
}

func (c *Client) login(ctx context.Context) error {
	if c.session.Load() != nil {
		return nil
	}
	auth := c.opts.Auth
	provider, err := openstack.NewClient(auth.IdentityEndpoint)
	if err != nil {
		return err
	}
	provider.HTTPClient = c.http
	provider.UserAgent.Prepend("netclaim")
	if err := openstack.AuthenticateV3(ctx, provider, &auth, gophercloud.EndpointOpts{}); err != nil {
		return translate(err)
	}
	var project *tokens.Project
	if token, ok := provider.GetAuthResult().(tokens.CreateResult); ok {
		project, _ = token.ExtractProject() // nil says it all
	}
	if project == nil {
		return fmt.Errorf("%w: Keystone's token is for no project", floatingip.ErrUnauthorized)
	}
	service, err := openstack.NewNetworkV2(provider, c.opts.Endpoint)
	if err != nil {
		return translate(err)
	}
	c.session.Store(&session{service, project.ID})
	return nil
}
