---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: netclaim-netbox
rules:
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - netbox.dev
  resources:
  - ipaddressclaims
  - iprangeclaims
  - prefixclaims
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - netbox.dev
  resources:
  - ipaddressclaims/finalizers
  - iprangeclaims/finalizers
  - prefixclaims/finalizers
  verbs:
  - update
- apiGroups:
  - netbox.dev
  resources:
  - ipaddressclaims/status
  - ipaddresses/status
  - iprangeclaims/status
  - ipranges/status
  - prefixclaims/status
  - prefixes/status
  verbs:
  - patch
- apiGroups:
  - netbox.dev
  resources:
  - ipaddresses
  - ipranges
  - prefixes
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
