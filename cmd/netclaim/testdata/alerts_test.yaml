# For `promtool test rules`. The test writes the rule files beside it.
rule_files: [alerts.yaml, egress-alerts.yaml]
tests:
  - name: a pool fills up, also between shards, and a healthy Set is no alarm
    interval: 1m
    input_series:
      - {series: 'netclaim_pool_size{pod="a",kind="ParentPrefix",name="10.0.0.0/24",of="claimed prefixes"}', values: 256x20}
      - {series: 'netclaim_pool_size{pod="b",kind="ParentPrefix",name="10.0.0.0/24",of="claimed prefixes"}', values: 256x20}
      - {series: 'netclaim_pool_used{pod="a",kind="ParentPrefix",name="10.0.0.0/24",of="claimed prefixes"}', values: 128x20}
      - {series: 'netclaim_pool_used{pod="b",kind="ParentPrefix",name="10.0.0.0/24",of="claimed prefixes"}', values: 112x20}
      - {series: 'netclaim_pool_size{kind="IPPool",name="roomy"}', values: 10x20}
      - {series: 'netclaim_pool_used{kind="IPPool",name="roomy"}', values: 9x20}
      - {series: 'netclaim_pool_size{kind="FloatingIPSet",name="edge"}', values: 3x20}
      - {series: 'netclaim_pool_used{kind="FloatingIPSet",name="edge"}', values: 3x20}
    alert_rule_test:
      - {alertname: NetclaimPoolNearlyFull, eval_time: 14m}
      - alertname: NetclaimPoolNearlyFull
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, kind: ParentPrefix, name: 10.0.0.0/24, of: claimed prefixes}
            exp_annotations:
              summary: ParentPrefix 10.0.0.0/24 (claimed prefixes) is 93.75% full
              description: Enlarge it or free some of it. When it is full, new claims wait.
  - name: a resource stays stuck through a new leader and a new reason
    interval: 1m
    input_series:
      - {series: 'netclaim_not_ready_since_timestamp_seconds{pod="a",kind="Subnet",resource_namespace="ns",name="s",reason="A"}', values: 60x10 stale}
      - {series: 'netclaim_not_ready_since_timestamp_seconds{pod="b",kind="Subnet",resource_namespace="ns",name="s",reason="B"}', values: _x12 60x10}
    alert_rule_test:
      - {alertname: NetclaimResourceStuck, eval_time: 15m}
      - alertname: NetclaimResourceStuck
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: warning, kind: Subnet, resource_namespace: ns, name: s}
            exp_annotations:
              summary: Subnet ns/s has not been Ready for 16m 0s
              description: The command `netclaim status` says why.
  - name: failures count, whatever another pod gets, and refusals do not
    interval: 1m
    input_series:
      - {series: 'netclaim_backend_requests_total{namespace="ns",pod="a",backend="netbox",result="failed"}', values: 0+3x20}
      - {series: 'netclaim_backend_requests_total{namespace="ns",pod="a",backend="netbox",result="ok"}', values: 0+1x20}
      - {series: 'netclaim_backend_requests_total{namespace="ns",pod="b",backend="netbox",result="ok"}', values: 0+99x20}
      - {series: 'netclaim_backend_requests_total{backend="ovn",result="refused"}', values: 0+3x20}
      - {series: 'netclaim_backend_requests_total{backend="ovn",result="failed"}', values: 0x20}
    alert_rule_test:
      - alertname: NetclaimBackendFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: ns, pod: a, backend: netbox}
            exp_annotations:
              summary: 75% of the requests from ns/a to netbox fail
              description: Check that it is up and accepts the credentials. What has been handed out stays; changes wait.
