package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/netclaim/netclaim/controllers/controllertest"
)

// A stage is the cluster that the parts share, and all that they have started.
type stage struct {
	*controllertest.ControlPlane
	fail        context.CancelCauseFunc
	closers     []func()
	suggestions []string
}

// start runs controllers in a manager of their own until the demo ends.
func (s *stage) start(setup func(manager.Manager) error) error {
	mgr, err := manager.New(s.Config, manager.Options{Scheme: runtime.NewScheme(), Metrics: metricsserver.Options{BindAddress: "0"}})
	if err != nil {
		return err
	}
	if err := setup(mgr); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() { s.fail(mgr.Start(ctx)); close(ended) }()
	s.atEnd(func() { stop(); <-ended })
	return nil
}

// atEnd has f called when the demo ends, before those that came earlier.
func (s *stage) atEnd(f func()) { s.closers = append(s.closers, f) }

// suggest names a command to try while the demo stays up.
func (s *stage) suggest(command string) { s.suggestions = append(s.suggestions, command) }

func (s *stage) end() error {
	for _, f := range slices.Backward(s.closers) {
		f()
	}
	return s.Stop()
}

func (s *stage) stayUp(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "netclaim-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "kubeconfig")
	if err := os.WriteFile(path, s.Kubeconfig, 0o600); err != nil {
		return err
	}
	fmt.Printf("\nStaying up until Ctrl-C. In another terminal:\n\n  export KUBECONFIG=%s PATH=%s:$PATH\n  %s\n",
		path, os.Getenv("KUBEBUILDER_ASSETS"), strings.Join(s.suggestions, "\n  "))
	<-ctx.Done()
	return nil
}

func until(ctx context.Context, condition func() bool) error {
	return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return condition(), nil })
}
