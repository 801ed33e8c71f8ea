package samples

import _ "embed"

// OVN is a YAML file with an underlay network, two VPCs, their subnets and a
// route table.
//
//go:embed ovn.yaml
var OVN []byte
