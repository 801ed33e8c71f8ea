package floatingip

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/netclaim/netclaim/internal/batch"
)

// readTimeout is the deadline of a shared read, with all its pages.
const readTimeout = 5 * time.Minute

// A memo holds the result of a read. Callers that need a newer one share it.
type memo[V any] struct {
	group batch.Group[*reading]

	mu    sync.Mutex
	value V
	// began is when the read of value began, and zero before the first.
	began time.Time
}

type reading struct {
	since time.Time
	err   error
}

func (m *memo[V]) init(read func(context.Context) (V, error)) {
	m.group.Max, m.group.Timeout = math.MaxInt, readTimeout
	m.group.Run = func(ctx context.Context, readings []*reading) {
		var waiting []*reading
		for _, r := range readings {
			if !m.fresh(r.since) {
				waiting = append(waiting, r)
			}
		}
		if len(waiting) == 0 {
			return
		}
		began := time.Now()
		value, err := read(ctx)
		for _, r := range waiting {
			r.err = err
		}
		if err == nil {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.value, m.began = value, began
		}
	}
}

// get returns the result of a read that began no earlier than since or, with
// an error, the latest result that there is.
func (m *memo[V]) get(ctx context.Context, since time.Time) (value V, err error) {
	if !m.fresh(since) {
		r := &reading{since: since}
		if err = m.group.Do(ctx, r); err == nil {
			err = r.err
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.value, err
}

func (m *memo[V]) fresh(since time.Time) bool {
	began := m.time()
	return !began.IsZero() && !began.Before(since)
}

func (m *memo[V]) time() time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.began
}

// locks is a mutex for each key, which costs nothing while it is free.
type locks struct {
	mu   sync.Mutex
	held map[string]chan struct{}
}

func (l *locks) lock(ctx context.Context, key string) (unlock func(), err error) {
	for {
		l.mu.Lock()
		freed, held := l.held[key]
		if !held {
			freed = make(chan struct{})
			l.held[key] = freed
			l.mu.Unlock()
			return func() {
				l.mu.Lock()
				defer l.mu.Unlock()
				delete(l.held, key)
				close(freed)
			}, nil
		}
		l.mu.Unlock()
		select {
		case <-freed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
