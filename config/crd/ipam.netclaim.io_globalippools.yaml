---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  labels:
    cluster.x-k8s.io/v1beta2: v1alpha1
    clusterctl.cluster.x-k8s.io: ""
    clusterctl.cluster.x-k8s.io/move-hierarchy: ""
  name: globalippools.ipam.netclaim.io
spec:
  group: ipam.netclaim.io
  names:
    categories:
    - cluster-api
    kind: GlobalIPPool
    listKind: GlobalIPPoolList
    plural: globalippools
    shortNames:
    - ncgpool
    singular: globalippool
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.addresses.total
      name: Total
      type: string
    - jsonPath: .status.addresses.used
      name: Used
      type: string
    - jsonPath: .status.addresses.free
      name: Free
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: GlobalIPPool serves the IPAddressClaims of every namespace.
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
            description: PoolSpec says where a pool's addresses come from, and how
              machines use them.
            properties:
              addresses:
                description: |-
                  Addresses lists addresses, ranges (first-last) and CIDRs of one subnet.
                  The gateway and the subnet's network and broadcast address are kept back.
                items:
                  type: string
                maxItems: 10000
                minItems: 1
                type: array
              excludedAddresses:
                description: ExcludedAddresses lists addresses, ranges and CIDRs to
                  leave out.
                items:
                  type: string
                maxItems: 10000
                type: array
              fixedAddresses:
                description: FixedAddresses are kept for claims of given names.
                items:
                  description: FixedAddress is the address for claims of one name.
                  properties:
                    address:
                      description: |-
                        Address is in the pool's subnet or NetBox prefix. It need not be among
                        the pool's Addresses.
                      type: string
                    claimName:
                      description: ClaimName is the name of the IPAddressClaim.
                      minLength: 1
                      type: string
                    namespace:
                      description: Namespace is the claim's. Only a GlobalIPPool needs
                        it.
                      type: string
                  required:
                  - address
                  - claimName
                  type: object
                maxItems: 2000
                type: array
              gateway:
                description: Gateway is passed on to machines, and never handed out.
                type: string
              netbox:
                description: NetBox has NetBox choose the addresses, in place of Addresses.
                properties:
                  hashField:
                    description: |-
                      HashField is the custom field for the marks, by default
                      netboxOperatorRestorationHash.
                    maxLength: 50
                    type: string
                  instance:
                    description: |-
                      Instance goes into the marks on NetBox's objects. Choose a name that no
                      other management cluster on this NetBox uses; it moves with the pool.
                    maxLength: 253
                    minLength: 1
                    type: string
                  prefix:
                    description: Prefix is the CIDR of the prefix to take addresses
                      from.
                    maxLength: 64
                    minLength: 1
                    type: string
                  secretName:
                    description: |-
                      SecretName names a Secret in an IPPool's namespace, with the keys url,
                      token and, if needed, ca.crt. A GlobalIPPool has none, and uses the
                      controller's NetBox.
                    maxLength: 253
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: must be the name of a Secret, in lower case and without
                        a namespace
                      rule: self.trim().matches('^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$')
                  tenant:
                    description: Tenant names the tenant of the addresses.
                    maxLength: 100
                    type: string
                  vrf:
                    description: |-
                      VRF names the prefix's VRF. Without it the prefix is the one in the
                      global table, or else the only one.
                    maxLength: 100
                    type: string
                required:
                - instance
                - prefix
                type: object
                x-kubernetes-validations:
                - message: netbox is immutable, since it identifies the addresses
                    in NetBox; make another pool
                  rule: self == oldSelf
              network:
                description: |-
                  Network names a separate address space, such as a site behind NAT. Pools
                  of one network never hand out the same address, even if they overlap.
                maxLength: 253
                type: string
              prefix:
                description: Prefix is the length of the subnet's prefix, as machines
                  configure it.
                format: int32
                maximum: 128
                minimum: 0
                type: integer
              reuseDelay:
                description: |-
                  ReuseDelay is how long a released address is kept from other claims,
                  such as 90s or 1h30m.
                maxLength: 32
                pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h))+)$
                type: string
            required:
            - prefix
            type: object
            x-kubernetes-validations:
            - message: a GlobalIPPool uses the NetBox of the controller, and has no
                netbox.secretName
              rule: '!has(self.netbox) || !has(self.netbox.secretName)'
            - message: set either addresses or netbox
              rule: has(self.addresses) != has(self.netbox)
            - message: a pool cannot change between addresses and netbox; make another
                pool
              rule: has(self.netbox) == has(oldSelf.netbox)
            - message: NetBox chooses the addresses of this pool, so it cannot have
                excludedAddresses; record them in NetBox
              rule: '!has(self.netbox) || !has(self.excludedAddresses) || size(self.excludedAddresses)
                == 0'
            - message: a NetBox pool has no network; use netbox.vrf
              rule: '!has(self.netbox) || !has(self.network)'
          status:
            description: PoolStatus is what the controller has seen. No address depends
              on it.
            properties:
              addresses:
                description: Addresses counts the pool's addresses.
                properties:
                  cooling:
                    description: Cooling is how many are released and wait out the
                      reuse delay.
                    type: string
                  free:
                    description: Free is how many a new claim can get.
                    type: string
                  outOfRange:
                    description: OutOfRange is how many of its IPAddresses the pool
                      no longer covers.
                    type: string
                  reserved:
                    description: |-
                      Reserved is how many are fixed for absent claims, or taken through
                      another pool or by another user of NetBox.
                    type: string
                  total:
                    description: Total is how many addresses the pool has.
                    type: string
                  used:
                    description: Used is how many of them its IPAddresses hold, cooling
                      ones included.
                    type: string
                required:
                - cooling
                - free
                - outOfRange
                - reserved
                - total
                - used
                type: object
              conditions:
                description: Conditions are Ready and AddressesInRange.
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
              recorded:
                description: |-
                  Recorded lists the fixed addresses that the pool keeps in NetBox, and
                  former ones that are still in use.
                items:
                  description: FixedAddress is the address for claims of one name.
                  properties:
                    address:
                      description: |-
                        Address is in the pool's subnet or NetBox prefix. It need not be among
                        the pool's Addresses.
                      type: string
                    claimName:
                      description: ClaimName is the name of the IPAddressClaim.
                      minLength: 1
                      type: string
                    namespace:
                      description: Namespace is the claim's. Only a GlobalIPPool needs
                        it.
                      type: string
                  required:
                  - address
                  - claimName
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
