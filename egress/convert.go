package egress

import ocpnetv1 "github.com/openshift/api/network/v1"

// GetHostHostSubnetEgressIPs converts addresses for a HostSubnet.
func GetHostHostSubnetEgressIPs(ips []string) []ocpnetv1.HostSubnetEgressIP {
	return convert[ocpnetv1.HostSubnetEgressIP](ips)
}

// GetHostHostSubnetEgressIPsAsStrings converts a HostSubnet's addresses.
func GetHostHostSubnetEgressIPsAsStrings(ips []ocpnetv1.HostSubnetEgressIP) []string {
	return convert[string](ips)
}

// GetHostSubnetCIDRs converts CIDRs for a HostSubnet.
func GetHostSubnetCIDRs(cidrs []string) []ocpnetv1.HostSubnetEgressCIDR {
	return convert[ocpnetv1.HostSubnetEgressCIDR](cidrs)
}

// GetHostSubnetCIDRsAsStrings converts a HostSubnet's CIDRs.
func GetHostSubnetCIDRsAsStrings(cidrs []ocpnetv1.HostSubnetEgressCIDR) []string {
	return convert[string](cidrs)
}

// GetNetNamespaceEgressIPs converts addresses for a NetNamespace.
func GetNetNamespaceEgressIPs(ips []string) []ocpnetv1.NetNamespaceEgressIP {
	return convert[ocpnetv1.NetNamespaceEgressIP](ips)
}

// GetNetNamespaceEgressIPsAsStrings converts a NetNamespace's addresses.
func GetNetNamespaceEgressIPsAsStrings(ips []ocpnetv1.NetNamespaceEgressIP) []string {
	return convert[string](ips)
}

// convert keeps the order, and never returns nil.
func convert[To, From ~string](from []From) []To {
	to := make([]To, len(from))
	for i, s := range from {
		to[i] = To(s)
	}
	return to
}
