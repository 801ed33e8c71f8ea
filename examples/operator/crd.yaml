apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: vms.example.com
spec:
  group: example.com
  names: {kind: VM, plural: vms}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [prefix]
              properties:
                prefix:
                  type: string
                  x-kubernetes-validations: [{rule: self == oldSelf, message: cannot be changed}]
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
