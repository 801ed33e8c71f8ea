package egressctrl_test

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/internal/transport"
)

func TestServingCostsOnlyWhatDiffers(t *testing.T) {
	onBothPlugins(t, func(c *cluster) {
		c.opts.Grace = time.Hour // no plugin places anything
		c.create(usualPool())
		c.join("x")
		process := c.run()
		c.serves("x=10.1.0.1,10.2.0.1")
		c.counts("1,1")

		before := process.Writes()
		c.join("y")
		c.carries("a1=10.1.0.1 a2=10.1.0.2 b1=10.2.0.1,10.2.0.2", "a1 a2 b1")
		c.counts("2,2")
		// The namespace, its NetNamespace or EgressIP, the HostSubnets, the status.
		testkit.Equal(c, map[egress.Plugin]int{egress.OpenShiftSDN: 5, egress.OVNKubernetes: 3}[c.plugin], process.Writes()-before)
		testkit.Equal(c, 0, process.Events())

		process.Stop()
		process = c.run()
		controllertest.Eventually(c, func() error { return is("10", fmt.Sprint(process.Reconciled())) }) // with 4 built-in namespaces
		testkit.Equal(c, 0, process.Writes()+process.Events())

		c.failNode("a1")
		c.carries("a2=10.1.0.1,10.1.0.2 b1=10.2.0.1,10.2.0.2", "a1 a2 b1")
		testkit.Equal(c, map[egress.Plugin]int{egress.OpenShiftSDN: 2}[c.plugin], process.Writes())
	})
}

func TestABadNamespaceIsToldAndTheRestAreServed(t *testing.T) {
	c := newCluster(t, egress.OpenShiftSDN)
	c.create(usualPool())
	c.join("outside", "10.9.0.1", "10.2.0.9")
	c.join("x")
	c.run()
	c.serves("outside=10.9.0.1,10.2.0.9/ x=10.1.0.1,10.2.0.1")
	c.join("thief", "10.1.0.1", "10.2.0.1")
	testkit.Contains(t, c.told("outside", egress.ReasonInvalidPin), "10.9.0.1 is in no CIDR")
	testkit.Contains(t, c.told("thief", egress.ReasonPinRefused), "10.1.0.1 belongs to namespace x")
	c.annotate("outside", egress.NamespaceAnnotation, new("nope"))
	testkit.Contains(t, c.told("outside", egress.ReasonPoolNotFound), `"nope"`)
	controllertest.Eventually(t, func() error {
		pool := c.pool()
		var names []string
		for _, p := range pool.Status.Problems {
			names = append(names, p.Namespace)
		}
		return is("true [thief] {10.1.0.0/24,10.2.0.0/24 1,1 253,252 1}", fmt.Sprint(conditions.IsReady(pool), names, pool.Status.Summary))
	})
}

func TestConditionsShowThePresent(t *testing.T) {
	c := newCluster(t, egress.OpenShiftSDN)
	pool := usualPool()
	c.create(pool)
	c.join("x")
	c.run()
	shows := func(want string) {
		t.Helper()
		controllertest.Eventually(t, func() error {
			pool, got := c.pool(), ""
			for _, name := range []string{"Ready", "ReconcileSuccess", "ReconcileError"} {
				if cond := conditions.Current(pool, name); cond != nil {
					got += fmt.Sprint(name, "=", cond.Status, ":", cond.Reason, " ")
				}
			}
			return is(want+" 2", fmt.Sprint(got, len(pool.Status.Conditions)))
		})
	}
	reserve := func(addr string) {
		c.patch(pool, `{"spec":{"cidrAssignments":[{"CIDR":"10.1.0.0/24","labelValue":"a","reservedIPs":[%q]}]}}`, addr)
	}
	const good, bad = "Ready=True:Serving ReconcileSuccess=True:LastReconcileCycleSucceded", "Ready=False:InvalidSpec ReconcileError=True:LastReconcileCycleFailed"
	shows(good)
	reserve("10.9.9.9")
	shows(bad)
	testkit.Contains(t, c.told("default", "ProcessingError"), "10.9.9.9 is outside 10.1.0.0/24")
	reserve("10.1.0.9")
	shows(good)
	c.carries("a1=10.1.0.0/24,10.1.0.1 a2=10.1.0.0/24", "")

	reserve("nonsense")
	shows(bad)
	testkit.Must(t, plane.Client.Delete(t.Context(), pool))
	controllertest.Eventually(t, func() error { return is("", c.pool().Name) })
	testkit.Must(t, c.isServing("x="))
	testkit.Must(t, c.isCarrying("", ""))
}

