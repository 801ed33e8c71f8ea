// Package crd holds the CustomResourceDefinitions of every kind.
package crd

import "embed"

// FS has one YAML file for each definition, at its root.
//
//go:embed *.yaml
var FS embed.FS
