// Package ovn builds isolated, routed networks in OVN's northbound database.
// It needs no Kubernetes.
//
// A [VPC] is a router, a [Subnet] a switch on it, a [RouteTable] a set of its
// routes, and an [UnderlayNetwork] a physical network that VPCs reach through
// an [Uplink].
//
//   - [Build] turns resources into rows.
//   - [Plan] compares them with the rows that exist, and returns one guarded
//     [Transaction].
//   - A [Client] does that against a database, such as package northbound's.
//     Package ovntest starts a real one for tests.
//
// The rows are the only state. Each names its instance and its resource in
// external_ids, and a row without the instance is never changed or deleted.
package ovn

// The finalizers of the Kubernetes kinds.
const (
	VPCFinalizer             = "cloudovn.io/vpc"
	SubnetFinalizer          = "cloudovn.io/subnet"
	RouteTableFinalizer      = "cloudovn.io/routetable"
	UnderlayNetworkFinalizer = "cloudovn.io/underlaynetwork"
)
