---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: floatingipsets.openstack.repl.info
spec:
  group: openstack.repl.info
  names:
    kind: FloatingIPSet
    listKind: FloatingIPSetList
    plural: floatingipsets
    singular: floatingipset
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.network
      name: Network
      type: string
    - jsonPath: .status.matching
      name: Nodes
      type: integer
    - jsonPath: .status.attached
      name: Attached
      type: integer
    - jsonPath: .status.spare
      name: Spare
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
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: |-
          FloatingIPSet gives every matching Node a floating IP, through a FloatingIP
          and a FloatingIPAssociate that it owns.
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
            description: |-
              FloatingIPSetSpec is what a FloatingIPSet asks for. With the policy Retain,
              a departed Node's address stays in the Set for the next Node.
            properties:
              network:
                description: |-
                  Network is the name or ID of an external network. A change does not
                  replace an address that is already allocated.
                minLength: 1
                type: string
              nodeSelector:
                additionalProperties:
                  type: string
                description: |-
                  NodeSelector holds labels that a Node must all have; {} matches every
                  Node. The entry "role: x" asks for the label node-role.kubernetes.io/x.
                type: object
              portNetwork:
                description: |-
                  PortNetwork is the name or ID of the network of the port to use, for
                  servers that have several.
                type: string
              reclaimPolicy:
                description: |-
                  ReclaimPolicy is Delete, the default, to release an address that is no
                  longer needed, or Retain to detach it and keep it allocated.
                enum:
                - Delete
                - Retain
                type: string
              subnet:
                description: |-
                  Subnet is the ID, name or CIDR of the network's subnet to allocate from.
                  A change does not replace an address that is already allocated.
                type: string
            required:
            - network
            - nodeSelector
            type: object
          status:
            description: FloatingIPSetStatus is what a FloatingIPSet got.
            properties:
              Nodes:
                description: Nodes are the Nodes that the Set has made a FloatingIP
                  for, sorted.
                items:
                  type: string
                nullable: true
                type: array
              attached:
                description: Attached is how many of them have their address.
                format: int32
                type: integer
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
              matching:
                description: Matching is the number of Nodes that match the selector.
                format: int32
                type: integer
              observedGeneration:
                description: |-
                  ObservedGeneration is the generation whose children were last written.
                  While it is unset, the Set takes over what openstack-fip-controller made.
                format: int64
                type: integer
              spare:
                description: Spare is the number of retained addresses that wait for
                  a Node.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
