package samples

import _ "embed"

// Egress is a YAML file with a pool and two namespaces, one of them pinned.
//
//go:embed egress.yaml
var Egress []byte
