---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: baremetaldefs.baremetal.netclaim.io
spec:
  group: baremetal.netclaim.io
  names:
    kind: Baremetaldef
    listKind: BaremetaldefList
    plural: baremetaldefs
    singular: baremetaldef
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.lease.user
      name: User
      type: string
    - jsonPath: .status.lease.pool.name
      name: Pool
      type: string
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
        description: |-
          A Baremetaldef is one server of the inventory, and its labels describe the
          hardware. It counts only in the broker's namespace.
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
            description: BaremetaldefSpec describes a server.
            properties:
              bmc:
                description: BMC says how to reach the server's controller. No tenant
                  sees it.
                properties:
                  address:
                    description: |-
                      Address is DRIVER://HOST[:PORT]/redfish/v1/Systems/ID. The driver is
                      redfish, redfish-virtualmedia or redfish-uefihttp, and may end in +http.
                    maxLength: 1024
                    type: string
                  caBundle:
                    description: CABundle holds PEM certificates that replace the
                      system's roots.
                    type: string
                  credentialsName:
                    description: |-
                      CredentialsName is a Secret beside this resource, with the keys username
                      and password.
                    minLength: 1
                    type: string
                  disableCertificateVerification:
                    description: DisableCertificateVerification accepts any certificate
                      from the BMC.
                    type: boolean
                required:
                - address
                - credentialsName
                type: object
              bootMACAddress:
                description: BootMACAddress is the address of the interface that the
                  server boots from.
                maxLength: 64
                type: string
              bootMode:
                description: BootMode is copied to the BareMetalHost.
                enum:
                - UEFI
                - UEFISecureBoot
                - legacy
                type: string
              interfaces:
                description: Interfaces are the names that go into the network annotation.
                items:
                  maxLength: 64
                  type: string
                maxItems: 256
                type: array
              reclaim:
                default: Auto
                description: Reclaim is Manual to quarantine the server after every
                  release.
                enum:
                - Auto
                - Manual
                type: string
              rootDeviceHints:
                description: RootDeviceHints are copied to the BareMetalHost.
                properties:
                  deviceName:
                    type: string
                  hctl:
                    type: string
                  minSizeGigabytes:
                    minimum: 0
                    type: integer
                  model:
                    type: string
                  rotational:
                    type: boolean
                  serialNumber:
                    type: string
                  vendor:
                    type: string
                  wwn:
                    type: string
                  wwnVendorExtension:
                    type: string
                  wwnWithExtension:
                    type: string
                type: object
              unschedulable:
                description: Unschedulable keeps the server from being lent. It ends
                  no lease.
                type: boolean
            required:
            - bmc
            - bootMACAddress
            type: object
          status:
            description: BaremetaldefStatus says who has a server.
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
              identities:
                description: |-
                  Identities are the system's address and the boot MAC address, but for one
                  that another server had first. They decide among duplicates after a restart.
                items:
                  type: string
                type: array
              lease:
                description: Lease is the only record of who has the server.
                properties:
                  cleaningDisabled:
                    description: |-
                      CleaningDisabled is set for good once the BareMetalHost has been seen
                      with automatedCleaningMode disabled.
                    type: boolean
                  hostUID:
                    description: HostUID is the BareMetalHost's, once that has been
                      made.
                    type: string
                  id:
                    description: ID is random, and marks the BareMetalHost and Secret
                      made for it.
                    type: string
                  passwordHash:
                    description: PasswordHash is the SHA-256 of the random password
                      for the proxy.
                    type: string
                  pool:
                    description: Pool is the Pooldef that asked.
                    properties:
                      name:
                        type: string
                      namespace:
                        type: string
                      uid:
                        description: |-
                          UID is a type that holds unique ID values, including UUIDs.  Because we
                          don't ONLY use UUIDs, this is an alias to string.  Being a type captures
                          intent and helps make sure that UIDs and names do not get conflated.
                        type: string
                    required:
                    - name
                    - namespace
                    type: object
                  problem:
                    description: Problem is what stands in the way in the pool's namespace.
                      The pool shows it.
                    properties:
                      message:
                        type: string
                      reason:
                        type: string
                    required:
                    - message
                    - reason
                    type: object
                  release:
                    description: Release is set once the lease is ending.
                    properties:
                      late:
                        description: Late means that the BareMetalHost outlived the
                          deadline.
                        type: boolean
                      orderly:
                        description: |-
                          Orderly means that the broker began it, and not someone else by deleting
                          the BareMetalHost.
                        type: boolean
                      revoked:
                        description: Revoked means that the tenant's access has ended.
                        type: boolean
                    type: object
                  serverUID:
                    description: |-
                      ServerUID is the Baremetaldef's. It differs after a restore from backup,
                      until the pool and the BareMetalHost are back too.
                    type: string
                  since:
                    description: Since is when it was granted.
                    format: date-time
                    type: string
                  user:
                    description: User is the PoolUser whose quota it counts against.
                    type: string
                  vlans:
                    additionalProperties:
                      type: string
                    description: |-
                      Vlans are the pool's, as last allowed. Unlike the annotation on the
                      BareMetalHost, they are beyond the tenant's reach.
                    type: object
                required:
                - id
                - since
                type: object
              phase:
                description: Phase sums up the lease and the quarantine.
                enum:
                - Free
                - Leased
                - Releasing
                - Quarantined
                type: string
              quarantine:
                description: Quarantine says why the server waits for an administrator.
                properties:
                  hostUID:
                    description: HostUID is the BareMetalHost's, once that has been
                      made.
                    type: string
                  id:
                    description: ID is random, and marks the BareMetalHost and Secret
                      made for it.
                    type: string
                  message:
                    type: string
                  pool:
                    description: Pool is the Pooldef that asked.
                    properties:
                      name:
                        type: string
                      namespace:
                        type: string
                      uid:
                        description: |-
                          UID is a type that holds unique ID values, including UUIDs.  Because we
                          don't ONLY use UUIDs, this is an alias to string.  Being a type captures
                          intent and helps make sure that UIDs and names do not get conflated.
                        type: string
                    required:
                    - name
                    - namespace
                    type: object
                  reason:
                    type: string
                  user:
                    description: User is the PoolUser whose quota it counts against.
                    type: string
                required:
                - id
                - message
                - reason
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
