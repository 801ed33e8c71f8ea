package netbox_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

func TestARecordNeverTouchesAHeldValue(t *testing.T) {
	for holder, hold := range map[string]func(*fixture, netbox.Kind){
		"the printer": func(f *fixture, kind netbox.Kind) {
			f.Add(netboxtest.Object{Kind: kind, Value: firstValue[kind], Description: "the printer"})
		},
		"ns/claim": func(f *fixture, kind netbox.Kind) { f.claim(claimOf(kind, "claim")) },
		"ns/other": func(f *fixture, kind netbox.Kind) { f.ensure(f.recordOf(kind, "other", firstValue[kind])) },
		"ns/mine of another instance": func(f *fixture, kind netbox.Kind) {
			_, err := f.newClient(netbox.Options{Instance: "west"}).Ensure(f.t.Context(), f.recordOf(kind, "mine", firstValue[kind]))
			testkit.Must(f.t, err)
		},
	} {
		t.Run(holder, func(t *testing.T) {
			eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
				hold(f, kind)
				record := f.recordOf(kind, "mine", firstValue[kind])
				f.wantNoWrite(func() {
					f.ensureFails(record, netbox.ErrForeign, holder)
					record.Adopt = true
					testkit.Must(t, f.client.Remove(t.Context(), record))
					if holder != "the printer" {
						f.ensureFails(record, netbox.ErrForeign, holder)
					}
				})
			})
		})
	}
}

func TestAnAddressWithAnotherMaskIsHeldUntilAdopted(t *testing.T) {
	f := setup(t)
	theirs := f.Add(netboxtest.Object{Kind: netbox.Address, Value: "10.0.0.1/28", DNSName: "printer"})
	record := f.recordOf(netbox.Address, "mine", "10.0.0.1/32")
	f.ensureFails(record, netbox.ErrForeign, "10.0.0.1/28", netbox.AdoptAnnotationName)
	record.Adopt = true
	testkit.Equal(t, theirs.ID, f.ensure(record).ID)
	f.wantValues(netbox.Address, "10.0.0.1/32")
	testkit.Must(t, f.client.Remove(t.Context(), record))
	f.wantValues(netbox.Address)
}

func TestARecordKnowsItsObjectByDescriptionOrByValueAndID(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		record := f.recordOf(kind, "mine", firstValue[kind])
		id := f.ensure(record).ID
		f.wantNoWrite(func() { testkit.Equal(t, id, f.ensure(record).ID) })

		f.Edit(kind, id, func(o *netboxtest.Object) { o.Description = "edited" })
		f.ensureFails(record, netbox.ErrForeign)
		record.ID = id
		testkit.Equal(t, "ns/mine // "+notice, f.ensure(record).Description)
	})
}

func TestAnIDThatIsNowAnothersProvesNothing(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		f.client = f.newClient(netbox.Options{Instance: "east"})
		claim := claimOf(kind, "mine")
		got := f.claim(claim)
		for _, replace := range []func(*netboxtest.Object){
			func(o *netboxtest.Object) { o.Description, o.CustomFields = "other/name // "+notice, nil },
			func(o *netboxtest.Object) { o.Description, o.CustomFields = "", hashed("another") },
			func(o *netboxtest.Object) {
				o.Description, o.CustomFields = "ns/mine // "+notice, hashed(claim.Hash("west"))
			},
			func(o *netboxtest.Object) {
				o.Value, o.Description, o.CustomFields = strings.ReplaceAll(o.Value, "10.", "11."), "", nil
			},
		} {
			f.Edit(kind, got.ID, replace)
			fixed := f.recordOf(kind, "mine", firstValue[kind])
			fixed.ID = got.ID
			f.wantNoWrite(func() {
				testkit.Must(t, errors.Join(f.client.Remove(t.Context(), childOf(claim, got)), f.client.Remove(t.Context(), fixed)))
			})
		}
	})
}

func TestRecordsInOneBatchDoNotDuplicateAValue(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		served := 0
		for _, err := range f.together(6, func(i int) error {
			value := firstValue[kind]
			if i == 0 {
				value = strings.ReplaceAll(value, "10.", "11.")
			}
			_, err := f.client.Ensure(t.Context(), f.recordOf(kind, fmt.Sprint("r", i), value))
			return err
		}) {
			if !errors.Is(err, netbox.ErrForeign) {
				testkit.Must(t, err)
				served++
			}
		}
		testkit.Equal(t, 2, served)
		testkit.Equal(t, 2, len(f.held(kind)))
	})
}

