package main

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/netclaim/netclaim/internal/transport"
)

const (
	// leaseDuration is how long after the last renewal a standby takes over, and
	// renewDeadline how long a leader tries to renew before it exits.
	leaseDuration, renewDeadline = 15 * time.Second, 10 * time.Second
	// validFor is how long after a renewal a write may start.
	validFor = 12 * time.Second
	// handOverTimeout bounds the wait for the last writes, and the release.
	handOverTimeout = 5 * time.Second
)

var errNotLeader = errors.New("not sent, because this process may no longer hold the leader lease")

// A lease is the lock of the leader election, and the gate for every write.
//
// It makes up for two gaps in client-go. A leader that wakes from a pause works
// on, beside its successor, for the whole renewDeadline. And ReleaseOnCancel
// heeds no write in flight, and delays the exit of a leader that cannot renew.
//
// The zero value, for a process without election, lets all pass.
type lease struct {
	resourcelock.Interface

	mu sync.Mutex
	// renewed is when the last renewal was sent, and doubted when a write last
	// ended without an answer, so that it may yet be applied.
	renewed, doubted time.Time
	closed           bool
	writing          sync.WaitGroup
}

// Get ends all writes and renewals if the lease has had another holder since ours.
// client-go would take it back once it is free, and carry on from a memory that
// lacks what the other did.
func (l *lease) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := l.Interface.Get(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil && !l.renewed.IsZero() && record.HolderIdentity != l.Identity() {
		l.closed = true
	}
	return record, raw, err
}

func (l *lease) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.renew(ctx, record, l.Interface.Create)
}

func (l *lease) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.renew(ctx, record, l.Interface.Update)
}

func (l *lease) renew(ctx context.Context, record resourcelock.LeaderElectionRecord, store func(context.Context, resourcelock.LeaderElectionRecord) error) error {
	l.mu.Lock()
	closed := l.closed
	l.mu.Unlock()
	if closed {
		return errNotLeader
	}
	sent := time.Now()
	if err := store(ctx, record); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.renewed = sent
	return nil
}

// write calls send unless the lease has run out. Before the election it does
// too: a standby logs in to its backend.
func (l *lease) write(send func() (answered bool)) error {
	l.mu.Lock()
	if l.closed || !l.renewed.IsZero() && time.Since(l.renewed) > validFor {
		l.mu.Unlock()
		return errNotLeader
	}
	l.writing.Add(1)
	l.mu.Unlock()
	defer l.writing.Done()
	if !send() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.doubted = time.Now()
	}
	return nil
}

// guard sends a transport's writes through the lease.
func (l *lease) guard(next http.RoundTripper) http.RoundTripper {
	return transport.Func(func(r *http.Request) (response *http.Response, err error) {
		if r.Method == http.MethodGet || r.Context().Err() != nil { // neither writes anything
			return next.RoundTrip(r)
		}
		if refused := l.write(func() bool {
			response, err = next.RoundTrip(r) //nolint:bodyclose // It goes to the caller.
			return err == nil && response.StatusCode < http.StatusInternalServerError
		}); refused != nil {
			if r.Body != nil {
				r.Body.Close()
			}
			return nil, refused
		}
		return response, err
	})
}

// handOver ends all writing, and frees the lease for a standby. If a write may
// still land, it leaves the lease to expire: the successor would not see that
// write's result, and make it a second time.
func (l *lease) handOver() error {
	ctx, cancel := context.WithTimeout(context.Background(), handOverTimeout)
	defer cancel()
	l.mu.Lock()
	l.closed = true
	led := !l.renewed.IsZero()
	l.mu.Unlock()
	if !led {
		return nil
	}
	written := make(chan struct{})
	go func() { l.writing.Wait(); close(written) }()
	select {
	case <-written:
	case <-ctx.Done():
		return errors.New("a write is still in flight")
	}
	if time.Since(l.doubted) < leaseDuration {
		return errors.New("a write got no answer")
	}
	record, _, err := l.Get(ctx)
	if err != nil || record.HolderIdentity != l.Identity() {
		return err
	}
	record.HolderIdentity = ""
	return l.Interface.Update(ctx, *record)
}
