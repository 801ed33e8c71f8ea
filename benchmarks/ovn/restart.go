package main

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
)

// restart reports what it takes a new process to go through n settled
// resources. Since it writes nothing, only its metrics show when it has.
func (b bench) restart(ctx context.Context, n int) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	address := listener.Addr().String()
	listener.Close()
	b.StopOperator()
	b.Command = append(b.Command, "--metrics-secure=false", "--metrics-bind-address="+address)

	var through rig.Cost
	cost, err := b.measure(ctx, func() (err error) {
		through, err = timed(func() error {
			return errors.Join(b.StartOperator(), until(ctx, 50*time.Millisecond, func(context.Context) (bool, error) { return reconciles(address) >= n, nil }))
		})
		return err
	}, func() bool { return true })
	if err != nil {
		return err
	}
	cost.Time = through.Time
	b.Report("controller: restart", b.subnets, cost, b.PeakMemory())
	return nil
}

var reconcileTotal = regexp.MustCompile(`(?m)^controller_runtime_reconcile_total\{.*\} (\d+)$`)

func reconciles(address string) (total int) {
	response, err := http.Get("http://" + address + "/metrics")
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body) // a part only counts less
	for _, m := range reconcileTotal.FindAllSubmatch(body, -1) {
		n, _ := strconv.Atoi(string(m[1]))
		total += n
	}
	return total
}
