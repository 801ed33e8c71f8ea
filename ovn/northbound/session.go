package northbound

import (
	"context"
	"time"

	"github.com/ovn-kubernetes/libovsdb/cache"
	"github.com/ovn-kubernetes/libovsdb/model"

	"github.com/netclaim/netclaim/ovn"
)

// patience bounds what grows with the data: a transaction, or the first load.
// A server that has stopped is noticed sooner, by the probe.
const patience = 5 * time.Minute

// A session is a complete cache and three connections to the leader, which end
// together. Since each has one job, neither a transaction's reply nor the probe
// waits while libovsdb decodes an update.
type session struct {
	probe, writer, reader *conn
	view                  view
}

// maintain keeps a session open until ctx ends.
func (db *Database) maintain(ctx context.Context) {
	for wait := time.Duration(0); pause(ctx, wait); {
		endpoint, probe := db.findLeader(ctx)
		if probe == nil {
			return
		}
		db.setLoading()
		go db.probe(probe)
		if s, err := db.open(endpoint, probe); err == nil {
			db.setSession(endpoint, s)
			wait = firstPause
		} else {
			probe.end(err)
			wait = maxPause
		}
		if <-probe.ctx.Done(); ctx.Err() == nil {
			db.setDown(endpoint, context.Cause(probe.ctx))
		}
	}
}

func (db *Database) open(endpoint string, probe *conn) (*session, error) {
	var conns [2]*conn
	for i := range conns {
		c, err := db.dial(probe.ctx, endpoint, databaseModel)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(c.ctx, func() { probe.end(context.Cause(c.ctx)) })
		conns[i] = c
	}
	writer, reader := conns[0], conns[1]
	rows := reader.Cache()
	if rows == nil {
		return nil, errLost
	}
	if err := reader.call(probe.ctx, patience, func(ctx context.Context) error {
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
	return &session{probe, writer, reader, view{rows}}, nil
}
