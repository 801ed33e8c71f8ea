---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: netclaim-floatingip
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
  - nodes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - floatingips.openstack.repl.info
  resources:
  - customresourcedefinitions
  verbs:
  - get
- apiGroups:
  - openstack.repl.info
  resources:
  - floatingipassociates
  - floatingips
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - openstack.repl.info
  resources:
  - floatingipassociates/status
  - floatingips/status
  - floatingipsets/status
  verbs:
  - patch
- apiGroups:
  - openstack.repl.info
  resources:
  - floatingipsets
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - openstack.repl.info
  resources:
  - floatingipsets/finalizers
  verbs:
  - update
