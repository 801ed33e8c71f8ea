// Package netclaim is an SDK for programs that hand out network resources.
// It holds no code; import the package for the job:
//
//   - [github.com/netclaim/netclaim/ipam]: CIDR math and in-memory allocators.
//   - [github.com/netclaim/netclaim/netbox]: addresses, prefixes and ranges
//     claimed from NetBox, with or without Kubernetes.
//   - [github.com/netclaim/netclaim/egress]: egress addresses for namespaces.
//   - [github.com/netclaim/netclaim/floatingip]: OpenStack floating IPs.
//   - [github.com/netclaim/netclaim/ovn]: VPCs and subnets in OVN.
//   - [github.com/netclaim/netclaim/baremetal]: lending Metal3 hosts to tenants.
//   - [github.com/netclaim/netclaim/ipam/clusterapi]: pools for Cluster API.
//   - [github.com/netclaim/netclaim/controllers]: one reconcile loop for any
//     custom resource, and below it the reference controllers.
//   - [github.com/netclaim/netclaim/conditions]: conditions and events,
//     reported once per change.
//   - [github.com/netclaim/netclaim/simtest]: faults and request counts for the
//     simulators, which are in each domain's ...test package.
//
// Imports point down: ipam needs no Kubernetes, a domain package decides and
// imports no client, and only the controllers import controller-runtime.
package netclaim
