package ovn_test

import (
	"strings"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ovn"
)

// Names, MACs, UUIDs and marks are stored in users' databases, so they must
// never change.
func TestTheRowsOfEachKind(t *testing.T) {
	rows, err := ovn.Build(instance, everything()...)
	testkit.Must(t, err)
	var got []string
	for _, line := range describe(rows, true) {
		line = strings.Replace(line, " external_ids:netclaim:instance=test", "", 1)
		got = append(got, strings.ReplaceAll(line, "external_ids:netclaim:", "#"))
	}
	for _, row := range rows.Find(ovn.DHCPOptions, ovn.MarkInstance, instance) {
		got = append(got, row.Get("cidr")+" has UUID "+row.UUID)
	}
	testkit.Equal(t, strings.Split(strings.TrimSpace(string(testkit.Read(t, "testdata/rows.txt"))), "\n"), got)
}

func TestJoinedNamesDoNotCollide(t *testing.T) {
	rows, err := ovn.Build(instance, vpc("a-b"), vpc("a"),
		ovn.Subnet{Namespace: "a-b", Name: "c", VPC: "a-b", IPv4PrefixLength: 24},
		ovn.Subnet{Namespace: "a", Name: "b-c", VPC: "a", IPv4PrefixLength: 24},
		ovn.Subnet{Name: "a-b-c", VPC: "a", IPv4PrefixLength: 24})
	testkit.Must(t, err)
	var names []string
	for _, port := range rows.Find(ovn.LogicalRouterPort, ovn.MarkInstance, instance) {
		names = append(names, port.Get("name"))
	}
	testkit.Equal(t, []string{"rp_a-b_c", "rp_a_b-c", "rp_a-b-c"}, names)
}
