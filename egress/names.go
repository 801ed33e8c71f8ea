package egress

// What users and egressip-ipam-operator store.
const (
	// NamespaceAnnotation opts a namespace in. Its value is a pool's name.
	NamespaceAnnotation = "egressip-ipam-operator.redhat-cop.io/egressipam"
	// NamespaceAssociationAnnotation has a namespace's addresses, joined by
	// commas. It is the record of an allocation, and pins addresses if a user
	// sets it.
	NamespaceAssociationAnnotation = "egressip-ipam-operator.redhat-cop.io/egressips"
	// Finalizer keeps a pool until its addresses are withdrawn.
	Finalizer = "EgressIPAM_controller"
)

// The marks that tell our entries from those set by hand.
const (
	// OwnerLabel is on a NetNamespace or EgressIP whose addresses we wrote. Its
	// value is the namespace's name.
	OwnerLabel = "netclaim.io/egress-namespace"
	// OwnedAnnotation lists our entries in a HostSubnet, joined by commas.
	OwnedAnnotation = "netclaim.io/egress-owned"
	// NativeAnnotation goes on a pool along with [Finalizer], unless it has been
	// served before. A pool that has the finalizer but neither this nor a status is
	// taken for egressip-ipam-operator's.
	NativeAnnotation = "netclaim.io/egress-native"
	// fenceAnnotation is changed to keep a write that got no answer from landing later.
	fenceAnnotation = "netclaim.io/egress-fence"
	// AssignableLabel lets OVN-Kubernetes place addresses on a node, whatever
	// its value. We remove it only if that is [AssignableValue].
	AssignableLabel = "k8s.ovn.org/egress-assignable"
	// AssignableValue is the value that we give [AssignableLabel].
	AssignableValue = "netclaim"
)

// Limits.
const (
	// MaxCIDRs is the most CIDRs in a pool, and addresses in an annotation.
	MaxCIDRs = 256
	// MaxPerNode is the most addresses that are put into one HostSubnet. More
	// would not fit into its annotations.
	MaxPerNode = 15_000
)

const egressIPPrefix = "egressip-"

// EgressIPName returns the name of a namespace's EgressIP. It is the one that
// OpenShift's migration from OpenShiftSDN chooses.
func EgressIPName(namespace string) string { return egressIPPrefix + namespace }
