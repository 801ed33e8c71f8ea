image:
  repository: localhost/netclaim
  # The chart's appVersion if empty.
  tag: ""
imagePullSecrets: []

# Create the enabled domains' CRDs unless they exist. None is ever deleted.
installCRDs: true

# The name of this cluster in the marks that netbox, floatingip and ovn leave in
# their backends. No other cluster there may have it, and it must never change.
instance: ""

# Each domain takes all of these too. Its lists replace these, and its maps are merged with them.
defaults:
  replicas: 1
  args: []
  env: []
  resources:
    requests: {cpu: 10m, memory: 100Mi}
  nodeSelector: {}
  tolerations: []

# A domain's variables come from the Secret netclaim-DOMAIN, and the files of the
# Secret netclaim-DOMAIN-files are in /etc/netclaim.
netbox:
  enabled: false
  # In place of the one above.
  instance: ""
  # If set, the only ones that it serves and may write in.
  namespaces: []
egress:
  enabled: false
floatingip:
  enabled: false
  instance: ""
  namespaces: []
ovn:
  enabled: false
  instance: ""
baremetal:
  enabled: false
  # Where Ironic reaches the Redfish proxy; its Service in the cluster if empty.
  proxyAddress: ""
  serviceType: ClusterIP
clusterapi:
  enabled: false
