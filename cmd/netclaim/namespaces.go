package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
)

// A namespaceList is the value of --namespaces. It refuses an empty name, which
// would mean all of them.
type namespaceList []string

// offer is only for a domain that needs no view of other namespaces.
func (l *namespaceList) offer(cmd *cobra.Command) {
	cmd.Flags().Var(l, "namespaces", "serve only these, with commas between; no other process may serve any of them")
}

func (l *namespaceList) String() string { return strings.Join(*l, ",") }
func (*namespaceList) Type() string     { return "names" }

func (l *namespaceList) Set(value string) error {
	for name := range strings.SplitSeq(strings.TrimRight(value, ", "), ",") {
		if name = strings.ToLower(strings.TrimSpace(name)); len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("%q is not the name of a namespace", name)
		}
		if !slices.Contains(*l, name) {
			*l = append(*l, name)
		}
	}
	return nil
}
