// Package aws reads from EC2 which addresses of a cluster's VPC are taken. It
// changes nothing, and needs the actions DescribeInstances, DescribeSubnets and
// DescribeNetworkInterfaces.
//
// It is tested against a simulator only.
package aws

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	ocpconfigv1 "github.com/openshift/api/config/v1"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/internal/cloudapi"
	"github.com/netclaim/netclaim/internal/errs"
	"github.com/netclaim/netclaim/internal/transport"
)

// EC2's limits on the results of a page, and the values of a filter.
const (
	pageSize  = 1000
	maxValues = 200
)

// Options say where EC2 is.
type Options struct {
	// Region is required.
	Region string
	// Endpoint is the URL of EC2, if not the region's own.
	Endpoint string
	// TLS is nil for the system's roots and no client certificate.
	TLS *tls.Config
	// WrapTransport, if set, wraps the HTTP transport, say to trace requests.
	WrapTransport func(http.RoundTripper) http.RoundTripper
}

// A Client is an [egress.Cloud]. It is safe for concurrent use.
type Client struct{ ec2 calls }

// Connect is [New] with the region and endpoint of OpenShift's Infrastructure.
func Connect(platform *ocpconfigv1.PlatformStatus, secret map[string][]byte) (egress.Cloud, error) {
	var opts Options
	if platform.AWS != nil {
		opts.Region = platform.AWS.Region
		for _, endpoint := range platform.AWS.ServiceEndpoints {
			if endpoint.Name == "ec2" {
				opts.Endpoint = endpoint.URL
			}
		}
	}
	return New(secret, opts)
}

// New takes a Secret's data with aws_access_key_id and aws_secret_access_key.
// It looks for credentials nowhere else.
func New(secret map[string][]byte, opts Options) (*Client, error) {
	keys, err := cloudapi.Credentials(secret, "aws_access_key_id", "aws_secret_access_key")
	if err != nil {
		return nil, err
	}
	if opts.Region == "" {
		return nil, errors.New("the AWS region is not known")
	}
	sdk := ec2.Options{Region: opts.Region, Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{AccessKeyID: keys[0], SecretAccessKey: keys[1]}, nil
	})}
	if opts.Endpoint != "" {
		sdk.BaseEndpoint = &opts.Endpoint
	}
	if client := transport.Client(opts.TLS, opts.WrapTransport); client != nil {
		sdk.HTTPClient = client
	}
	return &Client{callsOf(ec2.New(sdk))}, nil
}

// InUse returns the reserved addresses, and those of every interface, in the
// subnets that overlap the survey's CIDRs within the nodes' VPCs.
func (c *Client) InUse(ctx context.Context, survey egress.Survey) ([]netip.Addr, error) {
	vpcs, err := c.vpcs(ctx, survey.ProviderIDs)
	if err != nil {
		return nil, err
	}
	subnets, addrs, err := c.subnets(ctx, vpcs, survey.CIDRs)
	if err != nil {
		return nil, err
	}
	for ids := range slices.Chunk(subnets, maxValues) {
		input := &ec2.DescribeNetworkInterfacesInput{Filters: filter("subnet-id", ids), MaxResults: aws.Int32(pageSize)}
		if err := eachPage(ctx, ec2.NewDescribeNetworkInterfacesPaginator(c.ec2, input), func(page *ec2.DescribeNetworkInterfacesOutput) {
			for _, nic := range page.NetworkInterfaces {
				addrs = appendAddrs(addrs, nic)
			}
		}); err != nil {
			return nil, err
		}
	}
	return addrs, nil
}

// vpcs filters, since asking by ID fails if one instance is gone.
func (c *Client) vpcs(ctx context.Context, providerIDs []string) (vpcs []string, err error) {
	var ids []string
	for _, providerID := range providerIDs {
		if id := path.Base(providerID); strings.HasPrefix(id, "i-") && !strings.ContainsAny(id, `*?\`) && len(ids) < maxValues {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil, errors.New("no node has an EC2 instance in spec.providerID")
	}
	input := &ec2.DescribeInstancesInput{Filters: filter("instance-id", ids), MaxResults: aws.Int32(pageSize)}
	err = eachPage(ctx, ec2.NewDescribeInstancesPaginator(c.ec2, input), func(page *ec2.DescribeInstancesOutput) {
		for _, reservation := range page.Reservations {
			for _, instance := range reservation.Instances {
				if instance.VpcId != nil && !slices.Contains(vpcs, *instance.VpcId) {
					vpcs = append(vpcs, *instance.VpcId)
				}
			}
		}
	})
	if err == nil && len(vpcs) == 0 {
		err = fmt.Errorf("EC2 knows none of the nodes, such as %s; check the account and the region", ids[0])
	}
	return vpcs, err
}

func (c *Client) subnets(ctx context.Context, vpcs []string, cidrs []netip.Prefix) (ids []string, reserved []netip.Addr, err error) {
	input := &ec2.DescribeSubnetsInput{Filters: filter("vpc-id", vpcs), MaxResults: aws.Int32(pageSize)}
	err = eachPage(ctx, ec2.NewDescribeSubnetsPaginator(c.ec2, input), func(page *ec2.DescribeSubnetsOutput) {
		for _, subnet := range page.Subnets {
			blocks := []*string{subnet.CidrBlock}
			for _, association := range subnet.Ipv6CidrBlockAssociationSet {
				blocks = append(blocks, association.Ipv6CidrBlock)
			}
			for _, block := range blocks {
				if prefix, err := netip.ParsePrefix(aws.ToString(block)); err == nil && slices.ContainsFunc(cidrs, prefix.Overlaps) {
					ids, reserved = append(ids, aws.ToString(subnet.SubnetId)), append(reserved, egress.CloudReserved(prefix)...)
				}
			}
		}
	})
	return slices.Compact(ids), reserved, err
}

func appendAddrs(addrs []netip.Addr, nic types.NetworkInterface) []netip.Addr {
	add := func(text *string) {
		if addr, err := netip.ParseAddr(aws.ToString(text)); err == nil {
			addrs = append(addrs, addr)
		}
	}
	for _, a := range nic.PrivateIpAddresses {
		add(a.PrivateIpAddress)
	}
	for _, a := range nic.Ipv6Addresses {
		add(a.Ipv6Address)
	}
	// A delegated IPv4 prefix is always a /28.
	for _, delegated := range nic.Ipv4Prefixes {
		if prefix, err := netip.ParsePrefix(aws.ToString(delegated.Ipv4Prefix)); err == nil && prefix.Bits() == 28 {
			for addr := prefix.Addr(); prefix.Contains(addr); addr = addr.Next() {
				addrs = append(addrs, addr)
			}
		}
	}
	return addrs
}

func filter(name string, values []string) []types.Filter {
	return []types.Filter{{Name: &name, Values: values}}
}

type paginator[Page any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*ec2.Options)) (*Page, error)
}

func eachPage[Page any](ctx context.Context, pages paginator[Page], use func(*Page)) error {
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return steady(err)
		}
		use(page)
	}
	return nil
}

// steady leaves out the request's ID and EC2's message, which differ each time
// and may quote the key.
func steady(err error) error {
	operation, _ := errors.AsType[*smithy.OperationError](err)
	reply, _ := errors.AsType[*smithyhttp.ResponseError](err)
	if refusal, ok := errors.AsType[smithy.APIError](err); ok && operation != nil && reply != nil {
		return errs.New(cloudapi.Cause(reply.HTTPStatusCode()), "EC2 answers %s with %s", operation.Operation(), refusal.ErrorCode())
	}
	return fmt.Errorf("%w: %w", egress.ErrUnavailable, err)
}
