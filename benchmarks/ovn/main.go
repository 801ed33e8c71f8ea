// Command ovn measures package ovn, and an operator for the
// controller.cloudovn.io kinds, against a real ovsdb-server.
//
//	go run ./ovn [flags] OPERATOR [ARGUMENT...]
//
// The operator gets the database's address in OVN_NB_DB. The driver needs
// Debian's ovn-central; it starts no ovn-northd.
package main

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/ovn"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
)

const (
	instance  = "bench"
	namespace = "default"
	block     = "10.0.0.0/8"
)

// A shape is how many subnets there are, in how many VPCs.
type shape struct{ subnets, vpcs int }

func spread(subnets int) shape { return shape{subnets, max(subnets/10, 1)} }

func vpcName(i int) string    { return fmt.Sprint("vpc-", i) }
func subnetName(i int) string { return fmt.Sprint("subnet-", i) }

func (s shape) subnet(i int) ovn.Subnet {
	return ovn.Subnet{Namespace: namespace, Name: subnetName(i), VPC: vpcName(i % s.vpcs), IPv4PrefixLength: 24}
}

func (s shape) resources() (all []ovn.Resource) {
	for i := range s.vpcs {
		all = append(all, ovn.VPC{Name: vpcName(i), CIDRs: []netip.Prefix{netip.MustParsePrefix(block)}})
	}
	for i := range s.subnets {
		all = append(all, s.subnet(i))
	}
	return all
}

func ms(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func timed(f func() error) (rig.Cost, error) {
	start := time.Now()
	err := f()
	return rig.Cost{Time: time.Since(start)}, err
}

func main() {
	rig.Main(&controllertest.ControlPlane{CRDs: crd.FS, AddToScheme: v1.AddToScheme}, func(ctx context.Context, r *rig.Rig) error {
		r.Header("OVN", "subnets", "transactions")
		var floor rig.Cost
		for _, load := range []struct {
			name string
			run  func(n int) error
		}{
			{"library", func(n int) error { return library(ctx, r, "library", spread(n)) }},
			{"library, one VPC", func(n int) error { return library(ctx, r, "library, one VPC", shape{n, 1}) }},
			{"floor", func(n int) (err error) { floor, err = controllerFloor(ctx, r, spread(n)); return err }},
			{"controller", func(n int) error { return controller(ctx, r, spread(n), floor) }},
		} {
			if err := r.Load(load.name, 1000, load.run); err != nil {
				return err
			}
		}
		return nil
	})
}
