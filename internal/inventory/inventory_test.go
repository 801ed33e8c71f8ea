package inventory_test

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/netclaim/netclaim/internal/inventory"
	"github.com/netclaim/netclaim/internal/testkit"
)

// A cluster has the items of each list in YAML, by group and resource.
type cluster map[string]string

func (c cluster) get(_ context.Context, url string) ([]byte, error) {
	items, ok := c[strings.Split(url, "/")[2]+" "+path.Base(url)]
	if !ok {
		return nil, apierrors.NewNotFound(schema.GroupResource{}, "")
	}
	return yaml.YAMLToJSON([]byte("items: [" + items + "]"))
}

const ready = `conditions: [{type: Ready, status: "True"}]`

var everyDomain = cluster{
	"netbox.dev ipaddresses": `{metadata: {namespace: a, name: web}, spec: {ipAddress: 10.0.0.1/24}, status: {` + ready + `}}`,
	"netbox.dev ipranges":    `{metadata: {namespace: a, name: dhcp}, spec: {startAddress: 10.0.0.10/32, endAddress: 10.0.0.19/32}, status: {` + ready + `}}`,
	"netbox.dev ipaddressclaims": `{metadata: {namespace: a, name: web}, spec: {parentPrefix: 10.0.0.0/24}, status: {ipAddress: 10.0.0.1/32, ` + ready + `}},
		{metadata: {namespace: a, name: edited, generation: 2}, spec: {parentPrefix: 10.0.0.0/24}, status: {` + ready + `}}`,
	"netbox.dev iprangeclaims": `{metadata: {namespace: a, name: dhcp}, spec: {parentPrefix: 10.0.0.0/24},
		status: {startAddress: 10.0.0.10/32, endAddress: 10.0.0.19/32, ` + ready + `}}`,
	"redhatcop.redhat.io egressipams": `{metadata: {name: office}, status: {cidrs: [{cidr: 10.1.0.0/30, used: 2, free: 0}], summary: {problems: 3},
		problems: [{namespace: late, reason: PoolExhausted, message: "none\nleft"}], ` + ready + `}}`,
	"v1 namespaces": `{metadata: {name: shop, annotations: {egressip-ipam-operator.redhat-cop.io/egressipam: office, egressip-ipam-operator.redhat-cop.io/egressips: 10.1.0.1}}},
		{metadata: {name: lost, annotations: {egressip-ipam-operator.redhat-cop.io/egressipam: typo}}}`,
	"openstack.repl.info floatingipsets": `{metadata: {namespace: a, name: edge}, status: {matching: 4, attached: 3,
		conditions: [{type: Ready, status: "False", reason: Quota, message: no more}]}}`,
	"openstack.repl.info floatingips": `{metadata: {namespace: a, name: one}, status: {FloatingIP: 10.0.0.1, node: n1, ` + ready + `}}`,
	"controller.cloudovn.io vpcs":     `{metadata: {name: red}, spec: {cidrs: [10.0.0.0/16, "fd00::/48"]}, status: {` + ready + `}}`,
	"controller.cloudovn.io subnets":  `{metadata: {namespace: a, name: app}, spec: {vpc: red}, status: {cidrs: [10.0.0.0/17, "fd00::/64"], ` + ready + `}}`,
	"baremetal.netclaim.io poolusers": `{metadata: {namespace: b, name: acme}, spec: {maxHosts: 0}, status: {` + ready + `}}`,
	"ipam.netclaim.io globalippools":  `{metadata: {name: vms}, spec: {addresses: [10.2.0.1-10.2.0.10]}, status: {addresses: {total: "10", free: "9"}, ` + ready + `}}`,
	"ipam.cluster.x-k8s.io ipaddressclaims": `{metadata: {namespace: a, name: theirs}, spec: {poolRef: {apiGroup: other.io}}},
		{metadata: {namespace: a, name: ours}, spec: {poolRef: {apiGroup: ipam.netclaim.io}}}`,
}

