package netboxctrl_test

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/internal/ctrltest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
	"github.com/netclaim/netclaim/simtest"
)

func TestAClaimsLastWordOnPreservingCounts(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, k kind) {
		// With no reconciler for claims, the child cannot learn of the change.
		process := f.run()
		var claims []object
		for i := range 2 {
			claim := k.claim(parent)
			claim.Details().PreserveInNetbox = i == 0
			claims = append(claims, f.ready(f.create(fmt.Sprint("c", i), claim)))
		}
		process.Stop()
		children := f.runOnlyChildren()
		f.until("it has started", func() bool { return children.Reconciled() == 2 })
		for _, claim := range claims {
			f.patch(claim, fmt.Sprintf(`{"spec":{"preserveInNetbox":%t}}`, !claim.Details().PreserveInNetbox))
			f.delete(claim)
			if len(claim.GetFinalizers()) > 0 {
				f.delete(f.child(claim, k)) // as its reconciler would
			}
			f.gone(f.child(claim, k))
		}
		f.wantValues(k, valueOf(claims[1]))
	})
}

func TestAClaimDeletedWhileNobodyRunsLeaksNothing(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, k kind) {
		process := f.run()
		claim := f.served("a", k)
		process.Stop()
		f.delete(claim)
		f.run()
		f.gone(claim, f.child(claim, k))
		f.wantValues(k)
	})
}

func TestClaimsDeletedAsSoonAsMadeLeakNothing(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, k kind) {
		f.run()
		f.served("first", k)
		var all []object
		for i := range 30 {
			all = append(all, f.create(fmt.Sprint("c", i), k.claim(parent)))
			if i%3 == 2 {
				f.delete(all[i/3])
			}
		}
		for _, claim := range all[:30] {
			f.delete(claim)
			all = append(all, f.child(claim, k))
		}
		f.gone(all...)
		f.wantValues(k, k.first)
	})
}

func TestALateRequestLeavesNoTwinAndNoOrphan(t *testing.T) {
	f := setup(t)
	f.run()
	later := make(chan func(), 1)
	f.SetFault(simtest.Once("POST", "", simtest.Postpone(later)))
	claim := f.served("a", address)
	(<-later)()
	f.until("the twin is gone", func() bool { return len(f.held(address)) == 1 })
	f.wantValues(address, valueOf(claim))

	f.SetFault(simtest.Once("POST", "", simtest.Postpone(later)))
	claim = f.served("b", address)
	f.delete(claim)
	f.notReady(f.child(claim, address), "may still apply")
	(<-later)()
	f.gone(f.child(claim, address))
	f.wantValues(address, address.first)
}

func TestADeletedChildComesBackWithTheSameObject(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, k kind) {
		f.run()
		claim := f.served("a", k)
		child, writes := f.ready(f.child(claim, k)), f.Writes()
		old := child.GetUID()
		f.delete(child)
		f.until("there is a new child", func() bool { return f.isReady(child, metav1.ConditionTrue) == nil && child.GetUID() != old })
		testkit.Equal(t, k.first, valueOf(f.ready(claim)))
		testkit.Equal(t, writes, f.Writes())
	})
}

func TestAnOrphanedChildKeepsItsObject(t *testing.T) {
	f := setup(t)
	f.run()
	claim := f.served("a", ipRange)
	testkit.Must(t, f.plane.Client.Delete(t.Context(), claim, client.PropagationPolicy(metav1.DeletePropagationOrphan)))
	f.until("only the collector's finalizer is left", func() bool { return f.get(claim) == nil && len(claim.GetFinalizers()) == 1 })
	if child := f.ready(f.child(claim, ipRange)); child.GetDeletionTimestamp() != nil {
		t.Error("the child is being deleted")
	}
	f.wantValues(ipRange, ipRange.first)
}

