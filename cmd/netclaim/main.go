// Command netclaim runs the reference controllers.
package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
)

func main() {
	root := &cobra.Command{
		Use:           "netclaim",
		Short:         "Controllers that hand out network resources on Kubernetes",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(runCommand())
	if err := root.ExecuteContext(signals.SetupSignalHandler()); err != nil {
		fmt.Fprintln(os.Stderr, "netclaim:", err)
		os.Exit(1)
	}
}
