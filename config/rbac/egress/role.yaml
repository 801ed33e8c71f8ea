---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: netclaim-egress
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
  - namespaces
  - nodes
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - egressipams.redhatcop.redhat.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
- apiGroups:
  - config.openshift.io
  resources:
  - infrastructures
  - networks
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - k8s.ovn.org
  resources:
  - egressips
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - network.openshift.io
  resources:
  - hostsubnets
  - netnamespaces
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - redhatcop.redhat.io
  resources:
  - egressipams
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - redhatcop.redhat.io
  resources:
  - egressipams/status
  verbs:
  - patch
