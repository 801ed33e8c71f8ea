// Package samples holds sample resources.
package samples

import _ "embed"

// NetBox is a YAML file with claims of all three kinds.
//
//go:embed netbox.yaml
var NetBox []byte
