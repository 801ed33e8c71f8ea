---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: subnets.controller.cloudovn.io
spec:
  group: controller.cloudovn.io
  names:
    kind: Subnet
    listKind: SubnetList
    plural: subnets
    singular: subnet
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .spec.vpc
      name: VPC
      type: string
    - jsonPath: .status.cidrs
      name: CIDRs
      type: string
    - jsonPath: .status.logicSwitchName
      name: Switch
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: Subnet is a switch on a VPC's router, which workloads attach
          to.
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
            description: SubnetSpec is what a Subnet asks for. It needs cidrs or a
              prefix length.
            properties:
              cidrs:
                description: CIDRs has at most one network for each family, within
                  a block of the VPC.
                items:
                  description: CIDR is a network, such as 10.0.0.0/16 or fd00::/48.
                  maxLength: 128
                  type: string
                maxItems: 2
                type: array
                x-kubernetes-validations:
                - message: cidrs is immutable
                  rule: self == oldSelf
              dhcp:
                description: 'DHCP turns DHCP on, also if it is empty: `dhcp: {}`.'
                properties:
                  dnsServers:
                    description: DNSServers are addresses in the subnet's families.
                    items:
                      type: string
                    maxItems: 8
                    type: array
                  leaseSeconds:
                    default: 3600
                    description: LeaseSeconds is the length of an IPv4 lease.
                    format: int32
                    minimum: 1
                    type: integer
                type: object
              gateways:
                description: |-
                  Gateways has at most one for each family. The default is the network
                  address plus one.
                items:
                  type: string
                maxItems: 2
                type: array
              ipv4PrefixLength:
                description: |-
                  IPv4PrefixLength takes the lowest free IPv4 prefix of this length, if
                  cidrs has none. It can be added later, but not changed.
                format: int32
                maximum: 30
                minimum: 1
                type: integer
                x-kubernetes-validations:
                - message: ipv4PrefixLength is immutable
                  rule: self == oldSelf
              ipv6PrefixLength:
                description: IPv6PrefixLength is the same for IPv6.
                format: int32
                maximum: 126
                minimum: 1
                type: integer
                x-kubernetes-validations:
                - message: ipv6PrefixLength is immutable
                  rule: self == oldSelf
              mtu:
                default: 1400
                description: MTU is announced by DHCP and router advertisements.
                format: int32
                maximum: 65535
                minimum: 576
                type: integer
              routeTable:
                description: |-
                  RouteTable names a RouteTable of the same namespace and VPC, to use in
                  place of the VPC's main table.
                type: string
              vpc:
                description: VPC names the VPC, which must admit this namespace.
                maxLength: 253
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: vpc is immutable
                  rule: self == oldSelf
            required:
            - vpc
            type: object
            x-kubernetes-validations:
            - message: cidrs is immutable
              rule: '!has(oldSelf.vpc) || has(self.cidrs) == has(oldSelf.cidrs)'
            - message: ipv4PrefixLength cannot be removed
              rule: '!has(oldSelf.ipv4PrefixLength) || has(self.ipv4PrefixLength)'
            - message: ipv6PrefixLength cannot be removed
              rule: '!has(oldSelf.ipv6PrefixLength) || has(self.ipv6PrefixLength)'
          status:
            description: SubnetStatus is what a Subnet has.
            properties:
              cidrs:
                description: CIDRs are the subnet's networks, IPv4 first.
                items:
                  description: CIDR is a network, such as 10.0.0.0/16 or fd00::/48.
                  maxLength: 128
                  type: string
                type: array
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
              dhcpv4Options:
                description: DHCPv4Options is the UUID for those ports' dhcpv4_options.
                type: string
              dhcpv6Options:
                description: DHCPv6Options is the UUID for their dhcpv6_options.
                type: string
              gateways:
                description: Gateways are the router's addresses in them.
                items:
                  type: string
                type: array
              logicSwitchName:
                description: LogicSwitchName is the switch to add workload ports to.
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
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
