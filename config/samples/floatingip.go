package samples

import _ "embed"

// FloatingIP is a YAML file with a Set, a FloatingIP and an Associate.
//
//go:embed floatingip.yaml
var FloatingIP []byte
