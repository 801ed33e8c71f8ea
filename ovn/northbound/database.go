// Package northbound connects package ovn to OVN's northbound database, through
// libovsdb. It speaks to a single server or to the leader of a cluster, over a
// unix socket, TCP or TLS, and needs OVN 22.03 or later.
package northbound

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/ovn-kubernetes/libovsdb/ovsdb"

	"github.com/netclaim/netclaim/ovn"
)

// DefaultTimeout is the default of [Options.Timeout].
const DefaultTimeout = 5 * time.Second

// Options configure a [Database]. The zero value is fine.
type Options struct {
	// TLS is for ssl: addresses, and holds the client's certificate. If nil,
	// the server is verified against the system's roots.
	TLS *tls.Config
	// Timeout is how long a server may be silent before it is left. Calls wait
	// through the first two Timeouts of an outage, and then fail at once.
	// Zero means [DefaultTimeout].
	Timeout time.Duration
	// Logger is told when the connection comes and goes.
	Logger logr.Logger
}

// A Database is an [ovn.Backend]. It keeps a copy of the rows, which one
// monitor keeps current, and reconnects by itself. It is safe for concurrent
// use.
type Database struct {
	endpoints []string
	opts      Options
	ctx       context.Context
	stop      context.CancelFunc

	mu sync.Mutex
	// session is nil during an outage, which began at downSince.
	session   *session
	downSince time.Time
	// loading is set while a leader has been found, but not yet read.
	loading bool
	// changed is closed and replaced when those change.
	changed  chan struct{}
	problems map[string]string
	// watchers is copied on write.
	watchers []*func(ovn.Change)
}

var _ ovn.Backend = (*Database)(nil)

// New starts to connect, and returns without waiting. The address is as for
// ovn-nbctl: unix:PATH, tcp:HOST:PORT or ssl:HOST:PORT, or the members of a
// cluster with commas between them. Call [Database.Close] when done.
func New(address string, opts Options) (*Database, error) {
	endpoints, err := parseAddress(address, opts.TLS != nil)
	if err != nil {
		return nil, err
	}
	if opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout); opts.Timeout < 0 {
		return nil, fmt.Errorf("the timeout %v is negative", opts.Timeout)
	}
	db := &Database{endpoints: endpoints, opts: opts, downSince: time.Now(), changed: make(chan struct{}), problems: map[string]string{}}
	db.ctx, db.stop = context.WithCancel(context.Background())
	go db.maintain(db.ctx)
	return db, nil
}

// Close disconnects. Later calls fail with [ovn.ErrUnavailable].
func (db *Database) Close() { db.stop() }

// Ready returns nil while the copy of the rows is complete and current.
// Otherwise it says what is wrong with each server. It suits a readiness probe.
func (db *Database) Ready() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.readyLocked()
}

func (db *Database) readyLocked() error {
	if db.ctx.Err() != nil {
		return fmt.Errorf("%w: the client is closed", ovn.ErrUnavailable)
	}
	if db.session != nil && db.session.probe.ctx.Err() == nil {
		return nil
	}
	var problems []string
	for _, endpoint := range db.endpoints {
		problems = append(problems, endpoint+": "+cmp.Or(db.problems[endpoint], "connecting"))
	}
	return fmt.Errorf("%w: %s", ovn.ErrUnavailable, strings.Join(problems, "; "))
}

// Read implements [ovn.Backend]. It costs one echo: the server sends a
// monitor's updates ahead of any reply.
func (db *Database) Read(ctx context.Context, f func(ovn.View)) error {
	for {
		s, err := db.await(ctx)
		if err != nil {
			return err
		}
		if err := s.reader.call(ctx, patience, s.reader.Echo); err == nil {
			f(s.view)
			return nil
		} else if ctx.Err() != nil {
			return unavailable(err)
		}
		<-s.probe.ctx.Done()
	}
}

// Transact implements [ovn.Backend]. It never sends a transaction twice.
func (db *Database) Transact(ctx context.Context, tx ovn.Transaction) error {
	s, err := db.await(ctx)
	if err != nil || tx.Empty() {
		return err
	}
	var results []ovsdb.OperationResult
	ops := operations(tx)
	if err := s.writer.call(ctx, patience, func(ctx context.Context) (err error) {
		results, err = s.writer.Transact(ctx, ops...)
		return err
	}); err != nil {
		if ctx.Err() == nil {
			s.probe.end(err) // at once, so that the caller's next Read does not pick this session
		}
		return unavailable(err)
	}
	return verdict(ops, results)
}

func unavailable(err error) error { return fmt.Errorf("%w: %w", ovn.ErrUnavailable, err) }

// Watch implements [ovn.Backend].
func (db *Database) Watch(f func(ovn.Change)) (stop func()) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.watchers = append(slices.Clip(db.watchers), &f)
	return func() {
		db.mu.Lock()
		defer db.mu.Unlock()
		db.watchers = slices.DeleteFunc(slices.Clone(db.watchers), func(other *func(ovn.Change)) bool { return other == &f })
	}
}

func (db *Database) currentWatchers() []*func(ovn.Change) {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.watchers
}

func notify(watchers []*func(ovn.Change), change ovn.Change) {
	for _, f := range watchers {
		(*f)(change)
	}
}
