package northbound

import (
	"context"
	"time"

	"github.com/ovn-kubernetes/libovsdb/cache"
	"github.com/ovn-kubernetes/libovsdb/model"

	"github.com/netclaim/netclaim/ovn"
)

const (
	firstPause = 50 * time.Millisecond
	maxPause   = time.Second
	// patience bounds what grows with the data: a transaction, or the first
	// load. A server that has stopped is noticed sooner, by the probe.
	patience = 5 * time.Minute
)

// A session is a complete cache and two connections to the leader, which end
// together. With the monitor on a connection of its own, neither a reply nor
// the probe waits while libovsdb decodes an update.
type session struct {
	writer, reader *conn
	view           view
}

// maintain keeps a session open until ctx ends.
func (db *Database) maintain(ctx context.Context) {
	for ctx.Err() == nil {
		endpoint, writer := db.findLeader(ctx)
		if writer == nil {
			return
		}
		db.setLoading()
		go writer.probe(db.opts.Timeout)
		s, err := db.open(endpoint, writer)
		if err == nil {
			db.setSession(endpoint, s)
			<-writer.ctx.Done()
			err = context.Cause(writer.ctx)
		}
		writer.end(err)
		if ctx.Err() == nil {
			db.setDown(endpoint, err)
		}
		if s == nil {
			pause(ctx, maxPause)
		}
	}
}

// findLeader tries each endpoint at its own pace, so that one which hangs does
// not delay the others. It returns nil if ctx ends.
func (db *Database) findLeader(ctx context.Context) (string, *conn) {
	type leader struct {
		endpoint string
		*conn
	}
	search, found := context.WithCancel(ctx)
	defer found()
	winner := make(chan leader)
	for _, endpoint := range db.endpoints {
		go func() {
			for wait := firstPause; pause(search, wait-firstPause); wait = min(2*wait, maxPause) {
				c, err := db.dial(ctx, endpoint)
				if err != nil {
					if search.Err() == nil {
						db.noteProblem(endpoint, err)
					}
					continue
				}
				select {
				case winner <- leader{endpoint, c}:
				case <-search.Done():
					c.end(nil)
				}
				return
			}
		}()
	}
	select {
	case l := <-winner:
		return l.endpoint, l.conn
	case <-ctx.Done():
		return "", nil
	}
}

func (db *Database) open(endpoint string, writer *conn) (*session, error) {
	reader, err := db.dial(writer.ctx, endpoint)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(reader.ctx, func() { writer.end(context.Cause(reader.ctx)) })
	rows := reader.Cache()
	if rows == nil {
		return nil, errLost
	}
	if err := reader.call(writer.ctx, patience, func(ctx context.Context) error {
		_, err := reader.Monitor(ctx, newMonitor())
		return err
	}); err != nil {
		return nil, err
	}
	changed := func(name string, before, after model.Model) {
		if watchers, table := db.currentWatchers(), ovn.Table(name); len(watchers) > 0 {
			notify(watchers, ovn.Change{Before: tables[table].row(table, before), After: tables[table].row(table, after)})
		}
	}
	rows.AddEventHandler(&cache.EventHandlerFuncs{
		AddFunc:    func(table string, m model.Model) { changed(table, nil, m) },
		UpdateFunc: changed,
		DeleteFunc: func(table string, m model.Model) { changed(table, m, nil) },
	})
	return &session{writer, reader, view{rows}}, nil
}
