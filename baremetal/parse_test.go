package baremetal_test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/testkit"
)

func TestAllConstraintsMustMatch(t *testing.T) {
	selector, err := baremetal.ParseConstraints([]baremetal.Label{{Label: " rack = a1\r\n"}, {Label: "gpu"}, {Label: "gen in (4, 5)"}})
	testkit.Must(t, err)
	testkit.Equal(t, true, selector.Matches(labels.Set{"rack": "a1", "gpu": "", "gen": "5"}))
	testkit.Equal(t, false, selector.Matches(labels.Set{"rack": "a1", "gen": "5"}))
	var values []string
	for i := range 513 {
		values = append(values, fmt.Sprint(i))
	}
	for _, huge := range []string{strings.Repeat("!a,", 64) + "!a", "a notin (" + strings.Join(values, ",") + ")"} {
		_, err := baremetal.ParseConstraints([]baremetal.Label{{Label: huge}})
		testkit.Fails(t, err, nil, "64 terms and 512 values")
	}
	for _, bad := range []string{"", " ", "gen in (4", "rack: a1", "a b", "=x"} {
		_, err := baremetal.ParseConstraints([]baremetal.Label{{Label: "gpu"}, {Label: bad}})
		testkit.Fails(t, err, nil, fmt.Sprintf("spec.constraints[1]: %q", bad))
	}
}

func TestVlansMustBeAllowed(t *testing.T) {
	parse := func(allowed ...string) (baremetal.User, error) {
		user := &v1alpha1.PoolUser{ObjectMeta: metav1.ObjectMeta{Name: "acme"}}
		for _, entry := range allowed {
			user.Spec.AllowedVlans = append(user.Spec.AllowedVlans, intstr.Parse(entry))
		}
		return baremetal.ParseUser(user)
	}
	user, err := parse("7", "100 - 199")
	testkit.Must(t, err)
	vlans, err := user.Vlans(map[string]intstr.IntOrString{"a": intstr.FromInt32(7), "b": intstr.FromString(" 0199")})
	testkit.Must(t, err)
	testkit.Equal(t, set{"a": "7", "b": "199"}, vlans)
	for id, want := range (set{"8": "allowedVlans of user acme", "200": "allowedVlans", "0": "1 to 4094", "4095": "1 to 4094", "0x64": "1 to 4094"}) {
		_, err := user.Vlans(map[string]intstr.IntOrString{"data": intstr.FromString(id)})
		testkit.Fails(t, err, nil, "spec.vlans.data", want)
	}
	for _, bad := range []string{"", "0", "9-8", "1-4095", "-5", "1,2"} {
		_, err := parse(bad)
		testkit.Fails(t, err, nil, "spec.allowedVlans[0]")
	}
}

func TestAddressesAreReadAsPeopleTypeThem(t *testing.T) {
	const system = "/redfish/v1/Systems/System.Embedded.1"
	for in, want := range map[string]baremetal.Address{
		"redfish://bmc.example" + system:                                            {Driver: "redfish", Scheme: "https", Host: "bmc.example", System: system},
		"  Redfish+HTTPS://BMC.example:443/redfish/v1/systems/System.Embedded.1/\n": {Driver: "redfish", Scheme: "https", Host: "bmc.example", System: system},
		"redfish-virtualmedia+http://192.0.2.1:8000" + system:                       {Driver: "redfish-virtualmedia", Scheme: "http", Host: "192.0.2.1:8000", System: system},
		"redfish-uefihttp://[2001:DB8:0::1]" + system:                               {Driver: "redfish-uefihttp", Scheme: "https", Host: "[2001:db8::1]", System: system},
	} {
		got, err := baremetal.ParseAddress(in)
		testkit.Must(t, err)
		testkit.Equal(t, want, got)
	}
}

func TestABadServerIsRefusedWithoutNamingItsBMC(t *testing.T) {
	const host, system = "192.0.2.1", "/redfish/v1/Systems/1"
	for _, test := range []struct {
		address, mac, ca, name, want string
		cause                        error
	}{
		{address: host, want: "IPMI", cause: baremetal.ErrUnsupportedBMC},
		{address: "ipmi://" + host, want: `"ipmi"`, cause: baremetal.ErrUnsupportedBMC},
		{address: "idrac-virtualmedia://" + host + system, cause: baremetal.ErrUnsupportedBMC},
		{address: "redfish+ftp://" + host + system, cause: baremetal.ErrUnsupportedBMC},
		{address: "redfish://" + host, want: "one system"},
		{address: "redfish://" + host + "/redfish/v1/Systems/..", want: "one system"},
		{address: "redfish://root:secret@" + host + system, want: "without credentials"},
		{address: "redfish://" + host + ":x" + system, want: "DRIVER://"},
		{address: "redfish://" + host + ":70000" + system, want: "port"},
		{address: "redfish://" + host + system, mac: "02:00", want: "spec.bootMACAddress"},
		{address: "redfish://" + host + system, mac: "02-00-5E-00-53-01", ca: "LS0t", want: "caBundle"},
		{address: "redfish://" + host + system, mac: "0200.5e00.5301", name: "123e4567-e89b-12d3-a456-426614174000", want: "UUID"},
	} {
		_, err := baremetal.ParseServer(&v1alpha1.Baremetaldef{
			ObjectMeta: metav1.ObjectMeta{Name: test.name},
			Spec:       v1alpha1.BaremetaldefSpec{BMC: v1alpha1.BMC{Address: test.address, CABundle: test.ca}, BootMACAddress: test.mac},
		})
		if testkit.Fails(t, err, test.cause, test.want); strings.Contains(fmt.Sprint(err), host) {
			t.Errorf("%q names the BMC", err)
		}
	}
}
