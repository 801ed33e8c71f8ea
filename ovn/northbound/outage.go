package northbound

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/netclaim/netclaim/ovn"
)

// await returns the session. It waits out a short outage, such as an election,
// and the loading of the rows from a server that answers.
func (db *Database) await(ctx context.Context) (*session, error) {
	for {
		db.mu.Lock()
		s, err, changed := db.session, db.readyLocked(), db.changed
		var giveUp <-chan time.Time
		if s == nil && !db.loading {
			giveUp = time.After(time.Until(db.downSince.Add(2 * db.opts.Timeout)))
		}
		db.mu.Unlock()
		if err == nil {
			return s, nil
		}
		select {
		case <-changed:
			continue
		case <-ctx.Done():
			return nil, fmt.Errorf("%w (%w)", err, ctx.Err())
		case <-giveUp:
		case <-db.ctx.Done():
		}
		if err := db.Ready(); err != nil {
			return nil, err
		}
	}
}

// transition changes the state, and wakes those that await it.
func (db *Database) transition(change func()) {
	db.mu.Lock()
	defer db.mu.Unlock()
	change()
	close(db.changed)
	db.changed = make(chan struct{})
}

func (db *Database) setLoading() { db.transition(func() { db.loading = true }) }

func (db *Database) setSession(endpoint string, s *session) {
	db.transition(func() { db.session, db.loading, db.problems = s, false, map[string]string{} })
	db.opts.Logger.Info("Connected to the northbound database", "endpoint", endpoint)
	notify(db.currentWatchers(), ovn.Change{})
}

func (db *Database) setDown(endpoint string, err error) {
	db.transition(func() {
		if db.session != nil {
			db.downSince = time.Now()
		}
		db.session, db.loading = nil, false
	})
	db.noteProblem(endpoint, err)
}

// noteProblem keeps an endpoint's last error, and logs it if it is news.
func (db *Database) noteProblem(endpoint string, err error) {
	for errors.Unwrap(err) != nil { // the outer ones repeat the address, with a changing port
		err = errors.Unwrap(err)
	}
	db.mu.Lock()
	news := db.problems[endpoint] != err.Error()
	db.problems[endpoint] = err.Error()
	db.mu.Unlock()
	if news {
		db.opts.Logger.Info("Cannot use this northbound server", "endpoint", endpoint, "reason", err.Error())
	}
}
