apiVersion: redhatcop.redhat.io/v1alpha1
kind: EgressIPAM
metadata:
  name: office
spec:
  topologyLabel: topology.kubernetes.io/zone
  nodeSelector:
    matchLabels:
      example.com/egress: "true"
  cidrAssignments:
    - labelValue: east
      CIDR: 192.0.2.0/24
      reservedIPs: [192.0.2.1] # the gateway
    - labelValue: west
      CIDR: 198.51.100.0/24
      reservedIPs: [198.51.100.1]
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  annotations:
    egressip-ipam-operator.redhat-cop.io/egressipam: office
---
apiVersion: v1
kind: Namespace
metadata:
  name: billing
  annotations:
    egressip-ipam-operator.redhat-cop.io/egressipam: office
    egressip-ipam-operator.redhat-cop.io/egressips: 192.0.2.50,198.51.100.50
