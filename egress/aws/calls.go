package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
)

type call[In, Out any] func(context.Context, *In, ...func(*ec2.Options)) (*Out, error)

// calls stands in for the SDK's client. Paginators put that into an interface,
// and a program that looks up methods by name then links all its operations: 38 MB.
type calls struct {
	instances  call[ec2.DescribeInstancesInput, ec2.DescribeInstancesOutput]
	subnets    call[ec2.DescribeSubnetsInput, ec2.DescribeSubnetsOutput]
	interfaces call[ec2.DescribeNetworkInterfacesInput, ec2.DescribeNetworkInterfacesOutput]
}

func callsOf(c *ec2.Client) calls {
	return calls{c.DescribeInstances, c.DescribeSubnets, c.DescribeNetworkInterfaces}
}

func (c calls) DescribeInstances(ctx context.Context, in *ec2.DescribeInstancesInput, opts ...func(*ec2.Options)) (*ec2.DescribeInstancesOutput, error) {
	return c.instances(ctx, in, opts...)
}

func (c calls) DescribeSubnets(ctx context.Context, in *ec2.DescribeSubnetsInput, opts ...func(*ec2.Options)) (*ec2.DescribeSubnetsOutput, error) {
	return c.subnets(ctx, in, opts...)
}

func (c calls) DescribeNetworkInterfaces(ctx context.Context, in *ec2.DescribeNetworkInterfacesInput, opts ...func(*ec2.Options)) (*ec2.DescribeNetworkInterfacesOutput, error) {
	return c.interfaces(ctx, in, opts...)
}
