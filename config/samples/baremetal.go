package samples

import _ "embed"

// Baremetal is a YAML file with two servers, a user, and that user's pool.
//
//go:embed baremetal.yaml
var Baremetal []byte
