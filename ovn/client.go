package ovn

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/netclaim/netclaim/internal/batch"
)

// A Backend is a northbound database. It must be safe for concurrent use.
type Backend interface {
	// Read calls f with a complete view that has every transaction committed
	// before the call. The view is valid until f returns.
	Read(ctx context.Context, f func(View)) error
	// Transact commits tx, or fails with [ErrStale], [ErrRefused] or
	// [ErrUnavailable].
	Transact(ctx context.Context, tx Transaction) error
	// Watch calls f for each changed row until stop is called, and with the
	// zero Change when changes may have been missed.
	Watch(f func(Change)) (stop func())
}

// Options configure a [Client]. Only Instance is required.
type Options struct {
	// Instance goes on every row. Clients with different instances never touch
	// each other's rows, so it must never change. It has letters, digits, dots,
	// hyphens and underscores; letter case does not matter.
	Instance string
	// Claims, if set, is the [Request.Claims] of every transaction. It keeps a
	// new resource from the prefixes of others that are yet to be applied.
	Claims func(parent ID) ([]Claim, error)
	// Linger is the longest that a transaction waits for more calls while they
	// keep coming. A lone call never waits, and with zero none does.
	Linger time.Duration
}

const (
	// maxCalls is how many calls share a transaction, and batchTimeout how
	// long they may take together.
	maxCalls     = 1024
	batchTimeout = 2 * time.Minute
	// maxShared is how often a contended resource may hold up its neighbours.
	maxShared = 8
	// maxLost is how many replies may be lost in a row.
	maxLost = 3
)

// A Client applies resources to a database. It is safe for concurrent use, and
// so are several clients of one instance, also in different processes.
//
// A call costs one transaction, or none if nothing differs. Calls that overlap
// share one. Every call is safe to repeat.
type Client struct {
	backend Backend
	opts    Options
	group   batch.Group[[]*job]
}

// A job applies a resource or, if that is nil, deletes result.ID.
type job struct {
	resource Resource
	result   Result
}

// NewClient returns a client. It makes no request.
func NewClient(backend Backend, opts Options) (_ *Client, err error) {
	if opts.Instance, err = parseInstance(opts.Instance); err != nil {
		return nil, err
	}
	if backend == nil {
		return nil, invalid("a backend is required; northbound.New makes one")
	}
	c := &Client{backend: backend, opts: opts}
	c.group = batch.Group[[]*job]{Run: c.run, Max: maxCalls, Timeout: batchTimeout, Linger: opts.Linger}
	return c, nil
}

// Apply creates or changes the resources, which may come in any order, and
// returns their results in that order. The error joins those of all that were
// refused; the others are in force.
func (c *Client) Apply(ctx context.Context, resources ...Resource) ([]Result, error) {
	jobs, seen := make([]*job, len(resources)), make(map[ID]bool, len(resources))
	for i, r := range resources {
		jobs[i] = &job{r, Result{ID: r.ID()}}
		if seen[r.ID()] {
			jobs[i].result.Err = invalid("it is given twice, and only the first counts")
		}
		seen[r.ID()] = true
	}
	return c.do(ctx, jobs)
}

// Delete removes the resources' rows; they may come in any order. One that has
// no rows is no error. One that others still depend on fails with [ErrInUse].
func (c *Client) Delete(ctx context.Context, ids ...ID) error {
	jobs := make([]*job, len(ids))
	for i, id := range ids {
		jobs[i] = &job{result: Result{ID: id}}
	}
	_, err := c.do(ctx, jobs)
	return err
}

// List returns, sorted, the resources that have rows.
func (c *Client) List(ctx context.Context) ([]ID, error) {
	owners := map[ID]bool{}
	err := c.backend.Read(ctx, func(view View) {
		for _, table := range append([]Table{LogicalSwitch, DHCPOptions}, tablesOf[KindVPC]...) {
			for _, row := range view.Find(table, MarkInstance, c.opts.Instance) {
				if id, ours := row.Owner(c.opts.Instance); ours {
					owners[id] = true
				}
			}
		}
	})
	return sortedIDs(owners), err
}

func (c *Client) do(ctx context.Context, jobs []*job) ([]Result, error) {
	results := make([]Result, len(jobs))
	for i, j := range jobs {
		results[i].ID = j.result.ID
	}
	if err := c.group.Do(ctx, jobs); err != nil {
		for i := range results {
			results[i].Err = err
		}
		return results, err
	}
	for i, j := range jobs {
		results[i] = j.result
	}
	return results, failures(results)
}

// rank puts a job after those it depends on, for when a batch is split.
func (j *job) rank() int {
	if j.resource == nil {
		return slices.Index(deletionOrder, j.result.ID.Kind) - len(deletionOrder)
	}
	return slices.Index(buildOrder, j.result.ID.Kind)
}

func (c *Client) run(ctx context.Context, calls [][]*job) {
	jobs := slices.DeleteFunc(slices.Concat(calls...), func(j *job) bool { return j.result.Err != nil })
	slices.SortStableFunc(jobs, func(a, b *job) int { return a.rank() - b.rank() })
	batch.Request[*job]{
		Send: func(jobs []*job) error { return c.commit(ctx, jobs) },
		Blame: func(err error) ([]error, bool) {
			return nil, ctx.Err() == nil && (errors.Is(err, ErrRefused) || errors.Is(err, ErrStale))
		},
		Fail: func(j *job, err error) { j.result.Err = err },
	}.Do(jobs)
}

// commit plans and transacts until that succeeds. A transaction is never sent
// twice: after a lost reply, the rows show whether it is still needed.
func (c *Client) commit(ctx context.Context, jobs []*job) error {
	req := Request{Claims: c.opts.Claims}
	for _, j := range jobs {
		if j.resource == nil {
			req.Delete = append(req.Delete, j.result.ID)
		} else {
			req.Apply = append(req.Apply, j.resource)
		}
	}
	for attempt := 1; ; attempt++ {
		var (
			tx      Transaction
			results []Result
		)
		err := c.backend.Read(ctx, func(view View) { tx, results = Plan(c.opts.Instance, view, req) })
		if err != nil {
			return err
		}
		if !tx.Empty() {
			err = c.backend.Transact(ctx, tx)
		}
		switch {
		case err == nil:
			// Deletions are first among the jobs, and last among the results.
			for i, result := range slices.Concat(results[len(req.Apply):], results[:len(req.Apply)]) {
				jobs[i].result = result
			}
			return nil
		case errors.Is(err, ErrStale) && (attempt < maxShared || len(jobs) == 1):
		case errors.Is(err, ErrUnavailable) && attempt < maxLost:
		case errors.Is(err, ErrRefused) && attempt == 1: // a rival may have just taken a unique name
		default:
			return err
		}
		select {
		case <-time.After(rand.N(time.Millisecond << min(attempt, 7))):
		case <-ctx.Done():
			return err
		}
	}
}
