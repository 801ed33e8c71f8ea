{{- $any := false }}
{{- range $name := list "netbox" "egress" "floatingip" "ovn" "baremetal" "clusterapi" }}
{{- $own := get $.Values $name }}
{{- if $own.enabled }}
{{- $any = true }}
{{- $domain := dict "name" $name "root" $ "values" (mergeOverwrite (deepCopy $.Values.defaults) $own) }}
{{- include "netclaim.rbac" $domain }}
{{- include "netclaim.deployment" $domain }}
{{- end }}
{{- end }}
{{- if not $any }}
{{- fail "enable at least one domain, as with --set egress.enabled=true" }}
{{- end }}
