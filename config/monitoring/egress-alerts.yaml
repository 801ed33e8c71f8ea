apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: egressip-utilization
spec:
  groups:
    - name: egress-node-capacity
      rules:
        - alert: HighEgressIPUtilization
          expr: egressip_ip_allocated / egressip_ip_capacity > 0.8
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Node {{ $labels.node }} has little room for egress addresses
            description: Add a node to its group in EgressIPAM {{ $labels.egressipam }}, or a failover may leave addresses unplaced.
        - alert: ExtremelyHighEgressIPUtilization
          expr: egressip_ip_allocated / egressip_ip_capacity > 0.95
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: Node {{ $labels.node }} has almost no room for egress addresses
            description: Add a node to its group in EgressIPAM {{ $labels.egressipam }}. An address without a node drops its traffic.
