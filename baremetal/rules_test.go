package baremetal_test

import (
	"errors"
	"maps"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/testkit"
)

type set = map[string]string

func TestOnlyOurOwnPauseIsEverChanged(t *testing.T) {
	paused := func(holder string) set { return set{baremetal.BmhPausedAnnotation: holder} }
	for _, test := range []struct {
		before, paused, unpaused set
		foreign                  bool
	}{
		{nil, paused("kanod.io/bmpool"), nil, false},
		{paused("kanod.io/bmpool"), paused("kanod.io/bmpool"), nil, false},
		{paused(""), paused(""), paused(""), true},
		{paused("metal3.io/capm3"), paused("metal3.io/capm3"), paused("metal3.io/capm3"), true},
	} {
		// An Unstructured hands out copies of its maps.
		for _, host := range []metav1.Object{&metav1.ObjectMeta{}, &unstructured.Unstructured{}} {
			check := func(act func(metav1.Object) (bool, error), want set) {
				host.SetAnnotations(maps.Clone(test.before))
				changed, err := act(host)
				testkit.Equal(t, want, host.GetAnnotations())
				testkit.Equal(t, !maps.Equal(test.before, want), changed)
				other, named := errors.AsType[*baremetal.PausedError](err)
				if testkit.Equal(t, test.foreign, named); named {
					testkit.Equal(t, test.before, paused(other.Holder))
				}
			}
			check(baremetal.Pause, test.paused)
			check(baremetal.Unpause, test.unpaused)
		}
	}
}

func TestWhichHostsAreIdle(t *testing.T) {
	for _, state := range []string{"", "registering", "inspecting", "preparing", "available", "ready"} {
		ours := set{baremetal.BmhPausedAnnotation: baremetal.BmhPausedAnnotationValue}
		testkit.Equal(t, true, baremetal.Usage{State: state, Annotations: ours}.Idle())
	}
	for _, state := range []string{
		"unmanaged", "provisioning", "provisioned", "externally provisioned", "deprovisioning",
		"powering off before delete", "deleting", "match profile", "one to come",
	} {
		testkit.Equal(t, "is in state "+state, baremetal.Usage{State: state}.Busy())
	}
	for why, usage := range map[string]baremetal.Usage{
		"consumerRef":  {ConsumerRef: true},
		"image":        {Image: true},
		"customDeploy": {CustomDeploy: true},
		"externally":   {ExternallyProvisioned: true},
		"detached":     {Annotations: set{"baremetalhost.metal3.io/detached": ""}},
		`paused by ""`: {Annotations: set{baremetal.BmhPausedAnnotation: ""}},
		"node-reuse":   {State: "available", Labels: set{"infrastructure.cluster.x-k8s.io/node-reuse": "md-1"}},
	} {
		testkit.Contains(t, usage.Busy(), why)
	}
}

func TestOnlyAnOrderlyReleaseFreesAServer(t *testing.T) {
	orderly := &v1alpha1.Release{Orderly: true}
	testkit.Equal(t, nil, baremetal.QuarantineAfter(&v1alpha1.Lease{Release: orderly}, v1alpha1.ReclaimAuto))
	testkit.Equal(t, "ManualReclaim", baremetal.QuarantineAfter(&v1alpha1.Lease{Release: orderly}, v1alpha1.ReclaimManual).Reason)
	for reason, lease := range map[string]v1alpha1.Lease{
		"HostDeleted":      {Release: &v1alpha1.Release{}},
		"DeadlineExceeded": {Release: &v1alpha1.Release{Orderly: true, Late: true}},
		"CleaningDisabled": {Release: orderly, CleaningDisabled: true},
	} {
		testkit.Equal(t, reason, baremetal.QuarantineAfter(&lease, v1alpha1.ReclaimAuto).Reason)
	}
}

func TestALeaseIDWithoutALeaseIsNeverFree(t *testing.T) {
	server := &v1alpha1.Baremetaldef{Status: v1alpha1.BaremetaldefStatus{Phase: v1alpha1.Free}}
	testkit.Equal(t, v1alpha1.Free, baremetal.PhaseOf(server))
	server.Annotations = set{baremetal.LeaseAnnotation: "abc", baremetal.PoolAnnotation: "acme/web"}
	testkit.Equal(t, v1alpha1.Quarantined, baremetal.PhaseOf(server))
	testkit.Equal(t, v1alpha1.Loan{ID: "abc", Pool: v1alpha1.PoolReference{Namespace: "acme", Name: "web"}}, baremetal.QuarantineOf(server).Loan)
	server.Status.Lease = &v1alpha1.Lease{}
	testkit.Equal(t, v1alpha1.Leased, baremetal.PhaseOf(server))
}

func TestMarkChangesOnlyItsOwnLabels(t *testing.T) {
	server := &v1alpha1.Baremetaldef{ObjectMeta: metav1.ObjectMeta{Labels: set{"rack": "a", "gpu": ""}}}
	server.Status.Lease = &v1alpha1.Lease{Loan: v1alpha1.Loan{ID: "abc", Pool: v1alpha1.PoolReference{Name: "web"}}}
	host := &metav1.ObjectMeta{Labels: set{"mine": "1"}, Annotations: set{"note": "x"}}
	baremetal.Mark(host, server)
	server.Labels = set{"rack": "b"}
	baremetal.Mark(host, server)
	testkit.Equal(t, set{"mine": "1", "rack": "b"}, host.Labels)
	testkit.Equal(t, set{
		"note": "x", "kanod.io/poolname": "web", "baremetal.netclaim.io/lease": "abc",
		"baremetal.netclaim.io/labels": "rack", "baremetal.netclaim.io/network": `{"itfs":[],"vlans":{}}`,
	}, host.Annotations)
}
