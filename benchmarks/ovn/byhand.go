package main

import (
	"context"
	"slices"

	"github.com/ovn-kubernetes/libovsdb/client"
	"github.com/ovn-kubernetes/libovsdb/model"
	"github.com/ovn-kubernetes/libovsdb/ovsdb"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/ovn"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

// A hand is a bare libovsdb client, with no monitor and no cache.
type hand struct{ client.Client }

func connectHand(ctx context.Context, server *ovntest.Server) (hand, error) {
	db, err := model.NewClientDBModel("OVN_Northbound", nil)
	if err != nil {
		return hand{}, err
	}
	c, err := client.NewOVSDBClient(db, client.WithEndpoint(server.Members[0].Unix))
	if err != nil {
		return hand{}, err
	}
	return hand{c}, c.Connect(ctx)
}

func (h hand) do(ctx context.Context, ops ...ovsdb.Operation) ([]ovsdb.OperationResult, error) {
	results, err := h.Transact(ctx, ops...)
	if err == nil {
		_, err = ovsdb.CheckOperationResults(results, ops)
	}
	return results, err
}

// byHand times one transaction that inserts the shape's rows into an empty
// database. It has no guard, and is built before the clock starts.
func byHand(ctx context.Context, s shape) (rig.Cost, error) {
	rows, err := ovn.Build(instance, s.resources()...)
	if err != nil {
		return rig.Cost{}, err
	}
	var ops []ovsdb.Operation
	for _, row := range rows {
		ops = append(ops, insert(row))
	}
	server, err := ovntest.NewServer(ovntest.Options{})
	if err != nil {
		return rig.Cost{}, err
	}
	defer server.Close()
	h, err := connectHand(ctx, server)
	if err != nil {
		return rig.Cost{}, err
	}
	defer h.Close()
	cost, err := timed(func() error { _, err := h.do(ctx, ops...); return err })
	cost.Requests = 1
	return cost, err
}

func insert(row ovn.Row) ovsdb.Operation {
	out := ovsdb.Row{}
	for column, values := range row.Columns {
		var set ovsdb.OvsSet
		for _, value := range values {
			if slices.Contains(row.Table.Children(), column) {
				set.GoSet = append(set.GoSet, ovsdb.UUID{GoUUID: value})
			} else {
				set.GoSet = append(set.GoSet, value)
			}
		}
		if len(values) == 1 {
			out[column] = set.GoSet[0]
		} else if len(values) > 1 {
			out[column] = set
		}
	}
	for column, pairs := range row.Maps {
		if len(pairs) > 0 {
			out[column], _ = ovsdb.NewOvsMap(pairs) // it is a map
		}
	}
	return ovsdb.Operation{Op: ovsdb.OperationInsert, Table: string(row.Table), UUIDName: row.UUID, Row: out}
}
