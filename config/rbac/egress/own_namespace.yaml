# In the controller's own namespace: the lease for --leader-elect, and on AWS
# and Azure the credentials.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: netclaim-egress-own-namespace
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [egress-ipam-operator-cloud-credentials]
    verbs: [get]
