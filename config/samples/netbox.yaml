# These claims need the prefixes 192.0.2.0/24, 198.51.100.0/24 and
# 2001:db8::/48 in NetBox, the last with the tenant "Example".
apiVersion: netbox.dev/v1
kind: IpAddressClaim
metadata:
  name: ingress
spec:
  parentPrefix: 192.0.2.0/24
  description: The cluster's ingress
---
apiVersion: netbox.dev/v1
kind: IpAddressClaim
metadata:
  name: database
spec:
  parentPrefix: 192.0.2.0/24
  preserveInNetbox: true
---
apiVersion: netbox.dev/v1
kind: IpRangeClaim
metadata:
  name: load-balancers
spec:
  parentPrefix: 192.0.2.0/24
  size: 8
---
apiVersion: netbox.dev/v1
kind: PrefixClaim
metadata:
  name: nodes
spec:
  parentPrefix: 198.51.100.0/24
  prefixLength: /28
---
apiVersion: netbox.dev/v1
kind: PrefixClaim
metadata:
  name: pods
spec:
  parentPrefixSelector:
    tenant: Example
    family: IPv6
  prefixLength: /64
