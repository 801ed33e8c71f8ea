// Package azure reads from Azure which addresses of a cluster's virtual network
// are taken. It changes nothing, and needs to read network interfaces and
// virtual networks.
//
// It is tested against a simulator only.
package azure

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"
	ocpconfigv1 "github.com/openshift/api/config/v1"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/internal/cloudapi"
	"github.com/netclaim/netclaim/internal/errs"
	"github.com/netclaim/netclaim/internal/transport"
)

// Options say where the cluster is.
type Options struct {
	// ResourceGroup has the nodes' network interfaces. It is required.
	ResourceGroup string
	// Endpoint is one URL for both logging in and Resource Manager, such as a
	// simulator's. Without it they are those of Cloud.
	Endpoint string
	// Cloud is the public one if empty.
	Cloud ocpconfigv1.AzureCloudEnvironment
	// TLS is nil for the system's roots and no client certificate.
	TLS *tls.Config
	// WrapTransport, if set, wraps the HTTP transport, say to trace requests.
	WrapTransport func(http.RoundTripper) http.RoundTripper
}

// A Client is an [egress.Cloud]. It is safe for concurrent use.
type Client struct {
	group      string
	interfaces *armnetwork.InterfacesClient
	networks   *armnetwork.VirtualNetworksClient
}

var clouds = map[ocpconfigv1.AzureCloudEnvironment]cloud.Configuration{
	"":                                 cloud.AzurePublic,
	ocpconfigv1.AzurePublicCloud:       cloud.AzurePublic,
	ocpconfigv1.AzureUSGovernmentCloud: cloud.AzureGovernment,
	ocpconfigv1.AzureChinaCloud:        cloud.AzureChina,
}

// Connect is [New] with the resource group and cloud of OpenShift's Infrastructure.
func Connect(platform *ocpconfigv1.PlatformStatus, secret map[string][]byte) (egress.Cloud, error) {
	var opts Options
	if platform.Azure != nil {
		opts.ResourceGroup, opts.Cloud = platform.Azure.ResourceGroupName, platform.Azure.CloudName
	}
	return New(secret, opts)
}

// New takes a Secret's data with azure_tenant_id, azure_client_id,
// azure_client_secret and azure_subscription_id. It looks for credentials
// nowhere else.
func New(secret map[string][]byte, opts Options) (*Client, error) {
	keys, err := cloudapi.Credentials(secret, "azure_tenant_id", "azure_client_id", "azure_client_secret", "azure_subscription_id")
	if err != nil {
		return nil, err
	}
	config, known := clouds[opts.Cloud]
	switch {
	case opts.ResourceGroup == "":
		return nil, errors.New("the Azure resource group is not known")
	case opts.Endpoint != "":
		config = cloud.Configuration{
			ActiveDirectoryAuthorityHost: opts.Endpoint,
			Services:                     map[cloud.ServiceName]cloud.ServiceConfiguration{cloud.ResourceManager: {Endpoint: opts.Endpoint, Audience: opts.Endpoint}},
		}
	case !known:
		return nil, fmt.Errorf("%s is not supported", opts.Cloud)
	}
	sdk := azcore.ClientOptions{Cloud: config}
	if client := transport.Client(opts.TLS, opts.WrapTransport); client != nil {
		sdk.Transport = client
	}
	// Discovery would ask the public cloud about the authority that we name.
	credential, err := azidentity.NewClientSecretCredential(keys[0], keys[1], keys[2],
		&azidentity.ClientSecretCredentialOptions{ClientOptions: sdk, DisableInstanceDiscovery: true})
	if err != nil {
		return nil, err
	}
	c, options := &Client{group: opts.ResourceGroup}, &arm.ClientOptions{ClientOptions: sdk, DisableRPRegistration: true}
	if c.interfaces, err = armnetwork.NewInterfacesClient(keys[3], credential, options); err != nil {
		return nil, err
	}
	c.networks, err = armnetwork.NewVirtualNetworksClient(keys[3], credential, options)
	return c, err
}

// InUse returns the reserved and the configured addresses of the subnets that
// overlap the survey's CIDRs, within the nodes' virtual network.
func (c *Client) InUse(ctx context.Context, survey egress.Survey) ([]netip.Addr, error) {
	id, err := c.network(ctx, survey.ProviderIDs)
	if err != nil {
		return nil, err
	}
	network, err := c.networks.Get(ctx, id.ResourceGroupName, id.Name, &armnetwork.VirtualNetworksClientGetOptions{Expand: new("subnets/ipConfigurations")})
	if err != nil {
		return nil, steady("reading virtual network "+id.Name, err)
	}
	var addrs []netip.Addr
	for _, subnet := range value(network.Properties).Subnets {
		properties, overlaps := value(value(subnet).Properties), false
		for _, text := range append(properties.AddressPrefixes, properties.AddressPrefix) {
			if prefix, err := netip.ParsePrefix(value(text)); err == nil && slices.ContainsFunc(survey.CIDRs, prefix.Overlaps) {
				addrs, overlaps = append(addrs, egress.CloudReserved(prefix)...), true
			}
		}
		for _, config := range properties.IPConfigurations {
			if addr, err := netip.ParseAddr(value(value(value(config).Properties).PrivateIPAddress)); err == nil && overlaps {
				addrs = append(addrs, addr)
			}
		}
	}
	return addrs, nil
}

// network follows the first interface of any node to its virtual network.
func (c *Client) network(ctx context.Context, providerIDs []string) (*arm.ResourceID, error) {
	for pages := c.interfaces.NewListPager(c.group, nil); pages.More(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, steady("listing the interfaces of "+c.group, err)
		}
		for _, nic := range page.Value {
			properties := value(value(nic).Properties)
			providerID := "azure://" + value(value(properties.VirtualMachine).ID)
			if len(properties.IPConfigurations) == 0 || !slices.ContainsFunc(providerIDs, func(id string) bool { return strings.EqualFold(id, providerID) }) {
				continue
			}
			subnet, err := arm.ParseResourceID(value(value(value(value(properties.IPConfigurations[0]).Properties).Subnet).ID))
			if err != nil {
				return nil, fmt.Errorf("the subnet of interface %s: %w", value(nic.Name), err)
			}
			return subnet.Parent, nil
		}
	}
	return nil, fmt.Errorf("resource group %s has no interface of a node's machine; check the subscription and the nodes' spec.providerID", c.group)
}

// value reads a field that Azure may leave out.
func value[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

// steady leaves out the reply, which has many lines and differs each time.
func steady(doing string, err error) error {
	if refusal, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return errs.New(cloudapi.Cause(refusal.StatusCode), "%s: Azure answers %d %s", doing, refusal.StatusCode, refusal.ErrorCode)
	}
	if login, ok := errors.AsType[*azidentity.AuthenticationFailedError](err); ok && login.RawResponse != nil {
		cause := cloudapi.Cause(login.RawResponse.StatusCode)
		if login.RawResponse.StatusCode == http.StatusBadRequest { // OAuth's answer to an unknown tenant or client
			cause = egress.ErrUnauthorized
		}
		return errs.New(cause, "logging in: Azure answers %d; check azure_tenant_id, azure_client_id and azure_client_secret", login.RawResponse.StatusCode)
	}
	return fmt.Errorf("%s: %w: %w", doing, egress.ErrUnavailable, err)
}
