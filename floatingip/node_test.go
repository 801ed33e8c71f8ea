package floatingip_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/internal/testkit"
)

var byValue = cmpopts.EquateComparable(netip.Addr{})

func ips(written ...string) (all []netip.Addr) {
	for _, s := range written {
		all = append(all, netip.MustParseAddr(s))
	}
	return all
}

func TestSelector(t *testing.T) {
	node := labels.Set{"zone": "a", "empty": "", "role": "db", "node-role.kubernetes.io/edge": "true"}
	for _, test := range []struct {
		selector map[string]string
		want     bool
	}{
		{nil, true},
		{map[string]string{"zone": "a", "role": "edge", "empty": ""}, true},
		{map[string]string{" zone": "a\n", "role ": " edge"}, true},
		{map[string]string{"zone": "b", "role": "edge"}, false},
		{map[string]string{"role": "db"}, false},
		{map[string]string{"absent": ""}, false},
	} {
		selector, err := floatingip.ParseSelector(test.selector)
		if testkit.Must(t, err); selector.Matches(node) != test.want {
			t.Errorf("%q does not give %v", test.selector, test.want)
		}
	}
	for key, value := range map[string]string{"zone": "a,role=edge", "role": "", "!zone": "a"} {
		_, err := floatingip.ParseSelector(map[string]string{key: value})
		testkit.Fails(t, err, floatingip.ErrInvalid, key, value)
	}
}

func TestTheProviderIDNamesTheServerBeforeTheSystemUUID(t *testing.T) {
	for _, test := range []struct{ providerID, systemUUID, want string }{
		{"openstack:///abc-1", "DEF-2", "abc-1"},
		{"openstack://RegionOne/abc-1", "", "abc-1"},
		{" OpenStack:///ABC-1/\n", "", "abc-1"},
		{"openstack://abc-1", "", "abc-1"},
		{"openstack:///", "DEF-2", "def-2"},
		{"k3s://n1", "DEF-2\n", "def-2"},
		{"", "Not Settable", ""},
		{"openstack:///" + strings.Repeat("a", 9000), "", ""},
		{"", "", ""},
	} {
		node := &corev1.Node{Spec: corev1.NodeSpec{ProviderID: test.providerID}}
		node.Status.NodeInfo.SystemUUID = test.systemUUID
		node.Status.Addresses = []corev1.NodeAddress{{Type: "ExternalIP", Address: "192.0.2.1"}, {Type: "InternalIP", Address: "10.0.0.1"}, {Type: "InternalIP", Address: "n1"}}
		testkit.Equal(t, floatingip.Node{Server: test.want, InternalIPs: ips("10.0.0.1")}, floatingip.NodeOf(node), byValue)
	}
}

func TestChooseEndpoint(t *testing.T) {
	port := func(id, network string, fixed ...string) floatingip.Port {
		return floatingip.Port{ID: id, NetworkID: network, Server: "s", FixedIPs: ips(fixed...)}
	}
	var (
		one  = []floatingip.Port{port("p", "a", "fd00::1", "10.0.0.1"), {ID: "other", Server: "t", FixedIPs: ips("10.0.0.9")}}
		two  = []floatingip.Port{port("p", "a", "10.0.0.1", "10.0.0.2"), port("q", "b", "10.1.0.1")}
		same = []floatingip.Port{port("p", "a", "10.0.0.1"), port("q", "b", "10.0.0.1")}
	)
	for name, test := range map[string]struct {
		ports         []floatingip.Port
		internal      []netip.Addr
		network, want string
		cause         error
	}{
		"the only IPv4 address":          {ports: one, want: "p 10.0.0.1"},
		"the first InternalIP it has":    {ports: two, internal: ips("192.0.2.1", "10.0.0.2", "10.1.0.1"), want: "p 10.0.0.2"},
		"the network before InternalIPs": {ports: two, internal: ips("10.0.0.2"), network: "b", want: "q 10.1.0.1"},
		"both":                           {ports: two, internal: ips("10.1.0.1", "10.0.0.1"), network: "a", want: "p 10.0.0.1"},
		"nothing decides":                {ports: two, cause: floatingip.ErrAmbiguousPort},
		"networks that overlap":          {ports: same, internal: ips("10.0.0.1"), cause: floatingip.ErrAmbiguousPort},
		"not on that network":            {ports: one, network: "b", cause: floatingip.ErrNoPort},
		"IPv6 alone":                     {ports: []floatingip.Port{port("p", "a", "fd00::1")}, cause: floatingip.ErrNoPort},
	} {
		t.Run(name, func(t *testing.T) {
			at, err := floatingip.ChooseEndpoint(floatingip.Node{Name: "n1", Server: "s", InternalIPs: test.internal}, test.ports, test.network)
			if test.cause != nil {
				testkit.Fails(t, err, test.cause, "n1")
				return
			}
			testkit.Must(t, err)
			testkit.Equal(t, test.want, at.PortID+" "+at.FixedIP.String())
		})
	}
}
