# What the kustomize bases are rendered with. Without the ConfigMap, a pod that
# needs the instance does not start.
instance: $(INSTANCE)
installCRDs: false
netbox: &named
  env:
    - name: INSTANCE
      valueFrom:
        configMapKeyRef: {name: netclaim, key: instance}
floatingip: *named
ovn: *named
