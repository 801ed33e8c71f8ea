---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: pooldefs.baremetal.netclaim.io
spec:
  group: baremetal.netclaim.io
  names:
    kind: Pooldef
    listKind: PooldefList
    plural: pooldefs
    singular: pooldef
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.user
      name: User
      type: string
    - jsonPath: .spec.replicas
      name: Desired
      type: integer
    - jsonPath: .status.readyReplicas
      name: Hosts
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A Pooldef asks for servers, which appear beside it as BareMetalHosts.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: PooldefSpec is what a tenant asks for.
            properties:
              constraints:
                description: Constraints must all match the labels of a server that
                  joins the pool.
                items:
                  description: |-
                    A Label is one Kubernetes selector expression, such as "rack=a1", "gpu" or
                    "gen in (4,5)".
                  properties:
                    label:
                      maxLength: 4096
                      type: string
                  required:
                  - label
                  type: object
                maxItems: 64
                type: array
              credentialsName:
                description: |-
                  CredentialsName is a Secret beside this resource, with that user's
                  password under the key password.
                maxLength: 253
                minLength: 1
                type: string
              paused:
                description: Paused pauses the BareMetalHosts, and keeps the pool
                  at its size.
                type: boolean
              replicas:
                description: Replicas is how many servers the pool wants.
                format: int32
                maximum: 10000
                minimum: 0
                type: integer
              user:
                description: User is the PoolUser that the servers are lent to.
                maxLength: 253
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: user is immutable
                  rule: self == oldSelf
              vlans:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  x-kubernetes-int-or-string: true
                description: Vlans maps names to VLAN ids, for the network annotation.
                maxProperties: 256
                type: object
            required:
            - credentialsName
            - replicas
            - user
            type: object
          status:
            description: PooldefStatus is what a pool has. The broker writes it and
              never reads it.
            properties:
              conditions:
                description: Conditions has Ready.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              hosts:
                description: Hosts names the servers that Replicas counts, in order.
                items:
                  type: string
                type: array
              readyReplicas:
                default: 0
                description: ReadyReplicas counts those whose BareMetalHost and Secret
                  are in place.
                format: int32
                type: integer
              replicas:
                default: 0
                description: Replicas counts the leases, without those that are being
                  released.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      scale:
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
      status: {}
