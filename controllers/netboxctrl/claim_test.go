package netboxctrl_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

func reasons(obj object) map[string]string {
	byType := map[string]string{}
	for _, c := range *obj.Conditions() {
		byType[c.Type] = c.Reason
	}
	return byType
}

func TestClaimsAndChildrenLookAsNetboxOperatorsDo(t *testing.T) {
	want := map[netbox.Kind]struct {
		claim, child          map[string]string
		claimFinalizers       []string
		finalizer, annotation string
	}{
		netbox.Address: {
			map[string]string{"IPAssigned": "IPAddressCRCreated", "Ready": "IPAddressResourceReady"}, map[string]string{"Ready": "IpReservedInNetbox"},
			nil, "ipaddress.netbox.dev/finalizer", "ipaddress.netbox.dev/managed-custom-fields",
		},
		netbox.Prefix: {
			map[string]string{"ParentPrefixSelected": "ParentPrefixSelected", "PrefixAssigned": "PrefixCRCreated", "Ready": "PrefixClaimResourceReady"},
			map[string]string{"Ready": "PrefixReservedInNetbox"}, nil, "prefix.netbox.dev/finalizer", "prefix.netbox.dev/managed-custom-fields",
		},
		netbox.Range: {
			map[string]string{"IPRangeAssigned": "IPRangeCRCreated", "Ready": "IPRangeResourceReady"}, map[string]string{"Ready": "IPRangeReservedInNetbox"},
			[]string{"iprangeclaim.netbox.dev/finalizer"}, "iprange.netbox.dev/finalizer", "iprange.netbox.dev/managed-custom-fields",
		},
	}
	eachKind(t, func(t *testing.T, f *fixture, k kind) {
		f.run()
		claim, want := f.served("web", k), want[k.Kind]
		child := f.ready(f.child(claim, k))
		testkit.Equal(t, k.first, valueOf(claim))
		testkit.Equal(t, want.claim, reasons(claim))
		testkit.Equal(t, want.child, reasons(child))
		testkit.Equal(t, want.claimFinalizers, claim.GetFinalizers())
		testkit.Equal(t, nil, claim.GetAnnotations())
		testkit.Equal(t, []string{want.finalizer}, child.GetFinalizers())
		hash := f.held(k)[0].CustomFields[netbox.DefaultHashField]
		testkit.Equal(t, fmt.Sprintf(`{"netboxOperatorRestorationHash":%q}`, hash), child.GetAnnotations()[want.annotation])
		if ref := metav1.GetControllerOf(child); ref.UID != claim.GetUID() || !*ref.BlockOwnerDeletion {
			t.Errorf("the child's owner is %+v", ref)
		}
		f.until("three events are out", func() bool { return len(f.events()) >= 3 })
		for _, reason := range []string{want.claim["Ready"], want.child["Ready"]} {
			testkit.Contains(t, strings.Join(f.events(), " "), reason)
		}

		f.delete(claim)
		f.gone(claim, child)
		f.wantValues(k)
	})
}

func TestStatusesSpellOutTheValue(t *testing.T) {
	f := setup(t)
	f.AddPrefix("2001:db8::/64")
	f.run()
	a := f.ready(f.create("a", address.claim("2001:db8::/64"))).(*v1.IpAddressClaim).Status
	r := f.ready(f.create("r", ipRange.claim("2001:db8::/64"))).(*v1.IpRangeClaim).Status
	a.Conditions, r.Conditions = nil, nil
	testkit.Equal(t, v1.IpAddressClaimStatus{IpAddress: "2001:db8::1/128", IpAddressDotDecimal: "2001:db8::1", IpAddressName: "a"}, a)
	testkit.Equal(t, v1.IpRangeClaimStatus{
		IpRange: "2001:db8::2/128-2001:db8::4/128", IpRangeDotDecimal: "2001:db8::2-2001:db8::4", IpRangeName: "r",
		StartAddress: "2001:db8::2/128", StartAddressDotDecimal: "2001:db8::2", EndAddress: "2001:db8::4/128", EndAddressDotDecimal: "2001:db8::4",
		IpAddresses:           []string{"2001:db8::2/128", "2001:db8::3/128", "2001:db8::4/128"},
		IpAddressesDotDecimal: []string{"2001:db8::2", "2001:db8::3", "2001:db8::4"},
	}, r)
	status := f.ready(f.named("a", address.fixed())).(*v1.IpAddress).Status
	testkit.Equal(t, fmt.Sprint(1, f.URL, "/ipam/ip-addresses/1", f.held(address)[0].LastUpdated.Unix()), fmt.Sprint(status.ID, status.URL, status.LastUpdated.Unix()))
}

