package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ovn-kubernetes/libovsdb/ovsdb"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/ovn"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

// samples is how many single acts give a median.
const samples = 15

// A bench is an operator on an empty database.
type bench struct {
	*rig.Rig
	shape
	server *ovntest.Server
}

// controller runs the loads on the operator. floor is zero if it was left out.
func controller(ctx context.Context, r *rig.Rig, s shape, floor rig.Cost) (err error) {
	b := bench{Rig: r, shape: s}
	if b.server, err = ovntest.NewServer(ovntest.Options{}); err != nil {
		return err
	}
	defer b.server.Close()
	r.Env = append(r.Env, "OVN_NB_DB="+b.server.Address)
	if err := r.StartOperator(); err != nil {
		return err
	}
	defer r.StopOperator()
	if err := b.single(ctx, "controller: the first subnet"); err != nil {
		return err
	}
	objects := s.objects()
	cost, err := b.measure(ctx, func() error {
		return rig.Each(len(objects), func(i int) error { return r.Plane.Client.Create(ctx, objects[i]) })
	}, func() bool { return b.ready(ctx) == s.subnets })
	if err != nil {
		return err
	}
	remark := r.PeakMemory()
	if floor.Time > 0 {
		remark += ", " + cost.Against(floor)
	}
	r.Report("controller: create", s.subnets, cost, remark)
	if err := b.single(ctx, "controller: one more"); err != nil {
		return err
	}

	if err := b.restart(ctx, len(objects)); err != nil {
		return err
	}
	return errors.Join(
		b.repair(ctx, "controller: a switch deleted by hand", ovn.LogicalSwitch, func(i int) string { return "sn_" + namespace + "_" + subnetName(i%s.subnets) }),
		b.repair(ctx, "controller: a router deleted by hand", ovn.LogicalRouter, func(i int) string { return vpcName(i % s.vpcs) }))
}

func (b bench) measure(ctx context.Context, act func() error, done func() bool) (rig.Cost, error) {
	before := b.server.Transactions()
	cost, err := b.Measure(ctx, act, done)
	cost.Requests = int64(b.server.Transactions() - before)
	return cost, err
}

func (b bench) ready(ctx context.Context) (n int) {
	var list v1.SubnetList
	if b.Plane.Client.List(ctx, &list) != nil {
		return 0
	}
	for i := range list.Items {
		if conditions.IsReady(&list.Items[i]) {
			n++
		}
	}
	return n
}

func until(ctx context.Context, every time.Duration, condition wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextTimeout(ctx, every, 5*time.Minute, true, condition)
}

// serve creates a resource and waits until it is Ready.
func (b bench) serve(ctx context.Context, obj conditions.ObjectWithConditions) (rig.Cost, error) {
	before := b.server.Transactions()
	cost, err := timed(func() error {
		if err := b.Plane.Client.Create(ctx, obj); err != nil {
			return err
		}
		return until(ctx, 2*time.Millisecond, func(ctx context.Context) (bool, error) {
			err := b.Plane.Client.Get(ctx, client.ObjectKeyFromObject(obj), obj)
			return conditions.IsReady(obj), err
		})
	})
	cost.Requests = int64(b.server.Transactions() - before)
	return cost, err
}

// single reports what one subnet takes, in a VPC of its own, and removes it.
func (b bench) single(ctx context.Context, name string) error {
	vpc := newVPC("single")
	_, err := b.serve(ctx, vpc)
	remove := func(obj client.Object) error {
		return errors.Join(b.Plane.Client.Delete(ctx, obj), until(ctx, 10*time.Millisecond, func(ctx context.Context) (bool, error) {
			return b.Plane.Client.Get(ctx, client.ObjectKeyFromObject(obj), obj) != nil, nil
		}))
	}
	costs := make([]rig.Cost, samples)
	for i := 0; i < samples && err == nil; i++ {
		subnet := newSubnet(fmt.Sprint("single-", i), vpc.Name)
		time.Sleep(50 * time.Millisecond) // so that it comes alone
		if costs[i], err = b.serve(ctx, subnet); err == nil {
			err = remove(subnet)
		}
	}
	if err != nil {
		return err
	}
	b.Report(name, 1, rig.Median(costs), ms(rig.Median(costs).Time)+"; Kubernetes writes not counted")
	return remove(vpc)
}

// repair reports how long it takes until a deleted row is back with all its ports.
func (b bench) repair(ctx context.Context, name string, table ovn.Table, rowName func(i int) string) error {
	h, err := connectHand(ctx, b.server)
	if err != nil {
		return err
	}
	defer h.Close()
	costs := make([]rig.Cost, samples)
	for i := range costs {
		where := []ovsdb.Condition{ovsdb.NewCondition("name", ovsdb.ConditionEqual, rowName(i))}
		ports := func() (int, error) {
			results, err := h.do(ctx, ovsdb.Operation{Op: ovsdb.OperationSelect, Table: string(table), Where: where, Columns: []string{"ports"}})
			if err != nil || len(results[0].Rows) == 0 {
				return -1, err
			}
			if set, ok := results[0].Rows[0]["ports"].(ovsdb.OvsSet); ok {
				return len(set.GoSet), nil
			}
			return 1, nil
		}
		want, err := ports()
		if want < 1 {
			return errors.Join(err, fmt.Errorf("%s has no ports to begin with", rowName(i)))
		}
		before := b.server.Transactions()
		if costs[i], err = timed(func() error {
			_, err := h.do(ctx, ovsdb.Operation{Op: ovsdb.OperationDelete, Table: string(table), Where: where})
			return errors.Join(err, until(ctx, 2*time.Millisecond, func(context.Context) (bool, error) { n, err := ports(); return n == want, err }))
		}); err != nil {
			return err
		}
		costs[i].Requests = int64(b.server.Transactions() - before)
	}
	median := rig.Median(costs) // which sorts them
	b.Report(name, 1, median, ms(median.Time)+", at worst "+ms(costs[samples-1].Time)+"; Kubernetes writes not counted")
	return nil
}
