package northbound

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ovn-kubernetes/libovsdb/ovsdb"
	"github.com/ovn-kubernetes/libovsdb/ovsdb/serverdb"
)

const (
	firstPause = 50 * time.Millisecond
	maxPause   = time.Second
)

// findLeader tries each endpoint at its own pace, so that one which hangs does
// not delay the others. It returns a connection to the leader's _Server
// database, or nil if ctx ends.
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
				c, err := db.dial(ctx, endpoint, serverdb.FullDatabaseModel)
				if err == nil {
					err = db.checkLeader(c)
				}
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

// checkLeader ends c unless its server answers and leads. A server that is in
// no cluster always leads.
//
// libovsdb's WithLeaderOnly would do this too, but it leaves a goroutine behind
// that holds the whole cache of each connection.
func (db *Database) checkLeader(c *conn) error {
	return c.call(c.ctx, db.opts.Timeout, func(ctx context.Context) error {
		results, err := c.Transact(ctx, ovsdb.Operation{
			Op: ovsdb.OperationSelect, Table: "Database", Columns: []string{"model", "leader"},
			Where: []ovsdb.Condition{ovsdb.NewCondition("name", ovsdb.ConditionEqual, database)},
		})
		switch {
		case err != nil:
			return err
		case len(results) == 0 || len(results[0].Rows) == 0:
			return fmt.Errorf("it has no database %s", database)
		case results[0].Rows[0]["model"] == serverdb.DatabaseModelClustered && results[0].Rows[0]["leader"] != true:
			return errors.New("it is not the leader")
		}
		return nil
	})
}

// probe ends c when its server stops answering or leading.
func (db *Database) probe(c *conn) {
	for pause(c.ctx, min(db.opts.Timeout/5, maxPause)) {
		_ = db.checkLeader(c) // an error has ended c
	}
}
