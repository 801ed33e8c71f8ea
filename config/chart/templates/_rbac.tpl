{{- /* The roles are those in config/rbac. One for tenants is installed but not bound. */}}
{{- define "netclaim.rbac" }}
{{- $account := printf "netclaim-%s" .name }}
{{- $namespace := .root.Release.Namespace }}
{{- if has .name (list "netbox" "floatingip") }}
{{- include "netclaim.alone" . }}
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account }}
  namespace: {{ $namespace }}
{{- range $path, $_ := .root.Files.Glob (printf "rbac/%s/*.yaml" .name) }}
{{- $role := $.root.Files.Get $path | fromYaml }}
{{- if and $.values.namespaces (eq $role.kind "ClusterRole") }}
{{- include "netclaim.shard" (dict "role" $role "namespaces" $.values.namespaces "account" $account "namespace" $namespace) }}
{{- continue }}
{{- end }}
{{- if eq $role.kind "Role" }}
{{- $_ := set $role.metadata "namespace" $namespace }}
{{- end }}
---
{{ toYaml $role }}
{{- if not (hasSuffix "-tenant" $role.metadata.name) }}
{{- include "netclaim.binding" (dict "name" $role.metadata.name "kind" $role.kind "role" $role.metadata.name "account" $account "namespace" $namespace) }}
{{- end }}
{{- end }}
{{- /* This lets it ask whether a caller may read its metrics. */}}
{{- include "netclaim.binding" (dict "name" (printf "%s-metrics-auth-%s" $account $namespace) "kind" "ClusterRole" "role" "system:auth-delegator" "account" $account "namespace" $namespace) }}
{{- end }}

{{- define "netclaim.binding" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
metadata:
  name: {{ .name }}
  {{- if eq .kind "Role" }}
  namespace: {{ quote .namespace }}
  {{- end }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ .kind }}
  name: {{ .role }}
subjects:
  - kind: ServiceAccount
    name: {{ .account }}
    namespace: {{ .namespace }}
{{- end }}
