package clusterapi_test

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ipam"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/ipam/clusterapi"
)

var lan = clusterapi.PoolKey{Namespace: "ns", Name: "lan"}

func named(name string) clusterapi.Name { return clusterapi.Name{Namespace: "ns", Name: name} }

// parse reads the fields of a spec in JSON.
func parse(t testing.TB, key clusterapi.PoolKey, fields string) *clusterapi.Pool {
	var spec v1alpha1.PoolSpec
	testkit.Must(t, json.Unmarshal([]byte("{"+fields+"}"), &spec))
	return clusterapi.ParsePool(key, spec)
}

func TestAPoolHandsOutWhatMachinesCanUse(t *testing.T) {
	for fields, want := range map[string]string{
		`"addresses":["10.0.12.0/29"],"prefix":29,"gateway":"10.0.12.1"`:                          "[10.0.12.2 10.0.12.3 10.0.12.4 10.0.12.5 10.0.12.6]",
		`"addresses":["10.0.0.4/30"],"prefix":24`:                                                 "[10.0.0.4 10.0.0.5 10.0.0.6 10.0.0.7]",
		`"addresses":["10.0.0.0-10.0.0.1","10.0.0.254 – 10.0.0.255\r"],"prefix":24,"gateway":" "`: "[10.0.0.1 10.0.0.254]",
		`"addresses":["10.0.0.0/29"],"excludedAddresses":["10.0.0.0/30","10.0.0.5"],"prefix":29`:  "[10.0.0.4 10.0.0.6]",
		`"addresses":["10.0.0.0/31"],"prefix":31`:                                                 "[10.0.0.0 10.0.0.1]",
		`"addresses":["10.0.0.0","192.0.2.255"],"prefix":32,"gateway":"172.31.1.1"`:               "[10.0.0.0 192.0.2.255]",
		`"addresses":["FD00::/126"],"prefix":126,"gateway":" FD00:0::01 "`:                        "[fd00::2 fd00::3]",
		`"addresses":["fd00::1"],"prefix":64,"gateway":"fe80::1"`:                                 "[fd00::1]",
		`"addresses":["::ffff:10.0.0.5"],"prefix":24`:                                             "[10.0.0.5]",
	} {
		pool := parse(t, lan, fields)
		testkit.Must(t, pool.Err)
		var book clusterapi.Book
		book.SetPool(pool)
		var got []netip.Addr
		for i := range 10 {
			addr, err := book.Assign(named(fmt.Sprint(i)), "uid", lan)
			if err != nil {
				testkit.Fails(t, err, ipam.ErrExhausted, "IPPool ns/lan")
				break
			}
			got = append(got, addr)
		}
		testkit.Equal(t, want, fmt.Sprint(got))
	}
}

func TestABadSpecNamesItsField(t *testing.T) {
	const good = `"addresses":["10.0.0.0/24"],"prefix":24,`
	const inNetBox = `"prefix":24,"netbox":{"instance":"a","prefix":"10.0.0.0/25"},`
	fix := func(entries string) string { return `"fixedAddresses":[` + entries + `]` }
	for fields, want := range map[string]string{
		`"prefix":24`: "either spec.addresses or spec.netbox",
		`"addresses":["10.0.0.1","10.0.0.300"],"prefix":24`:            `spec.addresses: entry 2 ("10.0.0.300")`,
		`"addresses":["10.0.0.1","fd00::1"],"prefix":24`:               "both IPv4 and IPv6",
		`"addresses":["10.0.0.1"],"prefix":64`:                         "spec.prefix is 64",
		`"addresses":["10.0.0.1"]`:                                     "spec.prefix is 0",
		`"addresses":["10.0.0.0/23"],"prefix":24`:                      "not one subnet",
		`"addresses":["10.0.0.1"],"prefix":24,"gateway":"10.0.0.1"`:    "leaves no address",
		good + `"gateway":"10.0.1.1"`:                                  "spec.gateway 10.0.1.1 is not in the subnet 10.0.0.0/24",
		good + `"gateway":"fe80::1"`:                                   "spec.gateway fe80::1",
		good + `"gateway":"10.0.0.1/24"`:                               "without a prefix length",
		good + `"gateway":"router"`:                                    `spec.gateway: "router" is not an address`,
		good + `"excludedAddresses":["10.0.0.1,10.0.0.2"]`:             "spec.excludedAddresses: entry 1",
		good + fix(`{"claimName":"a","address":"10.0.1.1"}`):           "fixedAddresses[0]: 10.0.1.1 is outside",
		good + fix(`{"claimName":"a b","address":"10.0.0.1"}`):         `claimName "a b"`,
		inNetBox + fix(`{"claimName":"a","address":"10.0.0.200"}`):     "10.0.0.200 is outside",
		inNetBox + `"excludedAddresses":["10.0.0.1"]`:                  "cannot have spec.excludedAddresses",
		`"prefix":24,"netbox":{"instance":"a","prefix":"10.0.0.0"}`:    "must be a CIDR",
		`"prefix":24,"netbox":{"instance":" ","prefix":"10.0.0.0/24"}`: "spec.netbox.instance",

		good + fix(`{"claimName":"a","namespace":"other","address":"10.0.0.1"}`):                     "serves only its own",
		good + fix(`{"claimName":"a","address":"10.0.0.1"},{"claimName":" A","address":"10.0.0.2"}`): "fixedAddresses[1]: claim ns/a already has",
		good + fix(`{"claimName":"a","address":"10.0.0.1"},{"claimName":"b","address":"10.0.0.1"}`):  "already fixed for claim ns/a",
	} {
		pool := parse(t, lan, fields)
		testkit.Fails(t, pool.Err, nil, want)
		var book clusterapi.Book
		book.SetPool(pool)
		_, err := book.Assign(named("a"), "uid", lan)
		testkit.Fails(t, err, ipam.ErrUnknownPool)
	}
	global := parse(t, clusterapi.PoolKey{Name: "lan"}, good+fix(`{"claimName":"a","address":"10.0.0.1"}`))
	testkit.Fails(t, global.Err, nil, "must name that of claim a")
}

func TestARecordIsValidOnlyForItsClaimAndPool(t *testing.T) {
	const stored = "10.0.0.5 from IPPool/lan for ns/web"
	testkit.Equal(t, stored, clusterapi.FormatRecord(named("web"), lan, netip.MustParseAddr("10.0.0.5")))
	testkit.Equal(t, "10.0.0.5", clusterapi.ParseRecord(named("web"), lan, stored+"\n").String())
	testkit.Equal(t, false, clusterapi.ParseRecord(named("copy"), lan, stored).IsValid())
	testkit.Equal(t, false, clusterapi.ParseRecord(named("web"), clusterapi.PoolKey{Name: "lan"}, stored).IsValid())
}
