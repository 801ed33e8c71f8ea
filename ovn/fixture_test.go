package ovn_test

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ovn"
	"github.com/netclaim/netclaim/ovn/northbound"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

const instance = "test"

func parseAll[T any](list string, parse func(string) T) (out []T) {
	for text := range strings.FieldsSeq(list) {
		out = append(out, parse(text))
	}
	return out
}

func cidrs(list string) []netip.Prefix    { return parseAll(list, netip.MustParsePrefix) }
func addrs(list string) []netip.Addr      { return parseAll(list, netip.MustParseAddr) }
func ranges(list string) []netipx.IPRange { return parseAll(list, netipx.MustParseIPRange) }

func vpc(name string) ovn.VPC { return ovn.VPC{Name: name, CIDRs: cidrs("10.0.0.0/16 fd00::/48")} }

func uplinked(name string) ovn.VPC {
	return with(vpc(name), func(v *ovn.VPC) { v.Uplink = &ovn.Uplink{UnderlayNetwork: "public"} })
}

// subnet is in VPC red. Without a CIDR it asks for a /24.
func subnet(name, list string) ovn.Subnet {
	s := ovn.Subnet{Namespace: "t", Name: name, VPC: "red", CIDRs: cidrs(list)}
	if list == "" {
		s.IPv4PrefixLength = 24
	}
	return s
}

func table(name string, routes ...ovn.Route) ovn.RouteTable {
	return ovn.RouteTable{Namespace: "t", Name: name, VPC: "red", Routes: routes}
}

func route(destination, via string) ovn.Route {
	r := ovn.Route{Destination: netip.MustParsePrefix(destination), Uplink: via == "uplink", Blackhole: via == "blackhole"}
	if !r.Uplink && !r.Blackhole {
		r.NextHops = addrs(via)
	}
	return r
}

func public() ovn.UnderlayNetwork {
	return ovn.UnderlayNetwork{
		Name: "public", PhysicalNetwork: "physnet", VLAN: 100, GatewayChassis: []string{"gw1", "gw2"},
		CIDRs: cidrs("192.0.2.0/24 2001:db8::/64"), AddressRanges: ranges("192.0.2.11-192.0.2.13 2001:db8::11-2001:db8::99"),
	}
}

func with[T any](value T, change func(*T)) T {
	change(&value)
	return value
}

// everything has a row in every table.
func everything() []ovn.Resource {
	return []ovn.Resource{
		with(subnet("a", "10.0.1.0/24 fd00:0:0:1::/64"), func(s *ovn.Subnet) {
			s.DHCP, s.RouteTable = &ovn.DHCP{DNSServers: addrs("192.0.2.53 192.0.2.54 2001:db8::53")}, "rt"
		}),
		table("rt", route("172.16.0.0/12", "10.0.1.5 10.0.1.6"), route("0.0.0.0/0", "uplink")),
		uplinked("red"), public(),
	}
}

func idsOf(resources []ovn.Resource) (ids []ovn.ID) {
	for _, r := range resources {
		ids = append(ids, r.ID())
	}
	return ids
}

// A lab is a real northbound database and a client.
type lab struct {
	*ovntest.Server
	t      *testing.T
	db     *northbound.Database
	client *ovn.Client
}

func newLab(t *testing.T, opts ovntest.Options) *lab {
	t.Parallel()
	return (&lab{Server: ovntest.Start(t, opts), t: t}).connect(instance)
}

// connect returns the lab as another process sees it.
func (l *lab) connect(instance string) *lab {
	db, err := northbound.New(l.Address, northbound.Options{Timeout: time.Minute})
	testkit.Must(l.t, err)
	l.t.Cleanup(db.Close)
	client, err := ovn.NewClient(db, ovn.Options{Instance: instance})
	testkit.Must(l.t, err)
	return &lab{l.Server, l.t, db, client}
}

func (l *lab) apply(resources ...ovn.Resource) []ovn.Result {
	l.t.Helper()
	results, err := l.client.Apply(l.t.Context(), resources...)
	testkit.Must(l.t, err)
	return results
}

// refuses checks that a resource fails, and costs no transaction.
func (l *lab) refuses(r ovn.Resource, cause error, parts ...string) {
	l.t.Helper()
	l.costs(0, func() {
		l.t.Helper()
		_, err := l.client.Apply(l.t.Context(), r)
		testkit.Fails(l.t, err, cause, parts...)
	})
}

func (l *lab) delete(resources ...ovn.Resource) error {
	return l.client.Delete(l.t.Context(), idsOf(resources)...)
}

func (l *lab) costs(transactions int, f func()) {
	l.t.Helper()
	before := l.Transactions()
	if f(); l.Transactions()-before != transactions {
		l.t.Errorf("it took %d transactions, want %d", l.Transactions()-before, transactions)
	}
}

// nbctl splits the command at blanks.
func (l *lab) nbctl(command string) string {
	l.t.Helper()
	out, err := l.Nbctl(strings.Fields(command)...)
	testkit.Must(l.t, err)
	return out
}

// column returns, sorted, a column of the rows that meet the conditions.
func (l *lab) column(table ovn.Table, column, conditions string) []string {
	l.t.Helper()
	return slices.Sorted(strings.FieldsSeq(l.nbctl(fmt.Sprintf("--bare --columns=%s find %s %s", column, table, conditions))))
}

func (l *lab) port(switchName, name, addrs string) ovntest.Port {
	l.t.Helper()
	port, err := l.AddPort(switchName, name, strings.Fields(addrs)...)
	testkit.Must(l.t, err)
	return port
}

var allTables = []ovn.Table{
	ovn.LogicalRouter, ovn.LogicalRouterPort, ovn.StaticRoute, ovn.NAT, ovn.GatewayChassis,
	ovn.LogicalSwitch, ovn.LogicalSwitchPort, ovn.ACL, ovn.DHCPOptions,
}

func (l *lab) rows() (rows ovn.Rows) {
	l.t.Helper()
	testkit.Must(l.t, l.db.Read(l.t.Context(), func(view ovn.View) {
		for _, table := range allTables {
			rows = append(rows, view.Find(table, ovn.MarkInstance, instance)...)
		}
	}))
	return rows
}

// has checks that the instance's rows are exactly those of the resources.
func (l *lab) has(resources ...ovn.Resource) {
	l.t.Helper()
	want, err := ovn.Build(instance, resources...)
	testkit.Must(l.t, err)
	testkit.Equal(l.t, describe(want, true), describe(l.rows(), true))
}

// describe has a line for each row, which names its holder and no UUID.
func describe(rows ovn.Rows, marks bool) (lines []string) {
	holders := map[string]string{}
	for _, row := range rows {
		for _, column := range row.Table.Children() {
			for _, child := range row.Columns[column] {
				holders[child] += " in " + row.Get("name")
			}
		}
	}
	for _, row := range rows {
		line := string(row.Table) + holders[row.UUID] + ":"
		for _, column := range slices.Sorted(maps.Keys(row.Columns)) {
			if values := row.Columns[column]; len(values) > 0 && !slices.Contains(row.Table.Children(), column) {
				line += fmt.Sprintf(" %s=%s", column, strings.Join(values, ","))
			}
		}
		for _, column := range slices.Sorted(maps.Keys(row.Maps)) {
			for _, key := range slices.Sorted(maps.Keys(row.Maps[column])) {
				if marks || column != "external_ids" {
					line += fmt.Sprintf(" %s:%s=%s", column, key, row.Maps[column][key])
				}
			}
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}
