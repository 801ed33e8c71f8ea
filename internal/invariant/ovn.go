package invariant

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/ovn"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

// OVNRules say that no two Subnets of a namespace overlap or change, and that
// no two VPCs that admit it have one uplink address. The VPCs' blocks must not
// overlap.
func OVNRules(namespace string) []Rule {
	return []Rule{
		lasting(&v1.SubnetList{}, func(s *v1.Subnet) (cidrs []string) {
			for _, cidr := range s.Status.CIDRs {
				cidrs = append(cidrs, string(cidr))
			}
			return cidrs
		}, namespace),
		exclusive(&v1.VPCList{}, func(v *v1.VPC) []Holding {
			if !conditions.IsReady(v) || !slices.Contains(v.Spec.Namespaces, namespace) {
				return nil // an edit or a deletion may have freed the address
			}
			return holdings(v.Name, v.Status.UplinkAddresses...)
		}),
	}
}

// OVN checks that an instance has the routers, switches, ports and DHCP options
// that its resources call for, no row of a resource that is gone, and no row
// twice. The options select the resources.
func OVN(ctx context.Context, c client.Reader, server *ovntest.Server, instance string, namespaced, clusterScoped client.ListOption) error {
	var (
		underlays v1.UnderlayNetworkList
		vpcs      v1.VPCList
		tables    v1.RouteTableList
		subnets   v1.SubnetList
	)
	rows, err := ovnRows(server, instance)
	if err := errors.Join(err, c.List(ctx, &underlays, clusterScoped), c.List(ctx, &vpcs, clusterScoped),
		c.List(ctx, &tables, namespaced), c.List(ctx, &subnets, namespaced)); err != nil {
		return err
	}
	var want []Holding
	exists := map[string]bool{}
	wants := func(kind ovn.Kind, obj client.Object, rows ...string) {
		owner := fmt.Sprint(kind, " ", nameOf(obj))
		want, exists[owner] = append(want, holdings(owner, rows...)...), true
	}
	port := func(addresses []string) string {
		return "Logical_Router_Port " + strings.Join(slices.Sorted(slices.Values(addresses)), " ")
	}
	for _, u := range underlays.Items {
		wants(ovn.KindUnderlayNetwork, &u, "Logical_Switch ul_"+u.Name, "Logical_Switch_Port localnet")
	}
	for _, v := range vpcs.Items {
		if wants(ovn.KindVPC, &v, "Logical_Router "+v.Name); v.Spec.Uplink != nil {
			wants(ovn.KindVPC, &v, port(v.Status.UplinkAddresses), "Logical_Switch_Port router")
		}
	}
	for _, t := range tables.Items {
		wants(ovn.KindRouteTable, &t)
	}
	for _, s := range subnets.Items {
		wants(ovn.KindSubnet, &s, "Logical_Switch "+s.Status.LogicSwitchName, port(s.Status.Gateways), "Logical_Switch_Port router")
		for _, cidr := range s.Status.CIDRs {
			if s.Spec.DHCP != nil {
				wants(ovn.KindSubnet, &s, "DHCP_Options "+string(cidr))
			}
		}
	}
	for _, row := range rows {
		table, _, _ := strings.Cut(row.Value, " ")
		if ovnTables[ovn.Table(table)].free && exists[row.Owner] && !slices.Contains(want, row) {
			want = append(want, row)
		}
	}
	return Match("OVN", want, rows)
}

// ovnTables has the columns that tell an owner's rows apart. A resource is free
// to have any rows in some tables, but each only once.
var ovnTables = map[ovn.Table]struct {
	columns string
	free    bool
}{
	ovn.LogicalRouter: {"name", false}, ovn.LogicalSwitch: {"name", false}, ovn.DHCPOptions: {"cidr", false},
	ovn.LogicalRouterPort: {"networks", false}, ovn.LogicalSwitchPort: {"type", false},
	ovn.StaticRoute: {"ip_prefix,nexthop", true}, ovn.NAT: {"logical_ip", true}, ovn.ACL: {"match", true}, ovn.GatewayChassis: {"name", true},
}

// ovnRows returns an instance's rows as ovn-nbctl reads them.
func ovnRows(server *ovntest.Server, instance string) (rows []Holding, _ error) {
	for table, t := range ovnTables {
		out, err := server.Nbctl("--format=csv", "--data=bare", "--no-headings", "--columns=external_ids,"+t.columns, "list", string(table))
		records, csvErr := csv.NewReader(strings.NewReader(out)).ReadAll()
		if err := errors.Join(err, csvErr); err != nil {
			return nil, err
		}
		for _, record := range records {
			marks, value := map[string]string{}, strings.Join(record[1:], " ")
			for pair := range strings.FieldsSeq(record[0]) {
				key, value, _ := strings.Cut(pair, "=")
				marks[key] = value
			}
			if table == ovn.LogicalRouterPort {
				value = masks.ReplaceAllString(value, "")
			}
			if marks[ovn.MarkInstance] == instance {
				rows = append(rows, Holding{marks[ovn.MarkKind] + " " + marks[ovn.MarkName], string(table) + " " + value})
			}
		}
	}
	return rows, nil
}
