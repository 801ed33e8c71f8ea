// Package capicrd holds the CustomResourceDefinitions of Cluster API's Cluster,
// IPAddressClaim and IPAddress, for tests. They are generated from its v1beta2
// Go types; a real cluster gets its own from clusterctl.
package capicrd

import "embed"

// FS has one YAML file for each definition, at its root.
//
//go:embed *.yaml
var FS embed.FS
