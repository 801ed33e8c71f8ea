// Package batch merges concurrent calls into shared requests.
package batch

import (
	"context"
	"slices"
	"sync"
	"time"
)

// A Group is a group commit: calls that arrive while a batch runs share the
// next one, and a lone call waits for nothing. Batches run one at a time, in
// the order of arrival. Set the exported fields before the first call.
type Group[T any] struct {
	// Run serves one batch and leaves each result in its item.
	Run func(ctx context.Context, items []T)
	// Max is the most items in a batch.
	Max int
	// Timeout is a batch's deadline. No caller's context reaches Run, so a
	// caller that gives up does not fail the others.
	Timeout time.Duration
	// Linger, if set, is the longest that a batch waits to fill while calls
	// keep coming. Without it a steady trickle costs a batch for every call or
	// two. It applies only after calls have overlapped.
	Linger time.Duration

	mu      sync.Mutex
	queue   []*call[T]
	running bool
}

type call[T any] struct {
	ctx  context.Context
	item T
	done chan struct{}
}

// Do returns nil once Run has served item. If ctx ends first it returns the
// context's error; an item that was already in a batch is still served, so
// the caller must not touch it again.
func (g *Group[T]) Do(ctx context.Context, item T) error {
	c := &call[T]{ctx, item, make(chan struct{})}
	g.mu.Lock()
	g.queue = append(g.queue, c)
	if !g.running {
		g.running = true
		go g.drain()
	}
	g.mu.Unlock()

	select {
	case <-c.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *Group[T]) drain() {
	for calls := g.take(); len(calls) > 0; calls = g.take() {
		items := make([]T, len(calls))
		for i, c := range calls {
			items[i] = c.item
		}
		ctx, cancel := context.WithTimeout(context.Background(), g.Timeout)
		g.Run(ctx, items)
		cancel()
		for _, c := range calls {
			close(c.done)
		}
		if len(calls) > 1 || g.waiting() > 0 {
			g.linger()
		}
	}
}

const (
	// worthwhile is a batch so large that waiting for more saves little.
	worthwhile = 50
	// lingerSteps divides Linger; a step in which no call comes ends it.
	lingerSteps = 5
)

func (g *Group[T]) linger() {
	for step, before := 0, -1; step < lingerSteps && g.Linger > 0; step++ {
		now := g.waiting()
		if now == before || now >= worthwhile {
			return
		}
		before = now
		time.Sleep(g.Linger / lingerSteps)
	}
}

func (g *Group[T]) waiting() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.queue)
}

// take removes the next batch from the queue. An empty one ends the run.
func (g *Group[T]) take() []*call[T] {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.queue = slices.DeleteFunc(g.queue, func(c *call[T]) bool { return c.ctx.Err() != nil })
	n := min(len(g.queue), g.Max)
	calls := slices.Clone(g.queue[:n])
	g.queue = slices.Delete(g.queue, 0, n)
	g.running = n > 0
	return calls
}
