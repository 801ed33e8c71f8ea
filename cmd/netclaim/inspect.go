package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/netclaim/netclaim/internal/inventory"
)

// An inspector has kubectl's flags, for the commands that only read.
type inspector struct {
	rules     *clientcmd.ClientConfigLoadingRules
	overrides clientcmd.ConfigOverrides
	output    string
	all       bool
}

func newInspector(cmd *cobra.Command) *inspector {
	in := &inspector{rules: clientcmd.NewDefaultClientConfigLoadingRules()}
	flags, names := cmd.Flags(), clientcmd.RecommendedConfigOverrideFlags("")
	names.ContextOverrideFlags.Namespace.Description = "leave out the namespaced resources of all other namespaces"
	clientcmd.BindOverrideFlags(&in.overrides, flags, names)
	flags.StringVar(&in.rules.ExplicitPath, "kubeconfig", "", "path of the kubeconfig file")
	flags.StringVarP(&in.output, "output", "o", "", "json, in place of tables")
	flags.BoolVarP(&in.all, "all-namespaces", "A", false, "read all namespaces, which is the default")
	return in
}

// inspect calls show with what could be read, and fails if that was not all.
func (in *inspector) inspect(ctx context.Context, show func(*inventory.Inventory) error) error {
	if in.output != "" && !strings.EqualFold(in.output, "json") {
		return fmt.Errorf("--output %q: there is only json", in.output)
	}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(in.rules, &in.overrides).ClientConfig()
	if err != nil {
		return err
	}
	if config.QPS = -1; config.Timeout == 0 {
		config.Timeout = time.Minute
	}
	server, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	get := func(ctx context.Context, path string) ([]byte, error) {
		result := server.RESTClient().Get().AbsPath(path).Do(ctx)
		data, _ := result.Raw() // Error has the server's own message
		return data, result.Error()
	}
	if _, err := get(ctx, "/version"); err != nil {
		return fmt.Errorf("cannot reach Kubernetes: %w", err)
	}
	namespace := strings.TrimSpace(in.overrides.Context.Namespace)
	if problems := validation.IsDNS1123Label(namespace); in.all {
		namespace = ""
	} else if namespace != "" && len(problems) > 0 {
		return fmt.Errorf("--namespace %q: %s", namespace, problems[0])
	}
	inv, err := inventory.Take(ctx, get, namespace)
	if err != nil {
		err = fmt.Errorf("the answer is incomplete:\n%w", err)
	}
	return errors.Join(show(inv), err)
}

func printJSON[T any](out io.Writer, value T) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show how full every pool is, and all that is not Ready", Args: cobra.NoArgs}
	in := newInspector(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return in.inspect(cmd.Context(), func(inv *inventory.Inventory) error {
			if in.output != "" {
				return printJSON(cmd.OutOrStdout(), inv)
			}
			return inv.Print(cmd.OutOrStdout())
		})
	}
	return cmd
}

func whoisCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "whois ADDRESS", Short: "Show who holds an address, or the prefix or range around it", Args: cobra.ExactArgs(1)}
	in := newInspector(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		text, _, _ := strings.Cut(strings.TrimSpace(args[0]), "/")
		addr, err := netip.ParseAddr(text)
		if err != nil {
			return fmt.Errorf("%q is not an IP address", args[0])
		}
		return in.inspect(cmd.Context(), func(inv *inventory.Inventory) error {
			switch holdings := inv.Whois(addr.WithZone("")); {
			case in.output != "":
				return printJSON(cmd.OutOrStdout(), holdings)
			case len(holdings) > 0:
				return inventory.PrintHoldings(cmd.OutOrStdout(), holdings)
			}
			return fmt.Errorf("no resource holds %s", addr)
		})
	}
	return cmd
}
