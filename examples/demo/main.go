// Command demo starts a kube-apiserver and simulated backends on loopback, and
// has each domain's controllers serve its samples. Run it with `make demo`.
//
//	demo [-stay] [PART...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
)

// A part shows one domain.
type part struct {
	name string
	// crds and moduleCRDs are other projects' kinds that it needs.
	crds        fs.FS
	moduleCRDs  map[string][]string
	addToScheme func(*runtime.Scheme) error
	run         func(context.Context, *stage) error
}

var parts = []part{netboxPart, egressPart, floatingipPart, ovnPart, baremetalPart, clusterapiPart}

func main() {
	stay := flag.Bool("stay", false, "stay up until interrupted, for kubectl")
	flag.Parse()
	if err := run(signals.SetupSignalHandler(), flag.Args(), *stay); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, names []string, stay bool) (err error) {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	var types runtime.SchemeBuilder
	plane := &controllertest.ControlPlane{CRDs: crd.FS, ModuleCRDs: map[string][]string{}, AddToScheme: types.AddToScheme}
	for _, p := range chosen {
		types.Register(p.addToScheme)
		plane.MoreCRDs = append(plane.MoreCRDs, p.crds)
		maps.Copy(plane.ModuleCRDs, p.moduleCRDs)
	}
	fmt.Println("Starting kube-apiserver.")
	s := &stage{ControlPlane: plane}
	ctx, s.fail = context.WithCancelCause(ctx)
	defer func() { err = errors.Join(err, s.end()) }()
	if err := plane.Start(); err != nil {
		return err
	}
	for _, p := range chosen {
		fmt.Printf("\n== %s ==\n\n", p.name)
		if err := p.run(ctx, s); err != nil {
			return fmt.Errorf("%s: %w", p.name, errors.Join(err, context.Cause(ctx)))
		}
	}
	if stay {
		return s.stayUp(ctx)
	}
	return nil
}

// choose returns the named parts, or all.
func choose(names []string) (chosen []part, err error) {
	if len(names) == 0 {
		return parts, nil
	}
	for _, name := range names {
		i := slices.IndexFunc(parts, func(p part) bool { return p.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no part %q; the parts are named like the commands of `netclaim run`", name)
		}
		chosen = append(chosen, parts[i])
	}
	return chosen, nil
}
