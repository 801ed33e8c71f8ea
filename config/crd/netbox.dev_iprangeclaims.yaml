---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: iprangeclaims.netbox.dev
spec:
  group: netbox.dev
  names:
    kind: IpRangeClaim
    listKind: IpRangeClaimList
    plural: iprangeclaims
    shortNames:
    - iprc
    singular: iprangeclaim
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.ipRange
      name: IpRange
      type: string
    - jsonPath: .status.conditions[?(@.type=="IPRangeAssigned")].status
      name: IpRangeAssigned
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: |-
          IpRangeClaim takes a run of free addresses from a prefix in NetBox, and
          keeps it in an IpRange of the same name.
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
            description: IpRangeClaimSpec is what an IpRangeClaim asks for.
            properties:
              comments:
                description: Comments are written to NetBox's comments.
                type: string
              customFields:
                additionalProperties:
                  type: string
                description: |-
                  CustomFields sets custom fields in NetBox, each converted to its type.
                  A key that is removed here is cleared there.
                type: object
              description:
                description: Description is written to NetBox after the resource's
                  namespace and name.
                type: string
              parentPrefix:
                description: ParentPrefix is the prefix to take the range from.
                format: cidr
                type: string
                x-kubernetes-validations:
                - message: Field 'parentPrefix' is immutable
                  rule: self == oldSelf
              preserveInNetbox:
                description: |-
                  PreserveInNetbox keeps the object in NetBox when the resource is deleted,
                  so that a claim that is applied again gets the same value.
                type: boolean
              size:
                description: Size is the number of addresses.
                maximum: 50
                minimum: 2
                type: integer
                x-kubernetes-validations:
                - message: Field 'size' is immutable
                  rule: self == oldSelf
              tenant:
                description: Tenant is the name of a tenant in NetBox. Case matters.
                type: string
                x-kubernetes-validations:
                - message: Field 'tenant' is immutable
                  rule: self == oldSelf
            required:
            - parentPrefix
            - size
            type: object
          status:
            description: IpRangeClaimStatus is what an IpRangeClaim got. Its values
              are set once the child is Ready.
            properties:
              conditions:
                description: Conditions has IPRangeAssigned and Ready.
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
              endAddress:
                description: EndAddress is the last address, with its mask.
                type: string
              endAddressDotDecimal:
                description: EndAddressDotDecimal is the last address, without its
                  mask.
                type: string
              ipAddresses:
                description: IpAddresses lists every address, with its mask.
                items:
                  type: string
                type: array
              ipAddressesDotDecimal:
                description: IpAddressesDotDecimal lists every address, without its
                  mask.
                items:
                  type: string
                type: array
              ipRange:
                description: IpRange is "start-end", with masks.
                type: string
              ipRangeDotDecimal:
                description: IpRangeDotDecimal is "start-end", without masks.
                type: string
              ipRangeName:
                description: IpRangeName is the name of the child.
                type: string
              startAddress:
                description: StartAddress is the first address, with its mask.
                type: string
              startAddressDotDecimal:
                description: StartAddressDotDecimal is the first address, without
                  its mask.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
