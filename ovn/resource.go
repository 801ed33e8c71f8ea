package ovn

import (
	"cmp"
	"net/netip"
	"strings"

	"go4.org/netipx"
)

// A Kind is a type of [Resource].
type Kind string

// The kinds.
const (
	KindUnderlayNetwork Kind = "UnderlayNetwork"
	KindVPC             Kind = "VPC"
	KindSubnet          Kind = "Subnet"
	KindRouteTable      Kind = "RouteTable"
)

var (
	buildOrder    = []Kind{KindUnderlayNetwork, KindVPC, KindSubnet, KindRouteTable}
	deletionOrder = []Kind{KindSubnet, KindRouteTable, KindVPC, KindUnderlayNetwork}
)

// An ID names a resource. Only Subnets and RouteTables may have a namespace.
type ID struct {
	Kind            Kind
	Namespace, Name string
}

// String returns, for example, "Subnet shop/web".
func (id ID) String() string { return string(id.Kind) + " " + id.path() }

func (id ID) path() string { return id.join("/") }

// key goes into the names of rows. Neither of its parts has an underscore, so
// no two resources of a kind share one.
func (id ID) key() string { return id.join("_") }

func (id ID) join(separator string) string {
	if id.Namespace == "" {
		return id.Name
	}
	return id.Namespace + separator + id.Name
}

func splitID(kind Kind, joined, separator string) ID {
	if namespace, name, ok := strings.Cut(joined, separator); ok {
		return ID{kind, namespace, name}
	}
	return ID{Kind: kind, Name: joined}
}

func compareIDs(a, b ID) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

func vpcID(name string) ID      { return ID{Kind: KindVPC, Name: name} }
func underlayID(name string) ID { return ID{Kind: KindUnderlayNetwork, Name: name} }

// A Resource is a [VPC], [Subnet], [RouteTable] or [UnderlayNetwork].
//
// Where a field is "per family", it has at most one IPv4 and one IPv6 entry.
type Resource interface {
	// ID names the resource.
	ID() ID
	// Validate checks all that needs no other resource. Its error wraps
	// [ErrInvalid].
	Validate() error
	// Claim returns the prefixes that the resource asks for or holds in its
	// VPC or underlay network.
	Claim() Claim

	plan(*planner, *Result) error
}

// A VPC is a router of its own. Nothing connects it to other VPCs, so their
// addresses may overlap.
type VPC struct {
	// Name is also the router's: a DNS label that starts with a letter.
	Name string
	// CIDRs are the disjoint blocks, of either family, that subnets lie in.
	CIDRs []netip.Prefix
	// Routes are the main table, for subnets that name no other.
	Routes []Route
	// Uplink, if set, connects the VPC to a physical network.
	Uplink *Uplink
}

// An Uplink is a VPC's port on an [UnderlayNetwork]. The main table gets a
// default route to that network's gateway.
type Uplink struct {
	UnderlayNetwork string
	// Addresses are per family. Any other family that the VPC and the underlay
	// network share gets the lowest free address.
	Addresses []netip.Addr
	// NoSNAT lets packets leave with their private source address, and lets
	// the underlay network reach private addresses.
	NoSNAT bool
	// Held is an earlier [Result]'s UplinkAddresses; see [Subnet.Held].
	Held []netip.Addr
}

// A Subnet is a switch on a VPC's router. It needs a CIDR or a prefix length.
type Subnet struct {
	// Namespace may be empty.
	Namespace, Name string
	VPC             string
	// CIDRs are per family, each within a block of the VPC.
	CIDRs []netip.Prefix
	// A family that is not in CIDRs gets the lowest free prefix of this length.
	IPv4PrefixLength, IPv6PrefixLength int
	// Gateways are per family. The default is the network address plus one.
	Gateways []netip.Addr
	// RouteTable names a table of the same namespace and VPC, which the subnet
	// uses in place of the main table.
	RouteTable string
	// MTU is announced by DHCP and router advertisements. Zero means [DefaultMTU].
	MTU int
	// DHCP, if set, turns it on.
	DHCP *DHCP
	// Held is an earlier [Result]'s CIDRs. The rows remember them too, so it
	// is needed only to get the same prefixes after the database was lost.
	Held []netip.Prefix
}

// DHCP configures a subnet's DHCPv4 and DHCPv6.
type DHCP struct {
	// LeaseSeconds is for IPv4. Zero means [DefaultLeaseSeconds].
	LeaseSeconds int
	DNSServers   []netip.Addr
}

// The defaults of a [Subnet].
const (
	DefaultMTU          = 1400
	DefaultLeaseSeconds = 3600
)

// A RouteTable holds routes for the subnets that name it. Those subnets do not
// fall back on the main table.
type RouteTable struct {
	// Namespace may be empty.
	Namespace, Name string
	VPC             string
	Routes          []Route
}

// A Route has a destination, unique in its table, and exactly one of NextHops,
// Uplink and Blackhole. While it has no hop that the router can reach, its
// packets are dropped.
type Route struct {
	Destination netip.Prefix
	// NextHops lie in the VPC's subnets or underlay network. Two or more share
	// the traffic (ECMP).
	NextHops []netip.Addr
	// Uplink sends packets to the underlay network's gateway.
	Uplink    bool
	Blackhole bool
}

// An UnderlayNetwork is a physical network, or a VLAN on one.
type UnderlayNetwork struct {
	Name string
	// DefaultInterface is the hosts' NIC. It is only recorded.
	DefaultInterface string
	// PhysicalNetwork is the key in the hosts' ovn-bridge-mappings. The default
	// is Name.
	PhysicalNetwork string
	// VLAN is 1 to 4094, or zero for untagged.
	VLAN int
	// CIDRs and Gateways are per family. The default gateway is the network
	// address plus one.
	CIDRs    []netip.Prefix
	Gateways []netip.Addr
	// AddressRanges are what uplinks may be given. In a family that has none,
	// each uplink must name its address.
	AddressRanges []netipx.IPRange
	// GatewayChassis are the hosts that carry uplinks, best first. An uplink
	// needs at least one.
	GatewayChassis []string
}

// ID implements [Resource].
func (v VPC) ID() ID { return vpcID(v.Name) }

// ID implements [Resource].
func (s Subnet) ID() ID { return ID{KindSubnet, s.Namespace, s.Name} }

// ID implements [Resource].
func (t RouteTable) ID() ID { return ID{KindRouteTable, t.Namespace, t.Name} }

// ID implements [Resource].
func (u UnderlayNetwork) ID() ID { return underlayID(u.Name) }
