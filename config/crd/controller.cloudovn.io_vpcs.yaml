---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: vpcs.controller.cloudovn.io
spec:
  group: controller.cloudovn.io
  names:
    kind: VPC
    listKind: VPCList
    plural: vpcs
    singular: vpc
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .spec.cidrs
      name: CIDRs
      type: string
    - jsonPath: .status.uplinkAddresses
      name: Uplink
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: 'VPC is an isolated, routed network: an OVN router of the same
          name.'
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
            description: VPCSpec is what a VPC asks for.
            properties:
              cidrs:
                description: |-
                  CIDRs are the disjoint blocks, of either family, that subnets lie in.
                  Different VPCs may overlap. A block in use cannot be removed.
                items:
                  description: CIDR is a network, such as 10.0.0.0/16 or fd00::/48.
                  maxLength: 128
                  type: string
                maxItems: 64
                type: array
              namespaces:
                description: Namespaces may attach Subnets and RouteTables; "*" means
                  all.
                items:
                  type: string
                type: array
              routes:
                description: Routes are the main table, for subnets that name no other.
                items:
                  description: Route has a destination and exactly one of nextHops,
                    uplink and blackhole.
                  properties:
                    blackhole:
                      description: Blackhole drops them.
                      type: boolean
                    destination:
                      description: Destination is unique in its table.
                      maxLength: 128
                      type: string
                    nextHops:
                      description: |-
                        NextHops are addresses in the VPC's subnets or underlay network. Two or
                        more share the traffic.
                      items:
                        type: string
                      maxItems: 32
                      type: array
                    uplink:
                      description: Uplink sends packets to the underlay network's
                        gateway.
                      type: boolean
                  required:
                  - destination
                  type: object
                maxItems: 4096
                type: array
              uplink:
                description: Uplink connects the VPC to a physical network.
                properties:
                  addresses:
                    description: |-
                      Addresses has at most one for each family. Any other family that the VPC
                      and the network share gets the lowest free address.
                    items:
                      type: string
                    maxItems: 2
                    type: array
                  snat:
                    default: true
                    description: |-
                      SNAT gives outbound packets the uplink's address, and keeps the underlay
                      network from reaching private addresses.
                    type: boolean
                  underlayNetwork:
                    description: UnderlayNetwork names the network.
                    minLength: 1
                    type: string
                required:
                - underlayNetwork
                type: object
            required:
            - namespaces
            type: object
          status:
            description: VPCStatus is what a VPC has.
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
              logicRouterName:
                description: LogicRouterName is the name of the router.
                type: string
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
              uplinkAddresses:
                description: UplinkAddresses are the uplink's, IPv4 first.
                items:
                  type: string
                type: array
              uplinkNetwork:
                description: UplinkNetwork is the UnderlayNetwork that they are in.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
