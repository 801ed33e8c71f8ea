package main

import (
	"context"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/netclaim/netclaim/simtest"
)

// The weather is what becomes of a backend: fair spells, and between them bad ones.
type weather struct {
	rand   *rand.Rand
	spells []spell
	// faults counts the requests that were hit, and the outages of a real server.
	faults atomic.Int64
}

// A spell makes a backend misbehave until ctx ends.
type spell func(ctx context.Context)

// begin has bad spells come and go until end is called.
func (w *weather) begin(ctx context.Context) (end func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for sleep(ctx, between(w.rand, 2*time.Second, 10*time.Second)) {
			bad, over := context.WithTimeout(ctx, between(w.rand, time.Second, 6*time.Second))
			pick(w.rand, w.spells...)(bad)
			over()
		}
	})
	return func() { cancel(); running.Wait() }
}

// overHTTP adds spells in which half of all requests fail, hang, lose their
// reply, or meet one of the further faults. Give the result to the simulator.
func (w *weather) overHTTP(further ...simtest.Fault) simtest.Fault {
	var current atomic.Pointer[simtest.Fault]
	for _, f := range append(further, simtest.Down, hang, simtest.LoseReply) {
		w.spells = append(w.spells, func(ctx context.Context) {
			current.Store(&f)
			<-ctx.Done()
			current.Store(nil)
		})
	}
	return func(rw http.ResponseWriter, r *http.Request, simulator http.Handler) {
		if f := current.Load(); f != nil && rand.N(2) == 0 {
			w.faults.Add(1)
			(*f)(rw, r, simulator)
			return
		}
		simulator.ServeHTTP(rw, r)
	}
}

// hang answers nothing. Mostly it drops the connection after some seconds, and
// now and then it leaves that to the client's deadline.
func hang(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
	if rand.N(10) > 0 {
		ctx, cancel := context.WithTimeout(r.Context(), rand.N(5*time.Second))
		defer cancel()
		r = r.WithContext(ctx)
	}
	simtest.Hang(w, r, simulator)
	simtest.Drop(w, r, simulator)
}

// late answers with a gateway timeout, and applies the request all the same,
// within two seconds.
func late(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
	apply := make(chan func(), 1)
	simtest.Postpone(apply)(w, r, simulator)
	time.AfterFunc(rand.N(2*time.Second), <-apply)
}
