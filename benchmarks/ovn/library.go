package main

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/ovn"
	"github.com/netclaim/netclaim/ovn/northbound"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

// repeats is how many runs of a library load give its median.
const repeats = 7

// counted is a backend that counts its transactions.
type counted struct {
	ovn.Backend
	transactions atomic.Int64
}

func (c *counted) Transact(ctx context.Context, tx ovn.Transaction) error {
	c.transactions.Add(1)
	return c.Backend.Transact(ctx, tx)
}

// The steps of a library run.
const (
	handBuilt = iota
	firstSubnet
	build
	catchUp
	unchanged
	afterBulk
	nextSubnet
	remove
	steps
)

func library(ctx context.Context, r *rig.Rig, name string, s shape) error {
	var runs [steps][]rig.Cost
	for range repeats {
		costs, err := libraryRun(ctx, s)
		if err != nil {
			return err
		}
		for step, cost := range costs {
			runs[step] = append(runs[step], cost)
		}
	}
	median := func(step int) rig.Cost { return rig.Median(runs[step]) }
	report := func(step int, what string, n int, remark string) {
		r.Report(name+": "+what, n, median(step), ms(median(step).Time)+remark)
	}
	report(handBuilt, "one transaction by hand", s.subnets, "")
	report(build, "apply", s.subnets, fmt.Sprintf(", %.2fx by hand", median(build).Time.Seconds()/median(handBuilt).Time.Seconds()))
	report(catchUp, "the copy catches up", s.subnets, "")
	report(unchanged, "apply again", s.subnets, "")
	report(firstSubnet, "the first subnet", 1, "")
	report(afterBulk, "the first after the bulk", 1, "")
	report(nextSubnet, "one more", 1, "")
	report(remove, "delete", s.subnets, "")
	return nil
}

func libraryRun(ctx context.Context, s shape) (costs [steps]rig.Cost, err error) {
	runtime.GC()
	if costs[handBuilt], err = byHand(ctx, s); err != nil {
		return costs, err
	}
	server, err := ovntest.NewServer(ovntest.Options{})
	if err != nil {
		return costs, err
	}
	defer server.Close()
	db, err := northbound.New(server.Members[0].Unix, northbound.Options{})
	if err != nil {
		return costs, err
	}
	defer db.Close()
	backend := &counted{Backend: db}
	client, err := ovn.NewClient(backend, ovn.Options{Instance: instance})
	if err != nil {
		return costs, err
	}

	all, extra := s.resources(), s.subnet(s.subnets)
	var ids []ovn.ID
	for _, resource := range all {
		ids = append(ids, resource.ID())
	}
	apply := func(resources ...ovn.Resource) func() error {
		return func() error { _, err := client.Apply(ctx, resources...); return err }
	}
	read := func() error { return db.Read(ctx, func(ovn.View) {}) }
	settle := func() error { runtime.GC(); return read() }
	const untimed = -1
	for _, step := range []struct {
		id int
		do func() error
	}{
		{untimed, apply(all[s.subnets%s.vpcs])},
		{untimed, settle},
		{firstSubnet, apply(extra)},
		{untimed, func() error { return client.Delete(ctx, extra.ID(), all[s.subnets%s.vpcs].ID()) }},
		{untimed, settle},
		{build, apply(all...)},
		{catchUp, read},
		{unchanged, apply(all...)},
		{untimed, settle},
		// ovsdb-server is slow once after a large transaction.
		{afterBulk, apply(extra)},
		{untimed, func() error { return client.Delete(ctx, extra.ID()) }},
		{untimed, settle},
		{nextSubnet, apply(extra)},
		{remove, func() error { return client.Delete(ctx, append(ids, extra.ID())...) }},
	} {
		cost, err := timed(step.do)
		if cost.Requests = backend.transactions.Swap(0); err != nil {
			return costs, err
		}
		if step.id != untimed {
			costs[step.id] = cost
		}
	}
	return costs, nil
}
