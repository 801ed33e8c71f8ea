{{- define "netclaim.deployment" }}
{{- $name := printf "netclaim-%s" .name }}
{{- $namespace := .root.Release.Namespace }}
{{- $proxy := eq .name "baremetal" }}
{{- $labels := dict "app.kubernetes.io/name" "netclaim" "app.kubernetes.io/component" .name | toYaml }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ $namespace }}
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: {{ .values.replicas }}
  {{- if $proxy }}
  # Only the leader is ready, so a rolling update would never end.
  strategy:
    type: Recreate
  {{- end }}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      {{- with .root.Values.imagePullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .values.nodeSelector }}
      nodeSelector: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .values.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: netclaim
          image: {{ printf "%s:%s" .root.Values.image.repository (.root.Values.image.tag | default .root.Chart.AppVersion) | quote }}
          args:
            - run
            - {{ .name }}
            - --leader-elect
            - --metrics-bind-address=:8080
            - --metrics-secure
            {{- if has .name (list "netbox" "floatingip" "ovn") }}
            - {{ .values.instance | default .root.Values.instance | required (printf "%s needs a name for this cluster: --set instance=NAME" .name) | printf "--instance=%s" | quote }}
            {{- end }}
            {{- with .values.namespaces }}
            - {{ join "," . | printf "--namespaces=%s" | quote }}
            {{- end }}
            {{- if $proxy }}
            - {{ .values.proxyAddress | default (printf "%s.%s.svc:8443" $name $namespace) | printf "--proxy-address=%s" | quote }}
            - --proxy-cert=/etc/netclaim/tls.crt
            - --proxy-key=/etc/netclaim/tls.key
            {{- end }}
            {{- range .values.args }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            {{- with .values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          envFrom:
            - secretRef:
                name: {{ $name }}
                optional: true
          ports:
            - name: metrics
              containerPort: 8080
            - name: probes
              containerPort: 8081
          livenessProbe:
            httpGet:
              path: /healthz
              port: probes
            initialDelaySeconds: 30
          readinessProbe:
            httpGet:
              path: /readyz
              port: probes
          resources: {{- toYaml .values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: files
              mountPath: /etc/netclaim
              readOnly: true
      volumes:
        - name: files
          secret:
            secretName: {{ $name }}-files
            optional: {{ not $proxy }}
{{- if $proxy }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ $namespace }}
  labels: {{- $labels | nindent 4 }}
spec:
  type: {{ .values.serviceType }}
  selector: {{- $labels | nindent 4 }}
  ports:
    - name: redfish
      port: 8443
{{- end }}
{{- end }}
