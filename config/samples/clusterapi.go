package samples

import _ "embed"

// ClusterAPI is a YAML file with three pools and claims on them.
//
//go:embed clusterapi.yaml
var ClusterAPI []byte
