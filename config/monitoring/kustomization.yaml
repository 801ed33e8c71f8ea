namespace: netclaim
resources: [podmonitor.yaml, alerts.yaml, egress-alerts.yaml]
