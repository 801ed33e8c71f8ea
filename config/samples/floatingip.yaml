# Every node with the label node-role.kubernetes.io/ingress gets an address. A
# departed node's stays in the Set for the next one.
apiVersion: openstack.repl.info/v1beta1
kind: FloatingIPSet
metadata:
  name: ingress
spec:
  network: public
  nodeSelector:
    role: ingress
  reclaimPolicy: Retain
---
# One address, which is released when this resource is deleted.
apiVersion: openstack.repl.info/v1beta1
kind: FloatingIP
metadata:
  name: bastion
spec:
  network: public
---
# Change the node to move that address.
apiVersion: openstack.repl.info/v1beta1
kind: FloatingIPAssociate
metadata:
  name: bastion
spec:
  floatingIP: bastion
  node: bastion-1
