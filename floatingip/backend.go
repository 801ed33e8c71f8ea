package floatingip

import (
	"context"
	"net/netip"
	"time"
)

// A Backend is one project's view of Neutron. It must be safe for concurrent
// use, and its errors must wrap this package's. Any write that fails with
// [ErrUnavailable] may have been applied, or may be later.
type Backend interface {
	// Networks returns the external networks, or else the other ones.
	Networks(ctx context.Context, external bool) ([]Network, error)
	// Subnets returns those of a network's subnets that the project may see.
	Subnets(ctx context.Context, networkID string) ([]Subnet, error)
	// Ports returns the ports of the servers, and none for no servers.
	Ports(ctx context.Context, servers []string) ([]Port, error)
	// Addresses returns all the project's floating IPs.
	Addresses(ctx context.Context) ([]Address, error)

	// Create allocates an address with want's network, endpoint and
	// description, from any subnet if subnetID is empty.
	Create(ctx context.Context, want Address, subnetID string) (Address, error)
	// Update gives an address want's description and, with move, its endpoint.
	// Update and Delete fail with [ErrStale] unless it still has the Revision.
	Update(ctx context.Context, want Address, move bool) (Address, error)
	// Delete releases an address, attached or not.
	Delete(ctx context.Context, a Address) error
}

// An Address is a floating IP.
type Address struct {
	ID        string
	IP        netip.Addr
	NetworkID string
	// At is where it is attached, and zero if nowhere.
	At          Endpoint
	Description string
	Revision    int
	Created     time.Time
}

// An Endpoint is what an address attaches to: one fixed IP of a port.
type Endpoint struct {
	PortID  string
	FixedIP netip.Addr
	// Server and NetworkID are the port's, if they are known.
	Server, NetworkID string
}

func (e Endpoint) is(other Endpoint) bool {
	return e.PortID == other.PortID && e.FixedIP == other.FixedIP
}

// A Network is a Neutron network.
type Network struct {
	ID, Name  string
	SubnetIDs []string
}

// A Subnet is a Neutron subnet.
type Subnet struct {
	ID, Name string
	CIDR     netip.Prefix
}

// A Port is a server's network interface.
type Port struct {
	ID, NetworkID, Server string
	FixedIPs              []netip.Addr
	// SubnetIDs has the subnet of each fixed IP.
	SubnetIDs []string
}
