apiVersion: ipam.netclaim.io/v1alpha1
kind: IPPool
metadata:
  name: nodes
spec:
  addresses: [192.0.2.10-192.0.2.99]
  excludedAddresses: [192.0.2.10]
  prefix: 24
  gateway: 192.0.2.1
  reuseDelay: 5m
  fixedAddresses:
    - claimName: api-endpoint
      address: 192.0.2.5
---
apiVersion: ipam.netclaim.io/v1alpha1
kind: GlobalIPPool
metadata:
  name: nodes-v6
spec:
  addresses: ["2001:db8::/64"]
  prefix: 64
  gateway: fe80::1
---
# Needs: kubectl create secret generic netbox --from-literal=url=... --from-literal=token=...
apiVersion: ipam.netclaim.io/v1alpha1
kind: IPPool
metadata:
  name: storage
spec:
  netbox:
    prefix: 203.0.113.0/24
    instance: example
    secretName: netbox
  prefix: 24
  gateway: 203.0.113.1
---
# An infrastructure provider makes such claims, one for each address of a machine.
apiVersion: ipam.cluster.x-k8s.io/v1beta2
kind: IPAddressClaim
metadata:
  name: api-endpoint
spec:
  poolRef: {apiGroup: ipam.netclaim.io, kind: IPPool, name: nodes}
---
apiVersion: ipam.cluster.x-k8s.io/v1beta2
kind: IPAddressClaim
metadata:
  name: worker-0
spec:
  poolRef: {apiGroup: ipam.netclaim.io, kind: IPPool, name: nodes}
---
apiVersion: ipam.cluster.x-k8s.io/v1beta2
kind: IPAddressClaim
metadata:
  name: worker-0-v6
spec:
  poolRef: {apiGroup: ipam.netclaim.io, kind: GlobalIPPool, name: nodes-v6}
---
apiVersion: ipam.cluster.x-k8s.io/v1beta2
kind: IPAddressClaim
metadata:
  name: worker-0-storage
spec:
  poolRef: {apiGroup: ipam.netclaim.io, kind: IPPool, name: storage}