func ExampleInventory_Print() {
	inv, _ := inventory.Take(context.Background(), everyDomain.get, "")
	_ = inv.Print(os.Stdout)
	// Output:
	// KIND           NAME         OF                     USED      SIZE      USAGE
	// EgressIPAM     office       10.1.0.0/30            2         2         [####################] 100%
	// FloatingIPSet  a/edge       nodes with an address  3         4         [###############.....]  75%
	// GlobalIPPool   vms          addresses              1         10        [##..................]  10%
	// ParentPrefix   10.0.0.0/24  claimed addresses      11        254       [#...................]   4%
	// PoolUser       b/acme       hosts allowed          0         0         [....................]   0%
	// VPC            red          10.0.0.0/16            32768     65536     [##########..........]  50%
	// VPC            red          fd00::/48              1.84e+19  1.21e+24  [#...................]   0%
	//
	// NOT READY       NAME      REASON         MESSAGE
	// EgressIPAM      office    MoreProblems   2 more namespaces are not fully served; see their events
	// FloatingIPSet   a/edge    Quota          no more
	// IPAddressClaim  a/ours    Pending        No controller has reported on this version
	// IpAddressClaim  a/edited  Pending        No controller has reported on this version
	// Namespace       late      PoolExhausted  none left
	// Namespace       lost      PoolNotFound   there is no EgressIPAM "typo"
}

func TestWhoisFindsTheNarrowestFirstInEveryDomain(t *testing.T) {
	inv, err := inventory.Take(t.Context(), everyDomain.get, "")
	testkit.Must(t, err)
	for addr, want := range map[string][]string{
		"10.0.0.1":        {"FloatingIP a/one", "IpAddress a/web", "ParentPrefix 10.0.0.0/24", "Subnet a/app", "VPC red"},
		"10.0.0.19":       {"IpRange a/dhcp", "ParentPrefix 10.0.0.0/24", "Subnet a/app", "VPC red"},
		"::ffff:10.1.0.1": {"Namespace shop", "EgressIPAM office"},
		"10.2.0.10":       {"GlobalIPPool vms"},
		"fd00:0:0:1::1":   {"VPC red"},
		"192.0.2.1":       nil,
	} {
		var got []string
		for _, h := range inv.Whois(netip.MustParseAddr(addr)) {
			got = append(got, h.Kind+" "+h.String())
		}
		testkit.Equal(t, want, got)
	}
}

func TestAKindThatCannotBeReadIsAnErrorBesideTheRest(t *testing.T) {
	denied := errors.New("denied")
	inv, err := inventory.Take(t.Context(), func(ctx context.Context, url string) ([]byte, error) {
		if url == "/apis/controller.cloudovn.io/v1/namespaces/a/subnets" {
			return nil, denied
		}
		return everyDomain.get(ctx, url)
	}, "a")
	testkit.Fails(t, err, denied, "listing subnets")
	testkit.Equal(t, 7, len(inv.Pools))
}

func TestNothingIsConcludedFromAKindThatCannotBeRead(t *testing.T) {
	inv, err := inventory.Take(t.Context(), func(ctx context.Context, url string) ([]byte, error) {
		if url != "/api/v1/namespaces" {
			return nil, errors.New("denied")
		}
		return everyDomain.get(ctx, url)
	}, "")
	testkit.Fails(t, err, nil, "listing egressipams")
	var out strings.Builder
	testkit.Must(t, inv.Print(&out))
	testkit.Equal(t, "Only what could be read is shown.\n\n", out.String())
}

func TestWhoisSaysWhyAPoolKeepsAnAddressBack(t *testing.T) {
	inv, err := inventory.Take(t.Context(), cluster{"ipam.netclaim.io globalippools": `{metadata: {name: vms}, spec: {addresses: [10.2.0.1-10.2.0.10],
		excludedAddresses: [10.2.0.2], fixedAddresses: [{namespace: a, claimName: api, address: 10.2.0.99}]}}`}.get, "")
	testkit.Must(t, err)
	for addr, want := range map[string]string{"10.2.0.2": "excluded from the pool", "10.2.0.99": "fixed for claim a/api"} {
		if got := inv.Whois(netip.MustParseAddr(addr)); len(got) == 0 || got[0].Role != want {
			t.Errorf("%s: got %v, want %s", addr, got, want)
		}
	}
}

// BenchmarkTenThousandObjects is the work beyond the list calls.
func BenchmarkTenThousandObjects(b *testing.B) {
	var items strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&items, `{metadata: {namespace: a, name: n%d}, spec: {ipAddress: 10.0.%d.%d/32}, status: {%s}},`, i, i/256, i%256, ready)
	}
	const url = "/apis/netbox.dev/v1/ipaddresses"
	data, err := cluster{"netbox.dev ipaddresses": items.String()}.get(b.Context(), url)
	testkit.Must(b, err)
	for b.Loop() {
		inv, err := inventory.Take(b.Context(), func(ctx context.Context, asked string) ([]byte, error) {
			if asked == url {
				return data, nil
			}
			return cluster{}.get(ctx, asked)
		}, "")
		if err != nil || len(inv.Whois(netip.MustParseAddr("10.0.9.9"))) != 1 {
			b.Fatal(err)
		}
	}
}
