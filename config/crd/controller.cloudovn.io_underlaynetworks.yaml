---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: underlaynetworks.controller.cloudovn.io
spec:
  group: controller.cloudovn.io
  names:
    kind: UnderlayNetwork
    listKind: UnderlayNetworkList
    plural: underlaynetworks
    singular: underlaynetwork
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .spec.vlan
      name: VLAN
      type: integer
    - jsonPath: .spec.cidrs
      name: CIDRs
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: |-
          UnderlayNetwork is a physical network, or a VLAN on one, that VPCs can have
          an uplink on.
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
            description: UnderlayNetworkSpec describes an UnderlayNetwork.
            properties:
              addressRanges:
                description: |-
                  AddressRanges are what uplinks may be given: addresses, CIDRs and ranges
                  such as 192.0.2.10-192.0.2.99. In a family that has none, each uplink
                  must name its address.
                items:
                  type: string
                maxItems: 256
                type: array
              cidrs:
                description: CIDRs has at most one network for each family.
                items:
                  description: CIDR is a network, such as 10.0.0.0/16 or fd00::/48.
                  maxLength: 128
                  type: string
                maxItems: 2
                type: array
              defaultInterface:
                description: DefaultInterface is the hosts' NIC. It is only recorded.
                type: string
              gatewayChassis:
                description: |-
                  GatewayChassis are the hosts that carry uplinks, best first, by their
                  system-id. An uplink needs at least one.
                items:
                  type: string
                maxItems: 32
                type: array
              gateways:
                description: |-
                  Gateways has at most one for each family. The default is the network
                  address plus one.
                items:
                  type: string
                maxItems: 2
                type: array
              physicalNetwork:
                description: |-
                  PhysicalNetwork is the key in the hosts' ovn-bridge-mappings. The default
                  is the resource's name.
                type: string
              vlan:
                description: VLAN is absent for untagged traffic.
                format: int32
                maximum: 4094
                minimum: 1
                type: integer
            type: object
          status:
            description: UnderlayNetworkStatus is what an UnderlayNetwork has.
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
              message:
                description: Message says why the state is not active.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that the state is
                  about.
                format: int64
                type: integer
              state:
                description: State sums up the Ready condition.
                enum:
                - unspecified
                - creating
                - updating
                - active
                - deleting
                - deleted
                - failed
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
