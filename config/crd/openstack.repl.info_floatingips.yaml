---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: floatingips.openstack.repl.info
spec:
  group: openstack.repl.info
  names:
    kind: FloatingIP
    listKind: FloatingIPList
    plural: floatingips
    singular: floatingip
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.FloatingIP
      name: Address
      type: string
    - jsonPath: .spec.network
      name: Network
      type: string
    - jsonPath: .status.node
      name: Node
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.ID
      name: ID
      priority: 1
      type: string
    - jsonPath: .status.PortID
      name: Port
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: FloatingIP keeps one floating IP in OpenStack.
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
            description: FloatingIPSpec is what a FloatingIP asks for.
            properties:
              address:
                description: |-
                  Address is a floating IP on the network that the project already has. It
                  is used in place of a new one, and never released.
                maxLength: 64
                type: string
              network:
                description: |-
                  Network is the name or ID of an external network. A change does not
                  replace an address that is already allocated.
                minLength: 1
                type: string
              node:
                description: |-
                  Node is the Node to attach the address to. A Set fills it in. While it is
                  empty, a FloatingIPAssociate may name the Node.
                type: string
              portNetwork:
                description: |-
                  PortNetwork is the name or ID of the network of the port to use on Node,
                  for a server that has several.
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
            type: object
            x-kubernetes-validations:
            - message: Field 'address' is immutable
              rule: 'has(self.address) ? has(oldSelf.address) && self.address == oldSelf.address
                : !has(oldSelf.address)'
          status:
            description: FloatingIPStatus is what a FloatingIP got.
            properties:
              FloatingIP:
                description: FloatingIP is the address.
                type: string
              ID:
                description: ID is the address's ID in Neutron.
                type: string
              PortID:
                description: PortID is the port that the controller has attached the
                  address to.
                type: string
              associate:
                description: Associate is the FloatingIPAssociate that holds the address.
                type: string
              associateGeneration:
                description: AssociateGeneration is its generation that the conditions
                  speak of.
                format: int64
                type: integer
              conditions:
                description: Conditions has Ready and, if the address is meant for
                  a Node, Attached.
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
              node:
                description: Node is the Node of that port.
                type: string
              observedUID:
                description: |-
                  ObservedUID is the UID that the FloatingIP had when Associate was recorded.
                  It differs in a status that comes from a backup.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
