package usage_test

import (
	"fmt"

	"sigs.k8s.io/yaml"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/usage"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
	ovn "github.com/netclaim/netclaim/ovn/api/v1"
)

func show(pools []usage.Pool) {
	for _, p := range pools {
		fmt.Println(p.Name, p.Of, p.Used, "of", p.Size)
	}
}

func decode[T any](items string) (list []T) {
	if err := yaml.UnmarshalStrict([]byte(items), &list); err != nil {
		panic(err)
	}
	return list
}

func ExampleNetBox() {
	show(usage.NetBox(decode[v1.IpAddressClaim](`
- {spec: {parentPrefix: 10.0.0.0/30}, status: {ipAddress: 10.0.0.1/32}}
- {spec: {parentPrefix: " 10.0.0.1/30"}, status: {ipAddress: 10.0.0.2/32}}
- {spec: {parentPrefix: 10.0.0.0/30}}
- {spec: {parentPrefix: 10.0.0.0/30}, status: {ipAddress: 10.0.0.1/32}, metadata: {annotations: {netclaim.io/netbox-vrf: red}}}
- {spec: {parentPrefix: nonsense}}`), decode[v1.PrefixClaim](`
- {status: {parentPrefix: 10.1.0.0/24, prefix: 10.1.0.0/25}}`), decode[v1.IpRangeClaim](`
- {spec: {parentPrefix: 10.1.0.0/24}, status: {startAddress: 10.1.0.1/32, endAddress: 10.1.0.10/32}}`)))
	// Output:
	// 10.0.0.0/30 claimed addresses 2 of 2
	// 10.0.0.0/30 claimed addresses in VRF red 1 of 2
	// 10.1.0.0/24 claimed addresses 10 of 254
	// 10.1.0.0/24 claimed prefixes 128 of 256
}

func ExampleBaremetal() {
	show(usage.Baremetal(decode[v1alpha1.Baremetaldef](`
- {metadata: {namespace: broker}}
- {metadata: {namespace: broker}, spec: {unschedulable: true}}
- {metadata: {namespace: broker}, status: {lease: {}}}
- {metadata: {namespace: broker}, status: {quarantine: {}}}`), nil, nil))
	// Output: broker servers 3 of 4
}

func ExampleOVN() {
	show(usage.OVN(decode[ovn.VPC](`
- {metadata: {name: red}, spec: {cidrs: [10.0.0.0/16]}, status: {uplinkNetwork: public, uplinkAddresses: [192.0.2.2, "2001:db8::2"]}}
- {status: {uplinkNetwork: other, uplinkAddresses: [192.0.2.3]}}`), decode[ovn.Subnet](`
- {spec: {vpc: red}, status: {cidrs: [10.0.0.0/24]}}
- {spec: {vpc: blue}, status: {cidrs: [10.0.0.0/24]}}`), decode[ovn.UnderlayNetwork](`
- {metadata: {name: public}, spec: {cidrs: [192.0.2.0/24, "2001:db8::/64"], addressRanges: [192.0.2.0/29]}}`)))
	// Output:
	// red 10.0.0.0/16 256 of 65536
	// public 192.0.2.0/24 1 of 6
}
