package floatingipctrl_test

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/internal/testkit"
)

// wipe removes resources as the loss of a cluster does, and returns them as a
// backup has them.
func (f *fixture) wipe(objs ...object) (backup []object) {
	for _, obj := range objs {
		testkit.Must(f.t, f.get(obj))
		saved := controllers.Copy(obj)
		saved.SetUID("")
		saved.SetResourceVersion("")
		backup = append(backup, saved)
		f.patch(obj, `{"metadata":{"finalizers":null}}`)
		f.remove(obj)
	}
	return backup
}

func TestARestoreFromBackupChangesNoAddress(t *testing.T) {
	t.Parallel()
	restore := func(f *fixture, objs ...object) {
		for _, obj := range objs {
			testkit.Must(f.t, client.IgnoreAlreadyExists(plane.Client.Create(f.t.Context(), obj)))
		}
	}
	for name, how := range map[string]func(f *fixture, children []object, set object){
		"owner references dropped": func(f *fixture, children []object, set object) {
			for _, child := range children {
				child.SetOwnerReferences(nil)
				restore(f, child)
			}
			f.checks(2)
			restore(f, set)
		},
		"children with the former UID first": func(f *fixture, children []object, set object) {
			restore(f, children...)
			f.until("they are collected", func() bool { fips, _ := f.children(); return len(fips) == 1 })
			f.checks(2)
			restore(f, set)
		},
		"the Set first": func(f *fixture, children []object, set object) { restore(f, set); restore(f, children...) },
		"the Set alone": func(f *fixture, _ []object, set object) { restore(f, set) },
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t)
			f.join("a", "b", "c", "web", "other")
			f.label("web", false)
			f.label("other", false)
			process, set := f.run(), f.set("edge", v1beta1.Retain)
			fip, holder, refused := f.fip("web"), f.associate("z-holder", "web", "web"), f.associate("a-refused", "web", "other")
			f.serve(set, fip, holder)
			f.create(refused)
			// Node d has the address that was made for a, and b's is spare.
			f.label("a", false)
			f.join("d")
			f.serves(set, "b", "c", "d")
			f.label("b", false)
			f.serves(set, "c", "d")
			process.Stop()

			plain := f.wipe(refused, holder, fip)
			var children []object
			fips, associates := f.children()
			for i := range fips {
				children = append(children, f.wipe(&fips[i])...)
			}
			for i := range associates {
				children = append(children, f.wipe(&associates[i])...)
			}
			saved, before := f.wipe(set)[0], f.placement()

			f.costs(0, func() {
				f.runChecking()
				f.checks(4)
				restore(f, plain...)
				how(f, children, saved)
				f.serves(set, "c", "d")
				f.ready(fip, holder)
				f.notReady(refused, "Conflict")
				f.checks(2)
			})
			testkit.Equal(t, before, f.placement())
			testkit.Equal(t, 1, set.Status.Spare)
		})
	}
}

func TestAFloatingIPRestoredWithItsStatusStaysAttachedUntilItsAssociateReturns(t *testing.T) {
	f := setup(t)
	f.join("web")
	process, fip, holder := f.run(), f.fip("web"), f.associate("holder", "web", "web")
	f.serve(fip, holder)
	process.Stop()
	saved, status := f.wipe(holder, fip), *fip.Status.DeepCopy()
	f.create(saved[1])
	testkit.Must(t, f.get(fip))
	fip.Status = status
	testkit.Must(t, plane.Client.Status().Update(t.Context(), fip))

	f.costs(0, func() {
		process = f.runChecking()
		f.until("it has looked for its Associate", func() bool { return f.get(fip) == nil && fip.Status.Associate == "" })
		f.checks(2)
		f.serve(saved[0])
	})
	f.holds("web")

	// An Associate that vanishes from this cluster is not waited for.
	process.Stop()
	f.wipe(holder)
	f.run()
	f.until("it is detached", func() bool { return f.get(fip) == nil && fip.Status.PortID == "" })
}

func TestTheGarbageCollectorCostsARestoredSetNoAddress(t *testing.T) {
	f := setup(t)
	f.join("a")
	process, set := f.run(), f.set("edge", "")
	f.serve(set)
	process.Stop()
	fips, _ := f.children()
	child := f.wipe(&fips[0])[0]
	f.create(f.wipe(set)[0], child)
	f.until("it is being collected", func() bool { return f.get(child) == nil && child.GetDeletionTimestamp() != nil })
	f.costs(0, func() { f.run(); f.serves(set, "a") })
	f.holds("a")
}

func TestASetWhoseFinalizerIsRemovedStillReleasesItsAddresses(t *testing.T) {
	f := setup(t)
	f.join("a")
	process, set := f.run(), f.set("edge", "")
	f.serve(set)
	process.Stop()
	f.wipe(set)
	f.run()
	f.eventually(func() error { return f.holding() })
}
