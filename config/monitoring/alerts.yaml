apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: netclaim
spec:
  groups:
    - name: netclaim
      rules:
        # Shards each report their part of a NetBox prefix. Sets, Pooldefs and
        # quotas are meant to be full.
        - alert: NetclaimPoolNearlyFull
          expr: |
            sum by (kind, resource_namespace, name, of) (netclaim_pool_used{kind!~"FloatingIPSet|Pooldef|PoolUser"})
              / max by (kind, resource_namespace, name, of) (netclaim_pool_size) > 0.9
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.kind }} {{ with $labels.resource_namespace }}{{ . }}/{{ end }}{{ $labels.name }} ({{ $labels.of }}) is {{ $value | humanizePercentage }} full"
            description: Enlarge it or free some of it. When it is full, new claims wait.
        - alert: NetclaimResourceStuck
          expr: time() - min by (kind, resource_namespace, name) (netclaim_not_ready_since_timestamp_seconds) > 15 * 60
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.kind }} {{ with $labels.resource_namespace }}{{ . }}/{{ end }}{{ $labels.name }} has not been Ready for {{ $value | humanizeDuration }}"
            description: The command `netclaim status` says why.
        # Two domains use NetBox, and one's successes must not hide the other's failures.
        - alert: NetclaimBackendFailing
          expr: |
            sum by (namespace, pod, backend) (rate(netclaim_backend_requests_total{result=~"failed|unauthorized"}[5m]))
              / sum by (namespace, pod, backend) (rate(netclaim_backend_requests_total[5m])) > 0.5
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value | humanizePercentage }} of the requests from {{ $labels.namespace }}/{{ $labels.pod }} to {{ $labels.backend }} fail"
            description: Check that it is up and accepts the credentials. What has been handed out stays; changes wait.
