---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: netclaim-baremetal
rules:
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - baremetal.netclaim.io
  resources:
  - baremetaldefs
  - pooldefs
  - poolusers
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - baremetal.netclaim.io
  resources:
  - baremetaldefs/status
  - pooldefs/status
  - poolusers/status
  verbs:
  - patch
- apiGroups:
  - metal3.io
  resources:
  - baremetalhosts
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
