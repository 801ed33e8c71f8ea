---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: egressipams.redhatcop.redhat.io
spec:
  group: redhatcop.redhat.io
  names:
    kind: EgressIPAM
    listKind: EgressIPAMList
    plural: egressipams
    singular: egressipam
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.summary.cidrs
      name: CIDRs
      type: string
    - jsonPath: .status.summary.used
      name: Used
      type: string
    - jsonPath: .status.summary.free
      name: Free
      type: string
    - jsonPath: .status.summary.problems
      name: Problems
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          An EgressIPAM is a pool of egress addresses. A namespace that names it gets
          one address from each of its CIDRs.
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
            description: EgressIPAMSpec says which addresses there are, and which
              nodes carry them.
            properties:
              cidrAssignments:
                description: |-
                  CIDRAssignments are the pool's CIDRs. Removing one takes its addresses
                  from every namespace.
                items:
                  description: A CIDRAssignment gives a CIDR to a group of nodes.
                  properties:
                    CIDR:
                      description: CIDR has the addresses. Host bits are ignored.
                        IPv6 needs OVN-Kubernetes.
                      pattern: ^(((25[0-5]|(2[0-4]|1[0-9]|[1-9])?[0-9])\.){3}(25[0-5]|(2[0-4]|1[0-9]|[1-9])?[0-9])/(3[0-2]|[12]?[0-9])|[0-9a-fA-F]{0,4}(:[0-9a-fA-F]{0,4}){2,7}/(12[0-8]|(1[01]|[1-9])?[0-9]))$
                      type: string
                    labelValue:
                      description: |-
                        LabelValue picks the nodes that have the topology label with this value,
                        which may be empty.
                      type: string
                    reservedIPs:
                      description: |-
                        ReservedIPs are addresses within the CIDR that a namespace gets only by
                        pinning them.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: set
                  required:
                  - CIDR
                  - labelValue
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - CIDR
                x-kubernetes-list-type: map
              nodeSelector:
                description: NodeSelector narrows the nodes. Empty means all.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              topologyLabel:
                description: TopologyLabel is the key of the node label that sorts
                  nodes into groups.
                type: string
            required:
            - topologyLabel
            type: object
          status:
            description: EgressIPAMStatus is what has become of a pool.
            properties:
              cidrs:
                description: |-
                  CIDRs counts the addresses of each CIDR. One that was removed from the
                  spec stays here until its addresses are withdrawn.
                items:
                  description: CIDRUsage counts the addresses of one CIDR.
                  properties:
                    cidr:
                      description: CIDR is without host bits.
                      type: string
                    free:
                      description: Free is how many more can be handed out, at most
                        2^63-1.
                      format: int64
                      type: integer
                    used:
                      description: Used is how many addresses the pool's namespaces
                        hold.
                      format: int64
                      type: integer
                  required:
                  - cidr
                  - free
                  - used
                  type: object
                type: array
              conditions:
                description: Conditions are Ready, and either ReconcileSuccess or
                  ReconcileError.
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
              problems:
                description: Problems names the first 20 namespaces that are not fully
                  served.
                items:
                  description: A Problem says why a namespace is not fully served.
                  properties:
                    message:
                      description: Message says what to change.
                      type: string
                    namespace:
                      description: Namespace is its name.
                      type: string
                    reason:
                      description: Reason is one word, as in the namespace's event.
                      type: string
                  required:
                  - message
                  - namespace
                  - reason
                  type: object
                type: array
              summary:
                description: Summary feeds the columns of kubectl get.
                properties:
                  cidrs:
                    description: CIDRs are joined by commas.
                    type: string
                  free:
                    description: Free has one count for each CIDR.
                    type: string
                  problems:
                    description: Problems is how many namespaces are not fully served.
                    format: int64
                    type: integer
                  used:
                    description: Used has one count for each CIDR.
                    type: string
                type: object
              takenOver:
                description: |-
                  TakenOver says that egressip-ipam-operator has served the pool, so that
                  entries within it may be ours although they have no mark.
                type: boolean
              unmarked:
                description: |-
                  Unmarked has, for a pool that was taken over, the ranges of the addresses
                  that are ours to withdraw although they are published without our label.
                items:
                  type: string
                type: array
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
