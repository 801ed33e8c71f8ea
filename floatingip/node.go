package floatingip

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/netclaim/netclaim/internal/errs"
)

const rolePrefix = "node-role.kubernetes.io/"

// ParseSelector reads a Set's nodeSelector. All entries must hold, so none matches
// every node. The entry "role: x" asks that the label node-role.kubernetes.io/x
// exists. An entry that no label can match is an [ErrInvalid].
func ParseSelector(nodeSelector map[string]string) (labels.Selector, error) {
	selector := labels.NewSelector()
	for _, written := range slices.Sorted(maps.Keys(nodeSelector)) {
		key, value := strings.TrimSpace(written), strings.TrimSpace(nodeSelector[written])
		op, values := selection.Equals, []string{value}
		if key == "role" {
			key, op, values = rolePrefix+value, selection.Exists, nil
		}
		requirement, err := labels.NewRequirement(key, op, values)
		if err != nil {
			return nil, errs.New(ErrInvalid, "nodeSelector entry %q: %q is no label: %v", written, nodeSelector[written], err)
		}
		selector = selector.Add(*requirement)
	}
	return selector, nil
}

// A Node is what matters here of a Kubernetes node.
type Node struct {
	Name string
	// Server is the ID of its OpenStack server, and empty if it is unknown.
	Server      string
	InternalIPs []netip.Addr
}

// Has reports whether an endpoint is on the node. If Neutron does not tell whose
// port it is, the fixed IP decides.
func (n Node) Has(e Endpoint) bool {
	if e.Server != "" {
		return e.Server == n.Server
	}
	return slices.Contains(n.InternalIPs, e.FixedIP)
}

// serverPattern keeps one odd node from spoiling a request for many.
var serverPattern = regexp.MustCompile(`^[a-z0-9._-]{1,64}$`)

// NodeOf reads a node. Its server is the one in an openstack:// provider ID or,
// without that, its system UUID.
func NodeOf(node *corev1.Node) Node {
	n := Node{Name: node.Name}
	clean := func(s string) string { return strings.ToLower(strings.TrimSpace(s)) }
	candidates := []string{clean(node.Status.NodeInfo.SystemUUID)}
	if path, ok := strings.CutPrefix(clean(node.Spec.ProviderID), "openstack://"); ok {
		_, id, _ := strings.Cut(path, "/") // after the region
		candidates = slices.Insert(candidates, 0, strings.Trim(id, "/"), path)
	}
	if i := slices.IndexFunc(candidates, serverPattern.MatchString); i >= 0 {
		n.Server = candidates[i]
	}
	for _, a := range node.Status.Addresses {
		if ip, err := netip.ParseAddr(a.Address); err == nil && a.Type == corev1.NodeInternalIP {
			n.InternalIPs = append(n.InternalIPs, ip)
		}
	}
	return n
}

// ChooseEndpoint picks, among the ports of a node's server, the IPv4 fixed IP
// to attach to. If networkID is not empty, only ports on that network count. Of
// several, the node's first InternalIP decides.
//
// It fails with [ErrNoServer], [ErrNoPort] or [ErrAmbiguousPort].
func ChooseEndpoint(node Node, ports []Port, networkID string) (Endpoint, error) {
	if node.Server == "" {
		return Endpoint{}, errs.New(ErrNoServer, "node %s has neither an openstack:// spec.providerID nor a status.nodeInfo.systemUUID", node.Name)
	}
	var all []Endpoint
	for _, p := range ports {
		for _, ip := range p.FixedIPs {
			if p.Server == node.Server && ip.Is4() && (networkID == "" || p.NetworkID == networkID) {
				all = append(all, Endpoint{p.ID, ip, p.Server, p.NetworkID})
			}
		}
	}
	server := fmt.Sprintf("server %s of node %s", node.Server, node.Name)
	switch {
	case len(all) == 1:
		return all[0], nil
	case len(all) == 0 && networkID != "":
		return Endpoint{}, errs.New(ErrNoPort, "%s has no port with an IPv4 address on network %s; check portNetwork", server, networkID)
	case len(all) == 0:
		return Endpoint{}, errs.New(ErrNoPort, "%s has no port with an IPv4 address in this project; check the node's spec.providerID", server)
	}
	for _, ip := range node.InternalIPs {
		// Two networks may use the same addresses.
		same := slices.DeleteFunc(slices.Clone(all), func(e Endpoint) bool { return e.FixedIP != ip })
		if len(same) == 1 {
			return same[0], nil
		}
	}
	slices.SortFunc(all, func(a, b Endpoint) int { return cmp.Or(a.FixedIP.Compare(b.FixedIP), cmp.Compare(a.PortID, b.PortID)) })
	var ips []string
	for _, e := range all {
		ips = append(ips, e.FixedIP.String())
	}
	return Endpoint{}, errs.New(ErrAmbiguousPort, "%s has the fixed IPs %s, and no InternalIP of the node singles one out; set portNetwork or the node's InternalIP",
		server, strings.Join(ips, ", "))
}
