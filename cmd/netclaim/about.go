package main

import (
	"bytes"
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
		Args:      cobra.OnlyValidArgs,
		RunE: func(cmd *cobra.Command, chosen []string) error {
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

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, which Go takes from the module or the checkout",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			version := "(devel)"
			if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
				version = info.Main.Version
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "netclaim %s %s %s/%s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
