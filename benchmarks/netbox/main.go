// Command netbox measures an operator for the netbox.dev kinds from the
// outside. It starts a kube-apiserver, runs the operator's binary against it
// and a NetBox, and counts the requests to both.
//
//	go run ./netbox [flags] OPERATOR [ARGUMENT...]
//
// NETBOX_TEST_URL and NETBOX_TEST_TOKEN name the NetBox; without them it is
// the simulator. It needs the hash field, and nothing within 198.18.0.0/15,
// which the loads fill and empty again.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"text/tabwriter"

	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
)

func main() {
	scale := flag.Float64("scale", 1, "factor on the size of every load")
	only := flag.String("run", "", "regular expression for the loads to run")
	flag.Parse()
	pattern, err := regexp.Compile(*only)
	if err == nil && flag.NArg() == 0 {
		err = errors.New("name the operator's binary and its arguments")
	}
	if err == nil {
		err = run(signals.SetupSignalHandler(), flag.Args(), *scale, pattern)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "netbox:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, command []string, scale float64, only *regexp.Regexp) (err error) {
	r, err := newRig(ctx, command)
	defer func() { err = errors.Join(err, r.close()) }()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintf(table, "NetBox %s\tclaims\tNetBox requests\tKubernetes writes\ttime\t\n", r.version)
	r.report = func(name string, claims int, c cost, remark string) {
		n := float64(claims)
		fmt.Fprintf(table, "%s\t%d\t%d (%.2f each)\t%d (%.2f each)\t%.2f s\t%s\n",
			name, claims, c.requests, float64(c.requests)/n, c.writes, float64(c.writes)/n, c.time.Seconds(), remark)
	}
	for _, l := range loads {
		if !only.MatchString(l.name) {
			continue
		}
		if err := errors.Join(l.run(r, ctx, max(1, int(float64(l.size)*scale))), r.reset(context.WithoutCancel(ctx))); err != nil {
			return fmt.Errorf("%s: %w", l.name, err)
		}
	}
	return nil
}
