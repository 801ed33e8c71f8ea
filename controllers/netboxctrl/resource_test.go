package netboxctrl_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxtest"
	"github.com/netclaim/netclaim/simtest"
)

func TestAHeldValueIsUntouchedUntilAdopted(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, k kind) {
		f.Add(netboxtest.Object{Kind: k.Kind, Value: k.first, Description: "the printer"})
		f.run()
		fixed := f.create("a", k.fixed())
		f.notReady(fixed, "the printer", netbox.AdoptAnnotationName)
		f.delete(fixed)
		f.gone(fixed)
		testkit.Equal(t, 0, f.Writes())

		fixed = f.create("a", k.fixed())
		f.patch(fixed, `{"metadata":{"annotations":{"`+netbox.AdoptAnnotationName+`":"please"}}}`)
		f.notReady(fixed, "true or false", "please")
		f.patch(fixed, `{"metadata":{"annotations":{"`+netbox.AdoptAnnotationName+`":"True"}}}`)
		f.ready(fixed)
		f.delete(fixed)
		f.gone(fixed)
		f.wantValues(k)
	})
}

func TestAPreservedResourceHasNoFinalizerAndFindsItsObjectAgain(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, k kind) {
		f.run()
		for range 2 {
			fixed := k.fixed()
			fixed.Details().PreserveInNetbox = true
			testkit.Equal(t, 0, len(f.ready(f.create("a", fixed)).GetFinalizers()))
			f.delete(fixed)
			f.wantValues(k, k.first)
		}
	})
}

func TestDriftIsRepairedAndAValueNeverSwappedSilently(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, k kind) {
		process := f.runChecking()
		claim := f.served("a", k)
		written := f.held(k)[0]
		f.Edit(k.Kind, written.ID, func(o *netboxtest.Object) { o.Description = "edited" })
		f.until("the description is back", func() bool { return f.held(k)[0].Description == written.Description })

		process.Stop()
		f.Delete(k.Kind, written.ID)
		f.Add(netboxtest.Object{Kind: k.Kind, Value: k.first, Description: "the printer"})
		f.run()
		f.notReady(claim, "the printer")
		testkit.Equal(t, k.first, valueOf(claim))

		// Deleting the child is how a user asks for another value.
		f.delete(f.child(claim, k))
		f.ready(claim)
		f.wantValues(k, k.first, valueOf(claim))
		f.until("the change is announced", func() bool { return slices.Contains(f.events(), "ValueChanged") })
	})
}

func TestALongDescriptionGetsOneEventAndNoRewrite(t *testing.T) {
	f := setup(t)
	f.runChecking()
	claim := address.claim(parent)
	claim.Details().Description = ` "ü" & ` + strings.Repeat("é", 500) + " "
	f.ready(f.create("a", claim))
	writes, requests := f.Writes(), f.Requests()
	f.until("it was checked thrice", func() bool { return f.Requests() >= requests+3 && len(f.events()) >= 4 })
	testkit.Equal(t, writes, f.Writes())
	testkit.Equal(t, []string{"IPAddressCRCreated", "IPAddressResourceReady", "IpDescriptionTruncated", "IpReservedInNetbox"}, f.events())
}

func TestWhileNetBoxIsDownValuesStayAndDeletionsWait(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, k kind) {
		f.runChecking()
		kept, leaving := f.served("kept", k), f.served("leaving", k)
		f.SetFault(simtest.Down)
		late := f.create("late", k.claim(parent))
		f.delete(leaving)
		f.notReady(kept, "unavailable", "502")
		f.notReady(late, "unavailable", "502")
		f.notReady(f.child(leaving, k), "FailedToDelete", "502")
		testkit.Equal(t, k.first, valueOf(kept))

		f.SetFault(nil)
		f.gone(leaving, f.child(leaving, k))
		f.wantValues(k, valueOf(f.ready(kept)), valueOf(f.ready(late)))
	})
}

func TestAHashFieldThatAKindLacksStopsOnlyThatKind(t *testing.T) {
	f := setup(t)
	f.SetField(netboxtest.Field{Name: netbox.DefaultHashField, ObjectTypes: []string{"ipam.prefix"}})
	f.run()
	claim := f.create("a", address.claim(parent))
	f.notReady(claim, netbox.DefaultHashField, "ipam.ipaddress")
	f.served("p", prefix)
	f.wantValues(address)
	f.SetField(netboxtest.Field{Name: netbox.DefaultHashField})
	f.ready(claim)
}