func TestASelectedParentIsInTheStatusUnlessRestored(t *testing.T) {
	f := setup(t)
	f.Add(netboxtest.Object{Kind: netbox.Prefix, Value: "10.1.0.0/24", Tenant: "Acme"})
	f.run()
	for _, want := range []string{"10.1.0.0/24", "Prefix restored from hash, cannot infer the parent prefix"} {
		claim := &v1.PrefixClaim{Spec: v1.PrefixClaimSpec{ParentPrefixSelector: map[string]string{"tenant": "Acme"}, PrefixLength: "/28"}}
		claim.Spec.PreserveInNetbox = true
		f.ready(f.create("a", claim))
		testkit.Equal(t, want+" 10.1.0.0/28", claim.Status.SelectedParentPrefix+" "+claim.Status.Prefix)
		f.delete(claim)
		f.gone(f.child(claim, prefix))
	}
}

func TestChangesToAClaimReachNetBox(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, k kind) {
		f.SetField(netboxtest.Field{Name: "vlan", Type: "integer"})
		f.SetField(netboxtest.Field{Name: "public", Type: "boolean"})
		f.run()
		claim := f.served("a", k)
		fields := func() []any { o := f.held(k)[0]; return []any{o.CustomFields["vlan"], o.CustomFields["public"]} }

		f.patch(claim, `{"spec":{"description":"new","customFields":{"vlan":"2","public":"true"}}}`)
		f.ready(claim)
		testkit.Equal(t, []any{2.0, true}, fields())
		testkit.Contains(t, f.held(k)[0].Description, f.ns+"/a // new // managed")

		f.patch(claim, `{"spec":{"customFields":{"vlan":"two"}}}`)
		f.notReady(claim, `"vlan"`, `"two"`)
		testkit.Equal(t, k.first, valueOf(claim))

		f.patch(claim, `{"spec":{"customFields":{"vlan":null}}}`)
		f.ready(claim)
		testkit.Equal(t, []any{nil, true}, fields())
	})
}

func TestAClaimKeepsItsObjectWhenItsTenantChanges(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, k kind) {
		f.AddRef(netbox.Tenant, "Acme")
		f.AddRef(netbox.Tenant, "Zeta")
		process := f.run()
		claim := f.served("a", k)
		id := f.held(k)[0].ID
		f.patch(claim, `{"spec":{"tenant":"Acme","preserveInNetbox":true}}`)
		f.ready(claim)
		testkit.Equal(t, "Acme", f.held(k)[0].Tenant)

		process.Stop()
		f.patch(claim, `{"spec":{"tenant":null}}`)
		f.patch(claim, `{"spec":{"tenant":"Zeta"}}`)
		f.run()
		f.ready(claim)

		// The manifest as it now stands finds the object again.
		f.delete(claim)
		f.gone(claim, f.child(claim, k))
		claim = k.claim(parent)
		claim.Details().Tenant = "Zeta"
		testkit.Equal(t, k.first, valueOf(f.ready(f.create("a", claim))))
		if held := f.held(k); len(held) != 1 || held[0].ID != id || held[0].Tenant != "Zeta" {
			t.Errorf("NetBox has %+v", held)
		}
	})
}

func TestAResourceInAClaimsWayIsLeftAlone(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, k kind) {
		f.run()
		theirs := f.ready(f.create("a", k.fixed()))
		claim := f.create("a", k.claim(parent))
		f.notReady(claim, "was not made for this claim")
		testkit.Equal(t, "", valueOf(claim))
		f.delete(claim)
		f.gone(claim)
		testkit.Equal(t, 0, len(f.ready(theirs).GetOwnerReferences()))
		f.wantValues(k, k.first)

		claim = f.create("a", k.claim(parent))
		f.notReady(claim)
		f.delete(theirs)
		f.ready(claim)
	})
}

