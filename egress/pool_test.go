package egress_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/testkit"
)

func TestValidateNamesTheFieldAndTheValue(t *testing.T) {
	type spec = v1alpha1.EgressIPAMSpec
	for want, change := range map[string]func(*spec){
		`spec.cidrAssignments[0].CIDR: "10.1.0.0"`:               func(s *spec) { s.CIDRAssignments[0].CIDR = "10.1.0.0" },
		"[0].reservedIPs: 10.2.0.1 is outside 10.1.0.0/24":       func(s *spec) { s.CIDRAssignments[0].ReservedIPs = []string{"10.2.0.1"} },
		`[0].reservedIPs: "10.1.0.0/28" is not a single`:         func(s *spec) { s.CIDRAssignments[0].ReservedIPs = []string{"10.1.0.0/28"} },
		"2001:db8::/64 is IPv6, which OpenShiftSDN cannot carry": func(s *spec) { s.CIDRAssignments[0].CIDR = "2001:DB8::/64" },
		`spec.topologyLabel: "zone=a"`:                           func(s *spec) { s.TopologyLabel = "zone=a" },
		"more than 256":                                          func(s *spec) { s.CIDRAssignments = make([]v1alpha1.CIDRAssignment, 257) },
		`spec.nodeSelector: "Near"`: func(s *spec) {
			s.NodeSelector.MatchExpressions = []metav1.LabelSelectorRequirement{{Key: "k", Operator: "Near"}}
		},
	} {
		pool := &v1alpha1.EgressIPAM{Spec: spec{TopologyLabel: "zone", CIDRAssignments: []v1alpha1.CIDRAssignment{{CIDR: "10.1.0.0/24", ReservedIPs: []string{" 10.1.0.1\r"}}}}}
		testkit.Must(t, egress.Validate(pool, sdn))
		change(&pool.Spec)
		testkit.Fails(t, egress.Validate(pool, sdn), nil, want)
	}
}

func TestStateCountsEachCIDR(t *testing.T) {
	w := usualWorld(t, ovn)
	w.pool("p", "A=a A9", "2001:db8::/64=a")
	w.publish("hand", "A1")
	joins("x", "y")(w)
	w.join("z", "p", "A2")
	w.settle()
	state, _ := w.planner.State("p")
	// Of 254, one is reserved, two are nodes', one is set by hand and three are used.
	testkit.Equal(t, []v1alpha1.CIDRUsage{{CIDR: "10.1.0.0/24", Used: 3, Free: 247}, {CIDR: "2001:db8::/64", Used: 3, Free: math.MaxInt64}}, state.CIDRs)
}

func TestAnOverlongAnnotationIsRefused(t *testing.T) {
	var value strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&value, "10.1.%d.%d,", i/256, i%256)
	}
	addrs, err := egress.ParseAddresses(value.String())
	testkit.Fails(t, err, nil, "more than 256")
	testkit.Equal(t, egress.MaxCIDRs, len(addrs))
}

// BenchmarkOneMoreNamespace is the planner's work for a namespace that comes and goes.
func BenchmarkOneMoreNamespace(b *testing.B) {
	for _, held := range []int{100, 10_000, 100_000} {
		b.Run(fmt.Sprint(held, " held"), func(b *testing.B) {
			w := usualWorld(b, ovn)
			w.pool("p", "10.0.0.0/14=a", "10.4.0.0/14=b")
			for i := range held {
				w.join(fmt.Sprint("ns-", i), "p")
			}
			for w.settle(); b.Loop(); w.writes = nil {
				w.join("x", "p")
				w.settle()
				w.deleteNamespace("x")
				w.settle()
			}
		})
	}
}
