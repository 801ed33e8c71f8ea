---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: netclaim-ovn
rules:
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - controller.cloudovn.io
  resources:
  - routetables
  - subnets
  - underlaynetworks
  - vpcs
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - controller.cloudovn.io
  resources:
  - routetables/status
  - subnets/status
  - underlaynetworks/status
  - vpcs/status
  verbs:
  - patch
