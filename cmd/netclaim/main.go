// Command netclaim runs the reference controllers, and shows what they have
// handed out. Installed as kubectl-netclaim, it is a plugin for kubectl.
package main

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
)

func main() {
	// The controllers mostly wait, and their pods' memory limits are tight.
	collectAt(50)
	root := &cobra.Command{
		Use:           "netclaim",
		Short:         "Controllers that hand out network resources on Kubernetes",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(runCommand(), statusCommand(), whoisCommand(), crdsCommand(), versionCommand())
	root.SetVersionTemplate("netclaim {{.Version}}\n")
	addCompletion(root)
	if err := root.ExecuteContext(signals.SetupSignalHandler()); err != nil {
		fmt.Fprintln(os.Stderr, "netclaim:", err)
		os.Exit(1)
	}
}

// collectAt sets the garbage collector's target, unless GOGC does.
func collectAt(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
