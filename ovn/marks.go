package ovn

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"strings"

	"github.com/netclaim/netclaim/internal/instancename"
)

// The keys that a [View] is asked for. All but the first two are keys of
// external_ids.
const (
	KeyUUID = "_uuid"
	KeyName = "name"

	// MarkInstance, MarkKind and MarkName are on every row, and name its owner.
	MarkInstance = "netclaim:instance"
	MarkKind     = "netclaim:kind"
	MarkName     = "netclaim:name"
	// MarkVPC is on the rows that a Subnet or RouteTable has in a VPC.
	MarkVPC = "netclaim:vpc"
	// MarkUnderlay is on the rows that an uplink has on an UnderlayNetwork.
	MarkUnderlay = "netclaim:underlay"
	// MarkSegment is on the switch of an UnderlayNetwork, and names its wire.
	MarkSegment = "netclaim:segment"
)

// The other marks record as much of a resource as others build on. That lets
// one transaction also change what depends on a resource, in any process, and
// keeps the last good version in force when a new one is refused. Lists are
// joined by commas.
const (
	// markCIDRs has a VPC's blocks, a switch's networks or an uplink's addresses.
	markCIDRs = "netclaim:cidrs"
	// markVia has where a route was asked to lead: hops, viaUplink or viaBlackhole.
	markVia  = "netclaim:via"
	markSNAT = "netclaim:snat"

	// These are on the switch of an underlay network.
	markGateways  = "netclaim:gateways"
	markRanges    = "netclaim:address-ranges"
	markChassis   = "netclaim:gateway-chassis"
	markInterface = "netclaim:default-interface"
)

// parseInstance returns an instance's name as the rows hold it.
func parseInstance(name string) (string, error) {
	name = instancename.Clean(name)
	if err := instancename.Check(name, plainName.longest); err != nil {
		return name, invalid("%v", err)
	}
	return name, nil
}

// Owner returns the resource that a row belongs to, if it is the instance's.
func (r Row) Owner(instance string) (ID, bool) {
	marks := r.Maps[externalIDs]
	id := splitID(Kind(marks[MarkKind]), marks[MarkName], "/")
	return id, marks[MarkInstance] == instancename.Clean(instance) && tablesOf[id.Kind] != nil && id.Name != ""
}

// A rowMaker collects the rows that one resource wants, holders first.
type rowMaker struct {
	instance string
	owner    ID
	rows     Rows
}

// add returns the new row, whose maps the caller may add to.
func (m *rowMaker) add(table Table, cols columns, marks pairs) Row {
	ids := pairs{MarkInstance: m.instance, MarkKind: string(m.owner.Kind), MarkName: m.owner.path()}
	maps.Copy(ids, marks)
	row := Row{Table: table, Columns: cols, Maps: map[string]pairs{externalIDs: ids}}
	m.rows = append(m.rows, row)
	return row
}

// addPatch adds the switch's end of a router port.
func (m *rowMaker) addPatch(name, routerPort string, marks pairs) Row {
	port := m.add(LogicalSwitchPort, columns{"name": {name}, "type": {"router"}, "addresses": {"router"}}, marks)
	port.Maps["options"] = pairs{"router-port": routerPort}
	return port
}

// mac and uuid depend on names alone, so a rebuild leaves neighbours' ARP
// entries and the UUIDs that users copied from a status valid.
func (m *rowMaker) mac(port string) string {
	sum := sha256.Sum256([]byte(m.instance + "/" + port))
	return net.HardwareAddr(append([]byte{2}, sum[:5]...)).String()
}

func (m *rowMaker) uuid(name string) string {
	b := sha256.Sum256([]byte(m.instance + "/" + name))
	b[6], b[8] = b[6]&0x0f|0x80, b[8]&0x3f|0x80 // version 8 of RFC 9562
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16])
}

func texts[T fmt.Stringer](list []T) []string {
	out := make([]string, len(list))
	for i, entry := range list {
		out[i] = entry.String()
	}
	return out
}

func joined[T fmt.Stringer](list []T) string { return strings.Join(texts(list), ",") }

// split reads a list from a mark. It skips what someone has garbled, which the
// row's owner repairs.
func split[T any](mark string, parse func(string) (T, error)) (list []T) {
	for text := range strings.SplitSeq(mark, ",") {
		if text == "" {
			continue
		}
		if entry, err := parse(text); err == nil {
			list = append(list, entry)
		}
	}
	return list
}

func (r Row) cidrs() []netip.Prefix { return split(r.Key(markCIDRs), netip.ParsePrefix) }