func TestRangesAndAddressesDoNotShareSpace(t *testing.T) {
	f := setup(t)
	f.claim(claimOf(netbox.Range, "range"))
	f.ensureFails(f.recordOf(netbox.Address, "a", "10.0.0.2"), netbox.ErrForeign, "ns/range")

	f.Add(netboxtest.Object{Kind: netbox.Range, Value: "10.0.0.20-10.0.0.29", Description: "only documented"})
	f.ensure(f.recordOf(netbox.Address, "a", "10.0.0.22"))

	f.Add(netboxtest.Object{Kind: netbox.Address, Value: "10.0.0.42"})
	covering := f.recordOf(netbox.Range, "r", "10.0.0.40-10.0.0.49")
	f.ensureFails(covering, netbox.ErrForeign, "10.0.0.42")
	covering.Adopt = true
	f.ensure(covering)
}

func TestEditsArePutBackAndOtherFieldsKept(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		f.SetField(netboxtest.Field{Name: "theirs"})
		claim := claimOf(kind, "a")
		claim.Description, claim.Comments = "  \"ü\" & "+strings.Repeat("é", 500)+" ", " first\nsecond "
		record := childOf(claim, f.claim(claim))
		written := f.held(kind)[0]

		f.Edit(kind, record.ID, func(o *netboxtest.Object) { o.DNSName, o.Tenant, o.CustomFields["theirs"] = "web", "Acme", "x" })
		f.wantNoWrite(func() { f.ensure(record) })

		f.Edit(kind, record.ID, func(o *netboxtest.Object) {
			o.Value, o.Description, o.Comments = strings.ReplaceAll(o.Value, "10.", "11."), "rack/5 // mine now"+notice, ""
		})
		f.ensure(record)
		now := f.held(kind)[0]
		testkit.Equal(t, []string{written.Value, written.Description, written.Comments, "web", "Acme", "x"},
			[]string{now.Value, now.Description, now.Comments, now.DNSName, now.Tenant, now.CustomFields["theirs"].(string)})
	})
}

func TestADeletedObjectComesBackWithItsValueOrNotAtAll(t *testing.T) {
	overlapping := map[netbox.Kind][]netboxtest.Object{
		netbox.Address: {{Kind: netbox.Address, Value: "10.0.0.1/24"}, {Kind: netbox.Range, Value: "10.0.0.1-10.0.0.5", Populated: true}},
		netbox.Prefix:  {{Kind: netbox.Prefix, Value: "10.0.0.0/30"}, {Kind: netbox.Prefix, Value: "10.0.0.2/31"}, {Kind: netbox.Prefix, Value: "10.0.0.0/28"}},
		netbox.Range:   {{Kind: netbox.Range, Value: "10.0.0.3-10.0.0.5"}, {Kind: netbox.Address, Value: "10.0.0.2"}},
	}
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		f.AddPrefix("10.0.0.0/8")
		claim := claimOf(kind, "a")
		record := childOf(claim, f.claim(claim))
		f.Delete(kind, record.ID)
		for _, o := range overlapping[kind] {
			o = f.Add(o)
			f.wantNoWrite(func() { f.ensureFails(record, netbox.ErrForeign, o.Value) })
			f.Delete(o.Kind, o.ID)
		}
		again := f.ensure(record)
		testkit.Equal(t, firstValue[kind], again.Value.String())
		testkit.Equal(t, again.ID, f.claim(claim).ID)
	})
}

func TestCustomFieldsTakeTheirTypes(t *testing.T) {
	f, claim := setup(t), claimOf(netbox.Address, "a")
	claim.CustomFields = map[string]string{netbox.DefaultHashField: "overridden"}
	want := hashed(claim.Hash(netbox.OperatorInstance))
	for _, field := range []struct {
		kind, text string
		stored     any
	}{
		{"integer", " 2", 2.0}, {"boolean", "True", true}, {"decimal", "1.50", 1.5}, {"text", " 2 ", " 2 "},
		{"date", "2027-01-31", "2027-01-31"}, {"datetime", "2027-01-31 13:00:00+01:00", "2027-01-31T12:00:00Z"},
		{"multiselect", "b, a", []any{"a", "b"}}, {"object", "7", 7.0},
	} {
		f.SetField(netboxtest.Field{Name: field.kind, Type: field.kind})
		claim.CustomFields[field.kind], want[field.kind] = field.text, field.stored
	}
	record := childOf(claim, f.claim(claim))
	testkit.Equal(t, want, f.held(netbox.Address)[0].CustomFields)
	f.wantNoWrite(func() { f.ensure(record) })

	var err error
	record.CustomFields, _, err = netbox.WithRemovedFields(map[string]string{"boolean": "false"}, netbox.ManagedFields(claim.CustomFields))
	testkit.Must(t, err)
	f.DeleteField("date")
	f.ensure(record)
	testkit.Equal(t, map[string]any{"boolean": false, "date": "2027-01-31", netbox.DefaultHashField: record.Hash}, f.held(netbox.Address)[0].CustomFields)

	// netbox-operator clears a field with an empty string.
	f.Edit(netbox.Address, record.ID, func(o *netboxtest.Object) { o.CustomFields["integer"] = "" })
	f.wantNoWrite(func() { f.ensure(record) })
}

