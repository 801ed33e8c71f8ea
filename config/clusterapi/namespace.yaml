apiVersion: v1
kind: Namespace
metadata:
  name: netclaim-ipam-system
  labels:
    cluster.x-k8s.io/provider: ipam-netclaim
    pod-security.kubernetes.io/enforce: restricted
