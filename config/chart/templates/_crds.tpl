{{- /*
A domain's CRDs are those whose group its role names. One that exists is left alone, unless this release made it.
In a folder named crds, Helm would apply those of all domains, also over another operator's.
*/}}
{{- define "netclaim.crds" }}
{{- $role := .root.Files.Get (printf "rbac/%s/role.yaml" .name) }}
{{- range $path, $_ := .root.Files.Glob "crd/*.yaml" }}
{{- $file := base $path | trimSuffix ".yaml" | split "_" }}
{{- if contains (printf "- %s\n" $file._0) $role }}
{{- $found := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" (printf "%s.%s" $file._1 $file._0) }}
{{- $owner := dig "metadata" "annotations" dict $found }}
{{- if or (not $found) (and (eq (get $owner "meta.helm.sh/release-name") $.root.Release.Name) (eq (get $owner "meta.helm.sh/release-namespace") $.root.Release.Namespace)) }}
---
{{ $.root.Files.Get $path | trimPrefix "---\n" | replace "\nmetadata:\n  annotations:\n" "\nmetadata:\n  annotations:\n    helm.sh/resource-policy: keep\n" }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
