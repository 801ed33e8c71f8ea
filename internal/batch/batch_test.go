package batch_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/netclaim/netclaim/internal/batch"
)

// recording returns a group whose batches take a simulated 60 ms.
func recording(batches *[][]int) *batch.Group[int] {
	return &batch.Group[int]{Max: 100, Timeout: time.Minute, Run: func(ctx context.Context, items []int) {
		time.Sleep(60 * time.Millisecond)
		if ctx.Err() == nil {
			*batches = append(*batches, items)
		}
	}}
}

func TestCallsDuringABatchShareTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var batches [][]int
		g := recording(&batches)
		g.Max = 3
		var calls sync.WaitGroup
		for i := range 6 {
			calls.Go(func() { _ = g.Do(t.Context(), i) })
			synctest.Wait()
		}
		calls.Wait()
		if diff := cmp.Diff([][]int{{0}, {1, 2, 3}, {4, 5}}, batches); diff != "" {
			t.Error(diff)
		}
	})
}

func TestLoneCallsWaitForNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := recording(new([][]int))
		g.Linger = time.Second
		start := time.Now()
		for i := range 10 {
			_ = g.Do(t.Context(), i)
		}
		if took := time.Since(start); took != 600*time.Millisecond {
			t.Errorf("ten calls in turn took %v of simulated time", took)
		}
	})
}

func TestLingerGathersATrickle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var batches [][]int
		g := recording(&batches)
		g.Linger = 500 * time.Millisecond
		for i := range 100 {
			go func() { _ = g.Do(t.Context(), i) }()
			time.Sleep(50 * time.Millisecond)
		}
		time.Sleep(time.Minute)
		synctest.Wait()
		if served := len(slices.Concat(batches...)); served != 100 || len(batches) > 11 {
			t.Errorf("%d items in %d batches", served, len(batches))
		}
	})
}

func TestACallerThatGivesUpFailsNoBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var batches [][]int
		g := recording(&batches)
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		var calls sync.WaitGroup
		for i, ctx := range []context.Context{impatient, impatient, t.Context()} {
			calls.Go(func() {
				if err := g.Do(ctx, i); !errors.Is(err, ctx.Err()) {
					t.Errorf("call %d: %v", i, err)
				}
			})
			synctest.Wait()
		}
		calls.Wait()
		// The first was under way and ran on; the second was still queued.
		if diff := cmp.Diff([][]int{{0}, {2}}, batches); diff != "" {
			t.Error(diff)
		}
	})
}

func TestOneBadItemDoesNotFailItsNeighbours(t *testing.T) {
	errBad := errors.New("bad")
	for name, test := range map[string]struct {
		each     []error
		refused  bool
		failed   []int
		requests int
	}{
		"a named culprit is left out":   {each: []error{nil, nil, errBad, nil}, refused: true, failed: []int{2}, requests: 2},
		"an unnamed one is hunted down": {refused: true, failed: []int{2}, requests: 5},
		"a list that names nobody":      {each: make([]error, 4), refused: true, failed: []int{2}, requests: 5},
		"a timeout is never resent":     {failed: []int{0, 1, 2, 3}, requests: 1},
	} {
		t.Run(name, func(t *testing.T) {
			var failed, applied []int
			requests := 0
			batch.Request[int]{
				Send: func(items []int) error {
					if requests++; slices.Contains(items, 2) {
						return errBad
					}
					applied = append(applied, items...)
					return nil
				},
				Blame: func(error) ([]error, bool) { return test.each, test.refused },
				Fail:  func(item int, _ error) { failed = append(failed, item) },
			}.Do([]int{0, 1, 2, 3})
			if !slices.Equal(failed, test.failed) || len(applied)+len(failed) != 4 || requests != test.requests {
				t.Errorf("failed %v and applied %v in %d requests", failed, applied, requests)
			}
		})
	}
}

func ExampleGroup() {
	squares := batch.Group[*int]{Max: 100, Timeout: time.Second, Run: func(_ context.Context, items []*int) {
		for _, n := range items {
			*n *= *n
		}
	}}
	n := 7
	err := squares.Do(context.Background(), &n)
	fmt.Println(n, err)
	// Output: 49 <nil>
}
