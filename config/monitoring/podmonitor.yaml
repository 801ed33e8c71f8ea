# The scraper's token may read metrics and nothing else, because the endpoints'
# certificates are self-signed and cannot be verified.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: netclaim
spec:
  # Add the namespace of each shard's release. With `any`, whoever can label a pod
  # would get the token.
  namespaceSelector:
    matchNames: [netclaim]
  selector:
    matchLabels: {app.kubernetes.io/name: netclaim}
  podMetricsEndpoints:
    - port: metrics
      scheme: https
      tlsConfig: {insecureSkipVerify: true}
      authorization:
        credentials: {name: netclaim-scraper, key: token}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: netclaim-scraper
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: netclaim-scraper
  annotations: {kubernetes.io/service-account.name: netclaim-scraper}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: netclaim-scraper
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: netclaim-scraper
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: netclaim-scraper}
subjects:
  - {kind: ServiceAccount, name: netclaim-scraper, namespace: netclaim}
