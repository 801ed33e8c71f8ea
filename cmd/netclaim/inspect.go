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
	apierrors "k8s.io/apimachinery/pkg/api/errors"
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
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	names.Timeout.Description = "how long to wait for a request, such as 5s; 0 means a minute"
	clientcmd.BindOverrideFlags(&in.overrides, flags, names)
	flags.StringVar(&in.rules.ExplicitPath, "kubeconfig", "", "path of the kubeconfig file")
	flags.StringVarP(&in.output, "output", "o", "", "json, in place of tables")
	flags.BoolVarP(&in.all, "all-namespaces", "A", false, "read all namespaces, which is the default")
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return in
}

// inspect calls show with what could be read, and fails if that was not all.
func (in *inspector) inspect(ctx context.Context, show func(*inventory.Inventory) error) error {
	if in.output != "" && !strings.EqualFold(in.output, "json") {
		return fmt.Errorf("--output %q: there is only json", in.output)
	}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(in.rules, &in.overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return errors.New("no cluster is configured; pass --kubeconfig or --context, or set KUBECONFIG")
	} else if err != nil {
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
	if namespace != "" {
		// A misspelt one would look healthy. Not everyone may ask, though.
		if _, err := get(ctx, "/api/v1/namespaces/"+namespace); apierrors.IsNotFound(err) {
			return err
		}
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
	cmd := &cobra.Command{Use: "whois ADDRESS", Short: "Show who holds an address, or the prefix or range around it"}
	in := newInspector(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("give one IP address, as in: netclaim whois 192.0.2.1")
		}
		addr, err := addressIn(args[0])
		if err != nil {
			return err
		}
		return in.inspect(cmd.Context(), func(inv *inventory.Inventory) error {
			switch holdings := inv.Whois(addr.WithZone("")); {
			case in.output != "":
				return printJSON(cmd.OutOrStdout(), holdings)
			case len(holdings) > 0:
				return inventory.PrintHoldings(cmd.OutOrStdout(), holdings)
			case inv.Incomplete:
				return fmt.Errorf("no resource that could be read holds %s", addr)
			}
			return fmt.Errorf("no resource holds %s", addr)
		})
	}
	return cmd
}

// addressIn reads an address as logs and statuses show it: alone, with a prefix
// length, or with a port.
func addressIn(text string) (netip.Addr, error) {
	trimmed := strings.TrimSpace(text)
	if prefix, err := netip.ParsePrefix(trimmed); err == nil {
		return prefix.Addr(), nil
	}
	if socket, err := netip.ParseAddrPort(trimmed); err == nil {
		return socket.Addr(), nil
	}
	addr, err := netip.ParseAddr(strings.Trim(trimmed, "[]"))
	if err != nil {
		return addr, fmt.Errorf("%q is not an IP address", text)
	}
	return addr, nil
}
