package main

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
)

type fields = map[string]any

type family struct {
	child string
	// value is the name of the field that holds the value.
	value string
	// length is the mask or prefix length to allocate.
	length int
	spec   fields
}

var families = map[netbox.Kind]family{
	netbox.Address: {"IpAddress", "ipAddress", 32, fields{"parentPrefix": space.String()}},
	netbox.Prefix:  {"Prefix", "prefix", 28, fields{"parentPrefix": space.String(), "prefixLength": "/28"}},
	netbox.Range:   {"IpRange", "ipRange", 0, fields{"parentPrefix": space.String(), "size": int64(8)}},
}

func (r *bench) resource(kind string, i int, spec fields) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: fields{
		"apiVersion": v1.GroupVersion.String(), "kind": kind, "spec": spec,
		"metadata": fields{"namespace": r.namespace, "name": fmt.Sprint("claim-", i)},
	}}
}

func (r *bench) claim(kind netbox.Kind, i int) *unstructured.Unstructured {
	return r.resource(families[kind].child+"Claim", i, families[kind].spec)
}

func (r *bench) list(ctx context.Context, kind string) ([]unstructured.Unstructured, error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(v1.GroupVersion.WithKind(kind + "List"))
	err := r.Plane.Client.List(ctx, list, client.InNamespace(r.namespace))
	return list.Items, err
}

// apply creates the claims from to to-1 at once, and waits until every claim
// has a value of its own.
func (r *bench) apply(ctx context.Context, kind netbox.Kind, from, to int) (rig.Cost, error) {
	return r.Measure(ctx, func() error {
		return rig.Each(to-from, func(i int) error { return r.Plane.Client.Create(ctx, r.claim(kind, from+i)) })
	}, func() bool {
		claims, _ := r.list(ctx, families[kind].child+"Claim") // an error counts as not done
		values := map[string]bool{}
		for _, claim := range claims {
			if value, _, _ := unstructured.NestedString(claim.Object, "status", families[kind].value); value != "" {
				values[value] = true
			}
		}
		return len(values) == to
	})
}

// start runs the operator and has it serve claim 0, so that it knows the parent.
func (r *bench) start(ctx context.Context, kind netbox.Kind) error {
	if _, err := r.prepare(ctx); err != nil {
		return err
	}
	if err := r.StartOperator(); err != nil {
		return err
	}
	_, err := r.apply(ctx, kind, 0, 1)
	return err
}