func TestAnInvalidClaimSaysWhyAndCanBeDeleted(t *testing.T) {
	f := setup(t)
	f.run()
	claim := &v1.PrefixClaim{Spec: v1.PrefixClaimSpec{ParentPrefix: parent, PrefixLength: "/8"}}
	f.notReady(f.create("a", claim), "PrefixClaimResourceNotReady", "/8", "/16")
	testkit.Equal(t, "PrefixCRNotCreated", meta.FindStatusCondition(claim.Status.Conditions, "PrefixAssigned").Reason)
	fixed := f.create("b", &v1.Prefix{Spec: v1.PrefixSpec{Prefix: "10.0.0.5/24"}})
	f.notReady(fixed, "FailedToReservePrefixInNetbox", "10.0.0.0/24")
	f.delete(claim)
	f.delete(fixed)
	f.gone(claim, fixed)
}

func TestWaitingClaimsAreServedWhenSpaceIsFreed(t *testing.T) {
	f := setup(t)
	f.AddPrefix("10.1.0.0/29")
	f.run()
	var claims []object
	for i := range 10 {
		claims = append(claims, f.create(fmt.Sprint("c", i), address.claim("10.1.0.0/29")))
	}
	settle := func(wantReady int) {
		f.until("every claim is served or waits", func() bool {
			ready, waiting := 0, 0
			for _, claim := range claims {
				if f.isReady(claim, metav1.ConditionTrue) == nil {
					ready++
				} else if f.isReady(claim, metav1.ConditionFalse, "10.1.0.0/29 has no free address") == nil {
					waiting++
				}
			}
			return ready == wantReady && ready+waiting == len(claims)
		})
	}
	settle(6)
	claims = slices.DeleteFunc(claims, func(claim object) bool {
		if conditions.IsReady(claim) {
			f.delete(controllers.Copy(claim))
		}
		return conditions.IsReady(claim)
	})
	settle(4)
	testkit.Equal(t, 4, len(f.held(address)))
}

func TestClaimsWaitForAParentOrTenantThatIsMissing(t *testing.T) {
	f := setup(t)
	f.run()
	withTenant := address.claim(parent)
	withTenant.Details().Tenant = "Acme"
	f.notReady(f.create("tenant", withTenant), `no tenant named "Acme"`)
	var orphans []object
	for i := range 20 {
		orphans = append(orphans, f.create(fmt.Sprint("c", i), prefix.claim("10.1.0.0/24")))
	}
	for _, claim := range orphans {
		f.notReady(claim, "no parent prefix 10.1.0.0/24")
	}
	f.delete(orphans[0]) // which may be the one that polls
	f.AddRef(netbox.Tenant, "Acme")
	f.AddPrefix("10.1.0.0/24")
	for _, claim := range append(orphans[1:], withTenant) {
		f.ready(claim)
	}
}

func TestAChildStaysInItsParentsVRF(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, k kind) {
		for _, vrf := range []string{"red", "blue"} {
			f.Add(netboxtest.Object{Kind: netbox.Prefix, Value: "10.1.0.0/24", VRF: vrf})
		}
		f.runChecking()
		claim := f.create("a", k.claim("10.1.0.0/24"))
		f.notReady(claim, `"red", "blue"`, netbox.VRFAnnotationName)
		f.patch(claim, `{"metadata":{"annotations":{"`+netbox.VRFAnnotationName+`":"blue"}}}`)
		f.ready(claim)
		last := func() netboxtest.Object { held := f.held(k); return held[max(0, len(held)-1)] }
		before := last()
		f.Add(netboxtest.Object{Kind: k.Kind, Value: k.first})
		f.Delete(k.Kind, before.ID)
		f.until("it is made again", func() bool { return last().Value == before.Value })
		testkit.Equal(t, "blue blue", before.VRF+" "+last().VRF)
	})
}
