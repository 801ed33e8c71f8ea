package simtest_test

import (
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/netclaim/netclaim/simtest"
)

// A simulator of your own gets the same faults and counts as ours.
func ExampleStart() {
	var tickets atomic.Int64
	var sim simtest.Server
	simtest.Start(&sim, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { tickets.Add(1) }), simtest.Options{})
	defer sim.Close()

	sim.SetFault(simtest.Once("POST", "/tickets", simtest.LoseReply))
	for { // a client that retries without looking first
		if reply, err := sim.Client().Post(sim.URL+"/tickets", "", nil); err == nil {
			reply.Body.Close()
			break
		}
	}
	fmt.Println(sim.Writes(), "writes made", tickets.Load(), "tickets")
	// Output: 2 writes made 2 tickets
}
