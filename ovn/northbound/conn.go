package northbound

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ovn-kubernetes/libovsdb/client"
	"github.com/ovn-kubernetes/libovsdb/model"
)

// A conn is one libovsdb client for one connection to one server. libovsdb's
// own reconnection is not used: it cannot leave a server that is frozen, and
// does not say when its cache is complete again.
type conn struct {
	client.Client
	// ctx ends with the connection, and its cause says why.
	ctx context.Context
	end context.CancelCauseFunc
}

var errLost = errors.New("the connection was lost")

// dial connects to one database of a server, for as long as parent lasts.
func (db *Database) dial(parent context.Context, endpoint string, newModel func() (model.ClientDBModel, error)) (*conn, error) {
	dbModel, err := newModel()
	if err != nil {
		return nil, err
	}
	c := &conn{}
	c.Client, err = client.NewOVSDBClient(dbModel, client.WithEndpoint(endpoint), client.WithTLSConfig(db.opts.TLS))
	if err != nil {
		return nil, err
	}
	c.ctx, c.end = context.WithCancelCause(parent)
	connected := make(chan struct{})
	go func() {
		select {
		case <-c.DisconnectNotify():
			c.end(errLost)
		case <-c.ctx.Done():
		}
		<-connected
		c.Close()
	}()
	err = c.call(parent, db.opts.Timeout, func(ctx context.Context) error {
		defer close(connected)
		return c.Connect(ctx)
	})
	return c, err
}

// call runs f, and ends the connection if it fails or outlasts the timeout.
//
// f gets a goroutine because libovsdb heeds no context while it writes. f is
// not cancelled when the caller gives up, because a late reply would then race
// with the code that returns.
func (c *conn) call(ctx context.Context, timeout time.Duration, f func(context.Context) error) error {
	done := make(chan struct{})
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), 2*timeout)
		defer cancel()
		defer time.AfterFunc(timeout, func() { c.end(fmt.Errorf("no answer within %v", timeout)) }).Stop()
		if err := f(ctx); err != nil {
			c.end(err)
		} else {
			close(done)
		}
	}()
	select {
	case <-done:
		return nil
	case <-c.ctx.Done():
		return context.Cause(c.ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// pause reports whether d passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
