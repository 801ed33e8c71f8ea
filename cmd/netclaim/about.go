package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/netclaim/netclaim/config/crd"
)

// groups has each domain's API group.
var groups = map[string]string{
	"netbox": "netbox.dev", "egress": "redhatcop.redhat.io", "floatingip": "openstack.repl.info",
	"ovn": "controller.cloudovn.io", "baremetal": "baremetal.netclaim.io", "clusterapi": "ipam.netclaim.io",
}

func crdsCommand() *cobra.Command {
	domains := slices.Sorted(maps.Keys(groups))
	return &cobra.Command{
		Use:       "crds [" + strings.Join(domains, "|") + "]...",
		Short:     "Print the CRDs of some domains, or of all",
		Example:   "  netclaim crds netbox | kubectl apply -f -",
		ValidArgs: domains,
		RunE: func(cmd *cobra.Command, args []string) error {
			var chosen []string
			for _, arg := range args {
				for domain := range strings.SplitSeq(arg, ",") {
					if domain = strings.ToLower(strings.TrimSpace(domain)); groups[domain] == "" {
						return fmt.Errorf("there is no domain %q; choose from %s", domain, strings.Join(domains, ", "))
					}
					chosen = append(chosen, domain)
				}
			}
			return fs.WalkDir(crd.FS, ".", func(name string, file fs.DirEntry, err error) error {
				wanted := slices.ContainsFunc(chosen, func(domain string) bool { return strings.HasPrefix(name, groups[domain]+"_") })
				if err != nil || file.IsDir() || len(chosen) > 0 && !wanted {
					return err
				}
				data, err := crd.FS.ReadFile(name)
				if err == nil {
					_, err = fmt.Fprintf(cmd.OutOrStdout(), "---\n%s", bytes.TrimPrefix(data, []byte("---\n")))
				}
				return err
			})
		},
	}
}

func version() string {
	module := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		module = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", module, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, which Go takes from the module or the checkout",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "netclaim", version())
			return err
		},
	}
}

// addCompletion adds cobra's command. Left to itself, that answers an unknown
// shell with success and its help, which the caller then runs as a script.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Args = cobra.ArbitraryArgs
	completion.RunE = func(*cobra.Command, []string) error {
		return errors.New("say which shell: bash, zsh, fish or powershell")
	}
}
