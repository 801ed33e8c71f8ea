// Command soak runs each domain with two replicas under random load, while it
// kills leaders, restarts the API server and makes the backends misbehave. It
// fails on a duplicate, a leak, a resource that is not Ready, or a process that
// grows. Run it with `make soak`.
//
//	soak [-duration D] [-seed N] -netclaim BINARY [DOMAIN...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/netclaim/netclaim/config/clusterapi/capicrd"
	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/egress/egresstest"
	"github.com/netclaim/netclaim/internal/metal3"
)

var (
	duration = flag.Duration("duration", 10*time.Minute, "how long the load runs; coming to rest takes further time")
	seed     = flag.Uint64("seed", rand.Uint64N(1e9), "decides the load and the faults, but not their timing")
	binary   = flag.String("netclaim", "bin/netclaim", "the command under test")
)

var all = []*domain{netboxDomain, egressDomain, floatingipDomain, ovnDomain, baremetalDomain, clusterapiDomain}

// A soak is the cluster that the domains share.
type soak struct {
	*controllertest.ControlPlane
	domains []*domain
	// dir has the kubeconfigs and logs.
	dir      string
	restarts int
	// fail ends the run.
	fail context.CancelCauseFunc
}

func main() {
	flag.Parse()
	log.SetFlags(log.Ltime)
	klog.SetLogger(logr.Discard()) // broken watches are no news here
	if err := run(signals.SetupSignalHandler(), flag.Args()); err != nil {
		fmt.Fprintf(os.Stderr, "\nFAILED with SEED=%d:\n%v\n", *seed, err)
		os.Exit(1)
	}
	fmt.Println("\nNo duplicate, no leak, everything Ready, and no process grew.")
}

func run(ctx context.Context, names []string) (err error) {
	s := &soak{}
	if s.domains, err = choose(names); err != nil {
		return err
	}
	if s.dir, err = os.MkdirTemp("", "netclaim-soak"); err != nil {
		return err
	}
	log.Printf("DURATION=%v SEED=%d; the logs are in %s, and stay if it fails", *duration, *seed, s.dir)
	var types runtime.SchemeBuilder
	for _, d := range s.domains {
		types.Register(d.types...)
	}
	s.ControlPlane = &controllertest.ControlPlane{
		CRDs: crd.FS, MoreCRDs: []fs.FS{egresstest.CRDs, metal3.CRDs, capicrd.FS}, ModuleCRDs: openShiftCRDs, AddToScheme: types.AddToScheme,
	}
	defer func() {
		for _, d := range s.domains {
			err = errors.Join(err, d.close())
		}
		if err = errors.Join(err, s.Stop()); err == nil {
			err = os.RemoveAll(s.dir)
		}
	}()
	if err := s.Start(); err != nil {
		return err
	}
	ctx, s.fail = context.WithCancelCause(ctx)
	defer s.report()
	if err := s.play(ctx); ctx.Err() == nil {
		return err
	}
	return context.Cause(ctx)
}

// play has a storm and then a calm. In the calm nothing is killed, so that a
// process can be compared with itself.
func (s *soak) play(ctx context.Context) error {
	storm, warmUp, calm := *duration*6/10, *duration/10, *duration*3/10
	for _, phase := range []struct {
		name string
		do   func(context.Context, *domain) error
		// also runs once, beside the domains.
		also func(context.Context) error
	}{
		{name: "starting", do: func(ctx context.Context, d *domain) error { return d.start(ctx, s) }},
		{
			name: fmt.Sprint("load, faults, kills and restarts for ", storm),
			do:   func(ctx context.Context, d *domain) error { return d.churn(ctx, storm, true) },
			also: func(ctx context.Context) error { return s.restartOften(ctx, storm) },
		},
		{name: "coming to rest", do: func(ctx context.Context, d *domain) error { return d.settle(ctx) }},
		{name: fmt.Sprint("load and faults for ", warmUp), do: func(ctx context.Context, d *domain) error { return d.churn(ctx, warmUp, false) }},
		{name: "measuring at rest", do: func(ctx context.Context, d *domain) error { return d.measure(ctx) }},
		{name: fmt.Sprint("load and faults for ", calm), do: func(ctx context.Context, d *domain) error { return d.churn(ctx, calm, false) }},
		{name: "measuring at rest again", do: func(ctx context.Context, d *domain) error { return d.compare(ctx) }},
		{name: "deleting everything", do: func(ctx context.Context, d *domain) error { return d.empty(ctx) }},
	} {
		log.Printf("== %s", phase.name)
		var group errgroup.Group
		errs := make([]error, len(s.domains))
		for i, d := range s.domains {
			group.Go(func() error { errs[i] = d.blame(phase.do(ctx, d)); return nil })
		}
		if phase.also != nil {
			group.Go(func() error { return phase.also(ctx) })
		}
		if err := group.Wait(); errors.Join(append(errs, err, ctx.Err())...) != nil {
			return errors.Join(append(errs, err)...)
		}
	}
	return nil
}

// restartOften restarts the API server at even intervals, at least once.
// Every second time it stays away so long that all leaders lose their leases.
func (s *soak) restartOften(ctx context.Context, during time.Duration) error {
	start, n := time.Now(), max(during/(2*time.Minute), 1)
	for i := range n {
		if !sleep(ctx, time.Until(start.Add(during*(i+1)/(n+1)))) {
			break
		}
		began := time.Now()
		if err := s.Restart(i % 2 * 15 * time.Second); err != nil {
			s.fail(err)
			return err
		}
		s.restarts++
		log.Printf("the API server is back after %v", time.Since(began).Round(time.Second))
	}
	return nil
}

// choose returns the named domains, or all.
func choose(names []string) (chosen []*domain, err error) {
	for _, name := range names {
		if !slices.ContainsFunc(all, func(d *domain) bool { return d.name == name }) {
			return nil, fmt.Errorf("there is no domain %q; they are named like the commands of `netclaim run`", name)
		}
	}
	for i, d := range all {
		if len(names) == 0 || slices.Contains(names, d.name) {
			d.rand, d.weather.rand = rand.New(rand.NewPCG(*seed, uint64(2*i))), rand.New(rand.NewPCG(*seed, uint64(2*i+1)))
			chosen = append(chosen, d)
		}
	}
	return chosen, nil
}

// sleep returns false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
