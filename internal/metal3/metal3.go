// Package metal3 has the BareMetalHost CRD for this module's tests, demo and
// benchmarks. `make generate` derives it from Metal3's Go types.
package metal3

import "embed"

// CRDs holds the definition, as a *.yaml file at its root.
//
//go:embed *.yaml
var CRDs embed.FS
