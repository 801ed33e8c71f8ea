# What a tenant needs for its pools. Bind it with a RoleBinding in the tenant's
# namespace, beside its rights to Secrets and BareMetalHosts there.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: netclaim-baremetal-tenant
rules:
  - apiGroups: [baremetal.netclaim.io]
    resources: [pooldefs]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [baremetal.netclaim.io]
    resources: [pooldefs/scale]
    verbs: [get, update, patch]