func TestARestoreFromBackupKeepsEveryValue(t *testing.T) {
	for name, restore := range map[string]func(f *fixture, claim, child object){
		"claim alone": func(f *fixture, claim, _ object) { f.run(); f.create("a", claim) },
		"claim first": func(f *fixture, claim, child object) { f.create("a", claim); f.create("a", child); f.run() },
		"child first": func(f *fixture, claim, child object) {
			f.run()
			f.notReady(f.create("a", child), "DeletionInProgress")
			f.create("a", claim)
		},
		"owner dropped": func(f *fixture, claim, child object) {
			child.SetOwnerReferences(nil)
			f.create("a", child)
			f.create("a", claim)
			f.run()
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachKind(t, func(t *testing.T, f *fixture, k kind) {
				f.opts.Instance = "prod"
				process := f.run()
				f.served("earlier", k)
				claim := f.served("a", k)
				child, want, writes := f.ready(f.child(claim, k)), f.values(k), f.Writes()
				process.Stop()
				for _, obj := range []object{child, claim} {
					f.patch(controllers.Copy(obj), `{"metadata":{"finalizers":null}}`)
					f.delete(obj)
					obj.SetResourceVersion("") // and creating it drops the status
					obj.SetUID("")
				}
				child.GetOwnerReferences()[0].UID = "from-the-lost-cluster"

				restore(f, claim, child)
				testkit.Equal(t, want[1], valueOf(f.ready(claim)))
				testkit.Equal(t, true, metav1.IsControlledBy(f.ready(f.child(claim, k)), claim))
				f.wantValues(k, want...)
				testkit.Equal(t, writes, f.Writes())
			})
		})
	}
}

func TestARestoredChildWhoseClaimNeverComesIsReleased(t *testing.T) {
	f := setup(t)
	process := f.run()
	child := f.ready(f.child(f.served("a", address), address))
	process.Stop()
	child.(*v1.IpAddress).Status.ID = 0
	testkit.Must(t, f.plane.Client.Status().Update(t.Context(), child))
	f.delete(f.named("a", address.claim(parent)))
	f.opts.Grace = 2 * time.Second
	f.run()
	f.gone(child)
	f.wantValues(address)
}

func TestAnEarlierClaimsPreservedObjectIsSafeFromANamesakeWithATenant(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, k kind) {
		f.AddRef(netbox.Tenant, "Acme")
		f.run()
		for _, tenant := range []string{"", "Typo", "Acme"} {
			claim := k.claim(parent)
			claim.Details().Tenant, claim.Details().PreserveInNetbox = tenant, tenant == ""
			f.create("a", claim)
			f.patch(claim, `{"spec":{"description":"edited"}}`)
			if tenant == "Typo" {
				f.notReady(claim, tenant)
			} else {
				f.ready(claim)
			}
			f.delete(claim)
			f.gone(claim, f.child(claim, k))
			f.wantValues(k, k.first)
		}
	})
}

func TestAClaimThatCannotTellItsObjectWaitsToBeDeleted(t *testing.T) {
	f := setup(t)
	f.run()
	claim := f.served("a", address)
	f.patch(claim, `{"metadata":{"annotations":{"`+netbox.VRFAnnotationName+`":"blue"}}}`)
	f.delete(f.child(claim, address))
	f.notReady(claim, "VRF")
	f.delete(claim)
	f.notReady(claim, "VRF")
	f.patch(claim, `{"metadata":{"annotations":{"`+netbox.VRFAnnotationName+`":null}}}`)
	f.gone(claim)
	f.wantValues(address)
}

func TestADeletionThatOvertakesTheFinalizerLeavesNothingInNetBox(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, k kind) {
		for _, obj := range []object{k.fixed(), k.claim(parent)} {
			stop := func() {}
			ctrltest.Vanish(t, f.plane.Client, f.create("brief", obj), func() { stop = f.run().Stop; f.ready(obj) })
			f.until("NetBox is empty", func() bool { return len(f.values(k)) == 0 })
			f.gone(f.child(obj, k))
			stop()
		}
	})
}
