{{- /*
A shard's role is bound for the whole cluster, and a policy keeps its writes to its
namespaces. A RoleBinding would go with a deleted namespace, before the shard has
released what is in it, and the shard could then not start.
*/}}
{{- define "netclaim.shard" }}
{{- $name := printf "%s-shard-%s" .account .namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
rules: {{- toYaml .role.rules | nindent 2 }}
{{- /* One binding would do, but this way Helm lets only one release have a namespace. */}}
{{- range .namespaces }}
{{- include "netclaim.binding" (dict "name" (printf "%s-serves-%v" $.account .) "kind" "ClusterRole" "role" $name "account" $.account "namespace" $.namespace) }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
spec:
  matchConstraints:
    resourceRules:
      {{- range .role.rules }}
      {{- if without .verbs "get" "list" "watch" }}
      - {apiGroups: {{ toJson .apiGroups }}, apiVersions: ["*"], operations: ["*"], resources: {{ toJson .resources }}}
      {{- end }}
      {{- end }}
  matchConditions:
    - name: shard
      expression: request.userInfo.username == "system:serviceaccount:{{ .namespace }}:{{ .account }}"
  validations:
    # The events in its own namespace are about its lease.
    - expression: >-
        request.namespace in {{ toStrings .namespaces | toJson }} ||
        request.namespace == {{ quote .namespace }} && request.resource.resource == "events"
      reason: Forbidden
      message: this shard does not serve the namespace
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}

{{- /* Refuses a shard beside a release that serves all namespaces, and the reverse. */}}
{{- define "netclaim.alone" }}
{{- $account := printf "netclaim-%s" .name }}
{{- range (lookup "rbac.authorization.k8s.io/v1" "ClusterRoleBinding" "" "").items }}
{{- $rival := ternary (eq .metadata.name $account) (hasPrefix (printf "%s-serves-" $account) .metadata.name) (not (empty $.values.namespaces)) }}
{{- range ternary .subjects list $rival }}
{{- if ne .namespace $.root.Release.Namespace }}
{{- fail (printf "%s in namespace %s would serve the same resources; give each a list in %s.namespaces, or remove one" $account .namespace $.name) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
