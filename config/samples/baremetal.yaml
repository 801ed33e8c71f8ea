# The administrator's part, in the broker's namespace. Put in your own BMCs'
# addresses and both passwords; `make demo` uses a simulated BMC.
apiVersion: v1
kind: Namespace
metadata:
  name: inventory
---
apiVersion: v1
kind: Secret
metadata:
  name: bmc
  namespace: inventory
stringData:
  username: bmc-admin
  password: real-BMC-password
---
apiVersion: baremetal.netclaim.io/v1alpha1
kind: Baremetaldef
metadata:
  name: rack1-01
  namespace: inventory
  labels: {rack: a1, gen: "5"}
spec:
  bmc:
    address: redfish-virtualmedia+https://127.0.0.1:8000/redfish/v1/Systems/1
    credentialsName: bmc
  bootMACAddress: "02:00:5e:00:53:01"
  interfaces: [eno1, eno2]
---
apiVersion: baremetal.netclaim.io/v1alpha1
kind: Baremetaldef
metadata:
  name: rack1-02
  namespace: inventory
  labels: {rack: a1, gen: "4"}
spec:
  bmc:
    address: redfish-virtualmedia+https://127.0.0.1:8000/redfish/v1/Systems/2
    credentialsName: bmc
  bootMACAddress: "02:00:5e:00:53:02"
  interfaces: [eno1, eno2]
  rootDeviceHints: {minSizeGigabytes: 400}
---
apiVersion: v1
kind: Secret
metadata:
  name: acme
  namespace: inventory
stringData:
  password: replace-with-a-long-random-one
---
apiVersion: baremetal.netclaim.io/v1alpha1
kind: PoolUser
metadata:
  name: acme
  namespace: inventory
spec:
  credentialsName: acme
  maxHosts: 2
  hostSelector:
    matchLabels: {rack: a1}
  allowedVlans: [100-199]
---
# The tenant's part, in its own namespace.
apiVersion: v1
kind: Namespace
metadata:
  name: acme
---
apiVersion: v1
kind: Secret
metadata:
  name: pool-login
  namespace: acme
stringData:
  password: replace-with-a-long-random-one
---
apiVersion: baremetal.netclaim.io/v1alpha1
kind: Pooldef
metadata:
  name: web
  namespace: acme
spec:
  user: acme
  credentialsName: pool-login
  replicas: 1
  constraints:
    - label: gen in (4,5)
  vlans: {data: 100}
