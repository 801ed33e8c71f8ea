package netbox

// DefaultHashField is the text custom field that holds restoration hashes.
const DefaultHashField = "netboxOperatorRestorationHash"

// OperatorInstance is the instance name that gives exactly netbox-operator's
// hashes. They name no cluster, so all who use this name share the objects of
// equal claims.
const OperatorInstance = "netbox-operator"

// Finalizers that netbox-operator and the controllers both set and release.
const (
	IpAddressFinalizerName    = "ipaddress.netbox.dev/finalizer"
	PrefixFinalizerName       = "prefix.netbox.dev/finalizer"
	IpRangeFinalizerName      = "iprange.netbox.dev/finalizer"
	IpRangeClaimFinalizerName = "iprangeclaim.netbox.dev/finalizer"
)

// AllocationFinalizerName is on an IpAddressClaim or PrefixClaim while it has
// no child, when nothing else would release what NetBox gave it.
const AllocationFinalizerName = "netclaim.io/netbox-allocation"

// Annotations that hold the custom fields last written for a resource, as JSON.
const (
	IPManagedCustomFieldsAnnotationName  = "ipaddress.netbox.dev/managed-custom-fields"
	PXManagedCustomFieldsAnnotationName  = "prefix.netbox.dev/managed-custom-fields"
	IPRManagedCustomFieldsAnnotationName = "iprange.netbox.dev/managed-custom-fields"
)

// Annotations for what netbox-operator's schemas have no field for.
const (
	// AdoptAnnotationName set to "true" sets [Record.Adopt].
	AdoptAnnotationName = "netclaim.io/netbox-adopt"
	// VRFAnnotationName sets [Claim.VRF] or [Record.VRF].
	VRFAnnotationName = "netclaim.io/netbox-vrf"
	// ParentAnnotationName, on the child of a PrefixClaim, sets [Record.Parent].
	ParentAnnotationName = "netclaim.io/netbox-parent"
	// TenantsAnnotationName, on a claim without a child, holds
	// [Claim.FormerTenants] as JSON.
	TenantsAnnotationName = "netclaim.io/netbox-tenants"
)
