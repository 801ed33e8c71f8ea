resources: [generated.yaml]
