# VLAN 100 of the network that the hosts' ovn-bridge-mappings call physnet.
apiVersion: controller.cloudovn.io/v1
kind: UnderlayNetwork
metadata:
  name: public
spec:
  physicalNetwork: physnet
  vlan: 100
  cidrs: [192.0.2.0/24, 2001:db8::/64]
  addressRanges: [192.0.2.10-192.0.2.99, 2001:db8::10-2001:db8::99]
  gatewayChassis: [gateway-1, gateway-2]
---
apiVersion: controller.cloudovn.io/v1
kind: VPC
metadata:
  name: red
spec:
  cidrs: [10.0.0.0/16, fd00::/48]
  namespaces: [default]
  uplink:
    underlayNetwork: public
---
apiVersion: controller.cloudovn.io/v1
kind: Subnet
metadata:
  name: web
  namespace: default
spec:
  vpc: red
  cidrs: [10.0.1.0/24, fd00:0:0:1::/64]
  dhcp:
    dnsServers: [192.0.2.53]
---
# This one takes the lowest free prefixes, and has routes of its own.
apiVersion: controller.cloudovn.io/v1
kind: Subnet
metadata:
  name: db
  namespace: default
spec:
  vpc: red
  ipv4PrefixLength: 24
  ipv6PrefixLength: 64
  routeTable: private
---
apiVersion: controller.cloudovn.io/v1
kind: RouteTable
metadata:
  name: private
  namespace: default
spec:
  vpc: red
  routes:
    - destination: 172.16.0.0/12
      nextHops: [10.0.1.5, 10.0.1.6]
    - destination: 172.16.99.0/24
      blackhole: true
    - destination: 192.0.2.53/32
      uplink: true
---
# The same addresses again, and no way from one VPC to the other.
apiVersion: controller.cloudovn.io/v1
kind: VPC
metadata:
  name: blue
spec:
  cidrs: [10.0.0.0/16]
  namespaces: ["*"]
---
apiVersion: controller.cloudovn.io/v1
kind: Subnet
metadata:
  name: other
  namespace: default
spec:
  vpc: blue
  cidrs: [10.0.1.0/24]