func TestABadClaimFailsAlone(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		f.SetField(netboxtest.Field{Name: "vlan", Type: "integer"})
		f.SetField(netboxtest.Field{Name: "code", Regex: "[A-Z]+$"})
		var claims []netbox.Claim
		for i := range 8 {
			claims = append(claims, claimOf(kind, fmt.Sprint("c", i)))
		}
		// First as new objects, then as updates, whose errors name no item.
		for _, bad := range []int{1, 5} {
			for i := range claims {
				claims[i].CustomFields = map[string]string{"vlan": fmt.Sprint(bad)}
			}
			claims[bad].CustomFields["vlan"], claims[bad+1].CustomFields["code"] = "two", "lower"
			errs := f.claimTogether(claims...)
			testkit.Fails(t, errs[bad], netbox.ErrInvalid, `"vlan"`, `"two"`, "integer")
			testkit.Fails(t, errs[bad+1], netbox.ErrRefused, "'code'", "regex")
			testkit.Must(t, errors.Join(append(errs[:bad], errs[bad+2:]...)...))
		}
	})
}

func TestValuesAreReadAsPeopleWriteThem(t *testing.T) {
	for _, test := range []struct {
		kind              netbox.Kind
		text, want, wrong string
	}{
		{kind: netbox.Address, text: " 2001:DB8::01\n", want: "2001:db8::1/128"},
		{kind: netbox.Range, text: "10.0.0.1/24 - 10.0.0.9/24", want: "10.0.0.1/24-10.0.0.9/24"},
		{kind: netbox.Prefix, text: "10.0.0.5/24", wrong: "write 10.0.0.0/24"},
		{kind: netbox.Address, text: "fe80::1%eth0", wrong: "not a CIDR"},
		{kind: netbox.Range, text: "10.0.0.9-10.0.0.1", wrong: "lower one first"},
		{kind: netbox.Range, text: "10.0.0.1-::9", wrong: "one family"},
		{kind: netbox.Range, text: "10.0.0.1/24-10.0.0.9/32", wrong: "same mask"},
		{kind: netbox.Range, text: "10.0.0.1", wrong: "start-end"},
	} {
		got, err := netbox.ParseValue(test.kind, test.text)
		if test.wrong != "" {
			testkit.Fails(t, err, netbox.ErrInvalid, test.wrong)
		} else if err != nil || got.String() != test.want {
			t.Errorf("%q: got %s, %v", test.text, got, err)
		}
	}
}

func TestACopiedHashTakesNothingOver(t *testing.T) {
	f, claim := setup(t), claimOf(netbox.Address, "original")
	copied := childOf(claim, f.claim(claim))
	copied.Name, copied.ID = "copy", 0
	f.wantNoWrite(func() {
		f.ensureFails(copied, netbox.ErrForeign, "ns/original")
		testkit.Must(t, f.client.Remove(t.Context(), copied))
	})
}

func TestAnOlderObjectWithTheRecordsNewHashIsNoTwin(t *testing.T) {
	f := setup(t)
	f.AddRef(netbox.Tenant, "Acme")
	earlier, later := claimOf(netbox.Address, "a"), claimOf(netbox.Address, "a")
	earlier.Tenant = "Acme"
	preserved := f.claim(earlier)
	record := childOf(later, f.claim(later))
	record.Hash, record.FormerHash, record.Tenant = preserved.Hash, record.Hash, "Acme"
	f.ensure(record)
	f.ensure(record)
	testkit.Must(t, f.client.Remove(t.Context(), record))
	f.wantValues(netbox.Address, preserved.Value.String())
}

func TestAnEstablishedRecordIsSearchedByHashOnlyWhenMissing(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		claim := claimOf(kind, "a")
		record := childOf(claim, f.claim(claim))
		record.Established = true
		var searches atomic.Int32
		f.SetFault(func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
			if r.URL.Query().Has("cf_" + netbox.DefaultHashField) {
				searches.Add(1)
			}
			simulator.ServeHTTP(w, r)
		})
		f.wantNoWrite(func() { testkit.Equal(t, record.ID, f.ensure(record).ID) })
		testkit.Equal(t, 0, searches.Load())

		f.Edit(kind, record.ID, func(o *netboxtest.Object) { o.Value = strings.ReplaceAll(o.Value, "10.", "11.") })
		testkit.Equal(t, record.ID, f.ensure(record).ID)
		f.wantValues(kind, firstValue[kind])
	})
}