func TestAnUnplacedAddressIsToldAndOVNsOwnFieldsSurvive(t *testing.T) {
	c := newCluster(t, egress.OVNKubernetes)
	c.opts.Grace = 50 * time.Millisecond
	pool := usualPool()
	pool.Spec.CIDRAssignments[1].CIDR = "2001:DB8::/64"
	c.create(pool)
	c.join("x")
	c.run()
	c.serves("x=10.1.0.1,2001:db8::1")
	testkit.Contains(t, c.told("x", egress.ReasonNotPlaced), "10.1.0.1")
	controllertest.Eventually(t, func() error { return is("1", fmt.Sprint(c.pool().Status.Summary.Problems)) })
	testkit.Equal(t, v1alpha1.CIDRUsage{CIDR: "2001:db8::/64", Used: 1, Free: math.MaxInt64}, c.pool().Status.CIDRs[1])

	object := &ovnkube.EgressIP{ObjectMeta: named("egressip-x")}
	c.patch(object, `{"metadata":{"annotations":{"k8s.ovn.org/egressip-mark":"50000"}},
		"status":{"items":[{"egressIP":"10.1.0.1","node":"a2"},{"egressIP":"2001:db8::1","node":"b1"}]}}`)
	controllertest.Eventually(t, func() error { return is("0", fmt.Sprint(c.pool().Status.Summary.Problems)) })
	testkit.Must(t, controllertest.Exports(
		`egressip_ip_allocated{egressipam="p",node="a1"} 1`, `egressip_ip_allocated{egressipam="p",node="a2"} 2`,
		`egressip_ip_allocated{egressipam="p",node="b1"} 2`, `egressip_ip_capacity{egressipam="p",node="a1"} 4.294967295e+09`,
	))

	c.annotate("x", egress.NamespaceAssociationAnnotation, new("10.1.0.1,2001:db8::9"))
	c.serves("x=10.1.0.1,2001:db8::9")
	after := list[ovnkube.EgressIP](c, &ovnkube.EgressIPList{})[0]
	testkit.Equal(t, object.Annotations, after.Annotations)
	testkit.Equal(t, object.Status, after.Status)
}

func TestAWriteThatKeepsFailingIsReportedAndBacksOff(t *testing.T) {
	c := newCluster(t, egress.OpenShiftSDN)
	c.create(usualPool())
	c.join("x")
	c.join("y")
	var broken atomic.Bool
	var refusals atomic.Int64
	broken.Store(true)
	controller := c.controller()
	controller.Config = rest.CopyConfig(controller.Config)
	controller.Config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return transport.Func(func(r *http.Request) (*http.Response, error) {
			switch r = r.Clone(r.Context()); {
			case !broken.Load():
			case strings.HasSuffix(r.URL.Path, "/netnamespaces/x"):
				refusals.Add(1)
				r.Header.Set("Impersonate-User", "nobody") // which the role does not allow
			case strings.HasSuffix(r.URL.Path, "/hostsubnets/b1"):
				refusals.Add(1)
				r.Body, r.ContentLength = io.NopCloser(strings.NewReader("{}")), 2 // as if a webhook undid it
			}
			return next.RoundTrip(r)
		})
	})
	plane.Run(t, controller)
	c.serves("x=10.1.0.1,10.2.0.1/ y=10.1.0.2,10.2.0.2")
	testkit.Contains(t, c.told("x", egress.ReasonNotPublished), "forbidden")
	controllertest.Eventually(t, func() error {
		ready := conditions.Current(c.pool(), conditions.Ready)
		return is("true", fmt.Sprint(ready != nil && strings.HasPrefix(ready.Message, "node b1: the server accepts")))
	})
	testkit.Contains(t, c.told("y", egress.ReasonNotPlaced), "node b1")
	if n := refusals.Load(); n > 40 {
		t.Errorf("%d tries", n)
	}
	broken.Store(false)
	c.carries("a1=10.1.0.2 a2=10.1.0.1 b1=10.2.0.1,10.2.0.2", "")
	c.counts("2,2")
}

func TestANamespaceWaitsForItsNetNamespace(t *testing.T) {
	c := newCluster(t, egress.OpenShiftSDN)
	c.opts.Grace = time.Millisecond
	c.create(usualPool(), &corev1.Namespace{ObjectMeta: named("x")})
	c.annotate("x", egress.NamespaceAnnotation, new("p"))
	c.run()
	testkit.Contains(t, c.told("x", egress.ReasonNotPublished), "NetNamespace x")
	c.create(&ocpnetv1.NetNamespace{ObjectMeta: named("x"), NetName: "x"})
	c.carries("a1=10.1.0.1 b1=10.2.0.1", "")
}
