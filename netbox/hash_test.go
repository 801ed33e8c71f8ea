package netbox_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
)

func TestHashesAreNetboxOperators(t *testing.T) {
	var vectors []struct {
		Kind, Namespace, Name, Hash string
		Spec                        struct {
			ParentPrefix, PrefixLength string
			ParentPrefixSelector       netbox.Selector
			Size                       int
			netbox.Metadata
		}
	}
	testkit.Must(t, json.Unmarshal(testkit.Read(t, testkit.PeerData(t, "netbox", "restoration-hashes.json")), &vectors))
	if len(vectors) == 0 {
		t.Fatal("no vectors")
	}
	kinds := map[string]netbox.Kind{"IpAddressClaim": netbox.Address, "PrefixClaim": netbox.Prefix, "IpRangeClaim": netbox.Range}
	for _, v := range vectors {
		length, _ := strconv.Atoi(strings.TrimPrefix(v.Spec.PrefixLength, "/"))
		claim := netbox.Claim{
			Owner: netbox.Owner{Namespace: v.Namespace, Name: v.Name}, Kind: kinds[v.Kind], Parent: v.Spec.ParentPrefix,
			Selector: v.Spec.ParentPrefixSelector, Length: length, Size: v.Spec.Size, Metadata: v.Spec.Metadata,
		}
		testkit.Equal(t, v.Hash, claim.Hash(netbox.OperatorInstance))
	}
}

// These marks are stored in users' NetBoxes and must never change. The values
// were computed with sha1sum.
func TestMarksAreStable(t *testing.T) {
	f := setup(t)
	claim := claimOf(netbox.Address, "web")
	testkit.Equal(t, "f4e11cf0bfa15f25746f4dfefcf8744ff1ce86ff", claim.Hash(netbox.OperatorInstance))
	testkit.Equal(t, "b82967b307e76df9f3a9000902215b6f620004c3", claim.Hash("prod"))
	testkit.Equal(t, claim.Hash("prod"), claim.Hash(" Prod\n"))

	f.client = f.newClient(netbox.Options{Instance: "prod"})
	f.ensure(f.recordOf(netbox.Address, "web", "10.0.0.9/24"))
	testkit.Equal(t, hashed("fixed:49d9b7f499ea6ec32a42fbbd9afc81c450b8f338"), f.held(netbox.Address)[0].CustomFields)
}

func TestRecognizeFollowsTheTenantAndKeepsTheKindOfHash(t *testing.T) {
	old := claimOf(netbox.Address, "web")
	claim := old
	claim.Tenant = "Acme"
	for name, test := range map[string]struct{ hash, tenant, want string }{
		"current":                     {claim.Hash("prod"), "Acme", claim.Hash("prod")},
		"before the tenant":           {old.Hash("prod"), "", claim.Hash("prod")},
		"netbox-operator's":           {claim.Hash(netbox.OperatorInstance), "Acme", claim.Hash(netbox.OperatorInstance)},
		"netbox-operator's, and old":  {old.Hash(netbox.OperatorInstance), "", claim.Hash(netbox.OperatorInstance)},
		"another instance's":          {claim.Hash("test"), "Acme", ""},
		"a resource without any hash": {"", "", ""},
	} {
		if got, ok := claim.Recognize("prod", test.hash, test.tenant); got != test.want || ok != (got != "") {
			t.Errorf("%s: got %q, %v", name, got, ok)
		}
	}
}

func TestDescriptionsAreCutByCodePoints(t *testing.T) {
	owner := netbox.Owner{Namespace: "ns", Name: "a"}
	ü := func(n int) string { return strings.Repeat("ü", n) }
	for _, test := range []struct {
		text, want string
		truncated  bool
	}{
		{"", "ns/a // " + notice, false},
		{ü(96), "ns/a // " + ü(96) + notice, false},
		{ü(97), "ns/a // " + ü(97) + notice[:95], false},
		{ü(160), "ns/a // " + ü(160) + " // managed by netbox-operator,", false}, // NetBox trims the blank
		{ü(162), "ns/a // " + ü(162) + " // managed by netbox-operator", false},
		{ü(163), "ns/a // " + ü(162) + " // managed by netbox-operator", true},
	} {
		got, truncated := owner.Describe(test.text)
		testkit.Equal(t, test.want, got)
		testkit.Equal(t, test.truncated, truncated)
	}
}
