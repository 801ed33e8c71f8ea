package northbound

import (
	"github.com/ovn-kubernetes/libovsdb/model"

	"github.com/netclaim/netclaim/ovn"
)

const database = "OVN_Northbound"

// The models have only the columns that package ovn reads or writes, because a
// column that the server lacks fails the connection. OVN has had all of these
// since 22.03.
var tables = map[ovn.Table]*table{
	ovn.LogicalRouter:     newTable(&router{}, ovn.KeyName, ovn.MarkName),
	ovn.LogicalRouterPort: newTable(&routerPort{}, ovn.KeyName, ovn.MarkName, ovn.MarkVPC, ovn.MarkUnderlay),
	ovn.StaticRoute:       newTable(&staticRoute{}, ovn.MarkName, ovn.MarkVPC).onlyMarked(),
	ovn.NAT:               newTable(&nat{}, ovn.MarkName).onlyMarked(),
	ovn.GatewayChassis:    newTable(&gatewayChassis{}, ovn.KeyName, ovn.MarkName),
	ovn.LogicalSwitch:     newTable(&logicalSwitch{}, ovn.KeyName, ovn.MarkName, ovn.MarkVPC),
	ovn.LogicalSwitchPort: newTable(&switchPort{}, ovn.KeyName, ovn.MarkName, ovn.MarkUnderlay),
	ovn.ACL:               newTable(&acl{}, ovn.MarkName).onlyMarked(),
	ovn.DHCPOptions:       newTable(&dhcpOptions{}, ovn.MarkName),
}

type router struct {
	UUID         string            `ovsdb:"_uuid"`
	ExternalIDs  map[string]string `ovsdb:"external_ids"`
	Name         string            `ovsdb:"name"`
	Ports        []string          `ovsdb:"ports"`
	StaticRoutes []string          `ovsdb:"static_routes"`
	NAT          []string          `ovsdb:"nat"`
	Policies     []string          `ovsdb:"policies"`
}

type routerPort struct {
	UUID           string            `ovsdb:"_uuid"`
	ExternalIDs    map[string]string `ovsdb:"external_ids"`
	Name           string            `ovsdb:"name"`
	MAC            string            `ovsdb:"mac"`
	Networks       []string          `ovsdb:"networks"`
	GatewayChassis []string          `ovsdb:"gateway_chassis"`
	Options        map[string]string `ovsdb:"options"`
	RAConfigs      map[string]string `ovsdb:"ipv6_ra_configs"`
}

type staticRoute struct {
	UUID        string            `ovsdb:"_uuid"`
	ExternalIDs map[string]string `ovsdb:"external_ids"`
	RouteTable  string            `ovsdb:"route_table"`
	IPPrefix    string            `ovsdb:"ip_prefix"`
	Nexthop     string            `ovsdb:"nexthop"`
}

type nat struct {
	UUID        string            `ovsdb:"_uuid"`
	ExternalIDs map[string]string `ovsdb:"external_ids"`
	Type        string            `ovsdb:"type"`
	LogicalIP   string            `ovsdb:"logical_ip"`
	ExternalIP  string            `ovsdb:"external_ip"`
}

type gatewayChassis struct {
	UUID        string            `ovsdb:"_uuid"`
	ExternalIDs map[string]string `ovsdb:"external_ids"`
	Name        string            `ovsdb:"name"`
	ChassisName string            `ovsdb:"chassis_name"`
	Priority    int               `ovsdb:"priority"`
}

type logicalSwitch struct {
	UUID             string            `ovsdb:"_uuid"`
	ExternalIDs      map[string]string `ovsdb:"external_ids"`
	Name             string            `ovsdb:"name"`
	Ports            []string          `ovsdb:"ports"`
	ACLs             []string          `ovsdb:"acls"`
	QOSRules         []string          `ovsdb:"qos_rules"`
	ForwardingGroups []string          `ovsdb:"forwarding_groups"`
}

type switchPort struct {
	UUID        string            `ovsdb:"_uuid"`
	ExternalIDs map[string]string `ovsdb:"external_ids"`
	Name        string            `ovsdb:"name"`
	Type        string            `ovsdb:"type"`
	Addresses   []string          `ovsdb:"addresses"`
	Tag         *int              `ovsdb:"tag"`
	TagRequest  *int              `ovsdb:"tag_request"`
	Options     map[string]string `ovsdb:"options"`
}

type acl struct {
	UUID        string            `ovsdb:"_uuid"`
	ExternalIDs map[string]string `ovsdb:"external_ids"`
	Direction   string            `ovsdb:"direction"`
	Priority    int               `ovsdb:"priority"`
	Match       string            `ovsdb:"match"`
	Action      string            `ovsdb:"action"`
}

type dhcpOptions struct {
	UUID        string            `ovsdb:"_uuid"`
	ExternalIDs map[string]string `ovsdb:"external_ids"`
	CIDR        string            `ovsdb:"cidr"`
	Options     map[string]string `ovsdb:"options"`
}

// libovsdb copies a model on every read and write of its cache; without these
// methods, it does so through JSON.

func (m *router) CloneModel() model.Model               { return clone(m) }
func (m *router) CloneModelInto(to model.Model)         { *to.(*router) = *clone(m) }
func (m *routerPort) CloneModel() model.Model           { return clone(m) }
func (m *routerPort) CloneModelInto(to model.Model)     { *to.(*routerPort) = *clone(m) }
func (m *staticRoute) CloneModel() model.Model          { return clone(m) }
func (m *staticRoute) CloneModelInto(to model.Model)    { *to.(*staticRoute) = *clone(m) }
func (m *nat) CloneModel() model.Model                  { return clone(m) }
func (m *nat) CloneModelInto(to model.Model)            { *to.(*nat) = *clone(m) }
func (m *gatewayChassis) CloneModel() model.Model       { return clone(m) }
func (m *gatewayChassis) CloneModelInto(to model.Model) { *to.(*gatewayChassis) = *clone(m) }
func (m *logicalSwitch) CloneModel() model.Model        { return clone(m) }
func (m *logicalSwitch) CloneModelInto(to model.Model)  { *to.(*logicalSwitch) = *clone(m) }
func (m *switchPort) CloneModel() model.Model           { return clone(m) }
func (m *switchPort) CloneModelInto(to model.Model)     { *to.(*switchPort) = *clone(m) }
func (m *acl) CloneModel() model.Model                  { return clone(m) }
func (m *acl) CloneModelInto(to model.Model)            { *to.(*acl) = *clone(m) }
func (m *dhcpOptions) CloneModel() model.Model          { return clone(m) }
func (m *dhcpOptions) CloneModelInto(to model.Model)    { *to.(*dhcpOptions) = *clone(m) }
