{{- $any := false }}
{{- range $name := list "netbox" "egress" "floatingip" "ovn" "baremetal" "clusterapi" }}
{{- $own := get $.Values $name }}
{{- if $own.enabled }}
{{- $any = true }}
{{- $domain := dict "name" $name "root" $ "values" (mergeOverwrite (deepCopy $.Values.defaults) $own) }}
{{- if and $domain.values.namespaces (not (has $name (list "netbox" "floatingip"))) }}
{{- fail (printf "%s must see all namespaces; only netbox and floatingip take a list" $name) }}
{{- end }}
{{- $namespaces := list }}
{{- range $domain.values.namespaces }}
{{- $namespaces = trim . | lower | append $namespaces | uniq }}
{{- end }}
{{- $_ := set $domain.values "namespaces" $namespaces }}
{{- if $.Values.installCRDs }}
{{- include "netclaim.crds" $domain }}
{{- end }}
{{- include "netclaim.rbac" $domain }}
{{- include "netclaim.deployment" $domain }}
{{- end }}
{{- end }}
{{- if not $any }}
{{- fail "enable at least one domain, as with --set egress.enabled=true" }}
{{- end }}
