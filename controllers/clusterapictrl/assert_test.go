package clusterapictrl_test

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/ctrltest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/netbox"
)

// read returns a resource as it is now, or ends the test.
func read[T client.Object](f *fixture, obj T) T {
	f.t.Helper()
	now := controllers.New[T]()
	testkit.Must(f.t, f.plane.Client.Get(f.t.Context(), client.ObjectKeyFromObject(obj), now))
	return now
}

func (f *fixture) patch(obj client.Object, patch string) {
	f.t.Helper()
	testkit.Must(f.t, f.tryPatch(obj, patch))
}

func (f *fixture) tryPatch(obj client.Object, patch string) error {
	return f.plane.Client.Patch(f.t.Context(), controllers.Copy(obj), client.RawPatch(types.MergePatchType, []byte(patch)))
}

func (f *fixture) delete(objs ...client.Object) {
	f.t.Helper()
	for _, obj := range objs {
		testkit.Must(f.t, client.IgnoreNotFound(f.plane.Client.Delete(f.t.Context(), obj)))
	}
}

// force deletes a resource past its finalizers.
func (f *fixture) force(obj client.Object) {
	f.t.Helper()
	f.delete(obj)
	testkit.Must(f.t, client.IgnoreNotFound(f.tryPatch(obj, `{"metadata":{"finalizers":[]}}`)))
}

// has checks that a condition is current, and that "status reason: message" has all parts.
func (f *fixture) has(obj client.Object, conditionType string, parts ...string) error {
	var list []metav1.Condition
	switch o := obj.(type) {
	case *claim:
		o = read(f, o)
		obj, list = o, o.Status.Conditions
	case *v1alpha1.IPPool:
		o = read(f, o)
		obj, list = o, o.Status.Conditions
	case *v1alpha1.GlobalIPPool:
		o = read(f, o)
		obj, list = o, o.Status.Conditions
	}
	c := meta.FindStatusCondition(list, conditionType)
	if c == nil || c.ObservedGeneration != obj.GetGeneration() || slices.ContainsFunc(parts, func(part string) bool {
		return !strings.Contains(fmt.Sprintf("%s %s: %s", c.Status, c.Reason, c.Message), part)
	}) {
		return fmt.Errorf("%T %s has %+v, want %s with %q", obj, obj.GetName(), c, conditionType, parts)
	}
	return nil
}

// says waits for a Ready condition.
func (f *fixture) says(obj client.Object, parts ...string) {
	f.t.Helper()
	controllertest.Eventually(f.t, func() error { return f.has(obj, conditions.Ready, parts...) })
}

// served waits until a claim is Ready, and returns its address.
func (f *fixture) served(c *claim) string {
	f.t.Helper()
	f.says(c, "True Ready")
	testkit.Equal(f.t, c.Name, read(f, c).Status.AddressRef.Name)
	return read(f, addressOf(c)).Spec.Address
}

func (f *fixture) gets(c *claim, want string) *claim {
	f.t.Helper()
	testkit.Equal(f.t, want, f.served(c))
	return c
}

// fill takes the five addresses of the subnet, in order.
func (f *fixture) fill() (claims []*claim) {
	for i := range 5 {
		claims = append(claims, f.gets(f.claim(fmt.Sprint("full-", i)), fmt.Sprint("10.0.0.", i+2)))
	}
	return claims
}

func (f *fixture) areGone(objs ...client.Object) error {
	return ctrltest.AreGone(f.t.Context(), f.plane.Client, objs...)
}

func (f *fixture) gone(objs ...client.Object) {
	f.t.Helper()
	controllertest.Eventually(f.t, func() error { return f.areGone(objs...) })
}

func (f *fixture) until(what string, condition func() bool) {
	f.t.Helper()
	ctrltest.Until(f.t, what, condition)
}

// counts waits for "total used free reserved cooling outOfRange".
func (f *fixture) counts(pool *v1alpha1.IPPool, want string) {
	f.t.Helper()
	controllertest.Eventually(f.t, func() error {
		if got := fmt.Sprint(read(f, pool).Status.Addresses); got != "{"+want+"}" {
			return fmt.Errorf("the pool counts %s, want %s", got, want)
		}
		return nil
	})
}

// restart replaces a process, and waits until the new one has seen n resources.
func (f *fixture) restart(old *controllertest.Process, n int) *controllertest.Process {
	if old != nil {
		old.Stop()
	}
	process := f.run()
	f.until("all is reconciled", func() bool { return process.Reconciled() >= n })
	return process
}

// recorded returns what NetBox has beside the gateway, sorted.
func (f *fixture) recorded() (addrs []string) {
	for _, o := range f.Objects(netbox.Address) {
		if addr, _, _ := strings.Cut(o.Value, "/"); addr != gateway {
			addrs = append(addrs, addr)
		}
	}
	return slices.Sorted(slices.Values(addrs))
}

// wantHeld asserts the addresses of all IPAddresses and, for a NetBox pool, in NetBox.
func (f *fixture) wantHeld(want ...string) {
	f.t.Helper()
	var list ipamv1.IPAddressList
	testkit.Must(f.t, f.plane.Client.List(f.t.Context(), &list, client.InNamespace(f.ns)))
	var got []string
	for _, address := range list.Items {
		got = append(got, address.Spec.Address)
	}
	testkit.Equal(f.t, want, slices.Sorted(slices.Values(got)))
	if !f.inNetBox {
		want = nil
	}
	testkit.Equal(f.t, want, f.recorded())
}
