package rig

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"text/tabwriter"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/netclaim/netclaim/controllers/controllertest"
)

// Main is a driver's main function. It reads the command line,
//
//	DRIVER [-scale FACTOR] [-run PATTERN] OPERATOR [ARGUMENT...]
//
// starts the control plane, calls loads, and prints what they reported.
func Main(plane *controllertest.ControlPlane, loads func(context.Context, *Rig) error) {
	r := &Rig{Plane: plane, table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	flag.Float64Var(&r.scale, "scale", 1, "factor on the size of every load")
	flag.Func("run", "regular expression for the loads to run", func(s string) (err error) {
		r.only, err = regexp.Compile(s)
		return err
	})
	flag.Parse()
	err := errors.New("name the operator's binary and its arguments")
	if r.Command = flag.Args(); len(r.Command) > 0 {
		if err = r.start(); err == nil {
			err = loads(signals.SetupSignalHandler(), r)
		}
		err = errors.Join(err, r.table.Flush(), r.close())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		os.Exit(1)
	}
}

// Load calls run with the scaled size, unless the command line leaves it out.
func (r *Rig) Load(name string, size int, run func(n int) error) error {
	if r.only != nil && !r.only.MatchString(name) {
		return nil
	}
	if err := run(max(1, int(float64(size)*r.scale))); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// Header starts the table. If backend, a column's title, is empty, that column
// has the reads from Kubernetes.
func (r *Rig) Header(title, unit, backend string) {
	if r.hasBackend = backend != ""; !r.hasBackend {
		backend = "Kubernetes reads"
	}
	fmt.Fprintf(r.table, "%s\t%s\t%s\tKubernetes writes\ttime\t\n", title, unit, backend)
}

// Report adds a row for a load of n units.
func (r *Rig) Report(name string, n int, c Cost, remark string) {
	requests := c.Reads
	if r.hasBackend {
		requests = c.Requests
	}
	fmt.Fprintf(r.table, "%s\t%d\t%d (%.2f each)\t%d (%.2f each)\t%.2f s\t%s\n",
		name, n, requests, float64(requests)/float64(n), c.Writes, float64(c.Writes)/float64(n), c.Time.Seconds(), remark)
}

// Each calls f for 0 to n-1, as concurrently as helps.
func Each(n int, f func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(64)
	for i := range n {
		group.Go(func() error { return f(i) })
	}
	return group.Wait()
}
