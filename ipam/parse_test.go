package ipam_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/netclaim/netclaim/ipam"
)

var goodEntries = map[string]string{
	"10.0.0.5":                      "10.0.0.5-10.0.0.5",
	" 10.0.0.5\r\n":                 "10.0.0.5-10.0.0.5",
	"\ufeff10.0.0.5\u00a0":          "10.0.0.5-10.0.0.5",
	"10.0.0.81 -\t10.0.0.99":        "10.0.0.81-10.0.0.99",
	"10.0.0.81 \u2013 10.0.0.99":    "10.0.0.81-10.0.0.99",
	"10.0.0.0 / 24":                 "10.0.0.0-10.0.0.255",
	"10.0.0.1/24":                   "10.0.0.0-10.0.0.255",
	"0.0.0.0/0":                     "0.0.0.0-255.255.255.255",
	"FD00::00E9:0ED1":               "fd00::e9:ed1-fd00::e9:ed1",
	"::FFFF:10.0.0.5":               "10.0.0.5-10.0.0.5",
	"::ffff:10.0.0.5-10.0.0.9":      "10.0.0.5-10.0.0.9",
	"::ffff:10.0.0.0/120":           "10.0.0.0-10.0.0.255",
	"fd00::/112":                    "fd00::-fd00::ffff",
	"::ffff:255.255.255.255-fd00::": "::ffff:255.255.255.255-fd00::",
}

var badEntries = map[string]string{
	"":                         "an address is missing",
	" \r\n":                    "an address is missing",
	"10.0.0.1-":                "an address is missing",
	"/24":                      "an address is missing",
	"gateway":                  `"gateway" is not an address`,
	"10.0.0.256":               "value >255",
	"10.96.011.012":            "leading zero",
	"10.0.0.1-20":              `"20" is not an address: write both ends of a range in full`,
	"fd00::1 - ff":             "write both ends of a range in full",
	"10.0.0.1-10.0.0.256":      "value >255",
	"10.0.0.1-10.0.0.9/24":     "a range cannot have a prefix length",
	"10.0.0.1/24-10.0.0.9/24":  "a range cannot have a prefix length",
	"10.0.0.0/24\n10.0.1.0/24": "an entry of its own",
	"10.0.0.1 10.0.0.2":        "an entry of its own",
	"10.0.0.1, 10.0.0.2":       "an entry of its own",
	"10.0.0.149-10.0.0.140":    "reversed: 10.0.0.149 comes after 10.0.0.140",
	"10.0.0.1-fd00::1":         "mixes IPv4 and IPv6",
	"fe80::1%eth0":             "zone",
	"fe80::1%a-fe80::5%b":      "zone",
	"fe80::%eth0/64":           "zone",
	"10.0.0.0/":                "from 0 to 32",
	"10.0.0.0/33":              "from 0 to 32",
	"10.0.0.0/-1":              "from 0 to 32",
	"10.0.0.0/024":             "from 0 to 32",
	"10.0.0.0/255.0.0.0":       "from 0 to 32",
	"fd00::/129":               "from 0 to 128",
	"::ffff:10.0.0.0/24":       "write the address as 10.0.0.0",
}

func TestParseSetReadsWhatPeopleType(t *testing.T) {
	for entry, want := range goodEntries {
		set, err := ipam.ParseSet(entry)
		is(t, entry, err, nil)
		equal(t, entry, set.Ranges(), ipRanges(want))
	}
	union := must(ipam.ParseSet("fd00::1", "10.0.0.0/24", "10.0.0.1/24", "10.0.1.0"))
	equal(t, "union", union.Ranges(), ipRanges("10.0.0.0-10.0.1.0 fd00::1-fd00::1"))
}

func TestParseErrorNamesTheEntryAndTheCause(t *testing.T) {
	for entry, cause := range badEntries {
		list, name := []string{"10.0.0.0/8", entry}, fmt.Sprintf("entry 2 (%q)", entry)
		says(t, errorOf(ipam.ParseSet(list...)), name)
		says(t, errorOf(ipam.ParseSet(list...)), cause)
		says(t, errorOf(ipam.ParsePool(list, nil)), "include "+name)
		says(t, errorOf(ipam.ParsePool(list[:1], list)), "exclude "+name)
	}
	says(t, errorOf(ipam.ParsePool(nil, nil)), "include at least one entry")
	says(t, errorOf(ipam.ParsePool([]string{"10.0.0.0/24"}, []string{"10.0.0.1/24"})), "also excluded")
}

func TestExclusionsMayLieAnywhere(t *testing.T) {
	for _, test := range []struct {
		name, include, exclude string
		whole                  bool
		want                   string
	}{
		{"a CIDR goes whole", "10.0.0.0/24", "10.0.0.64/26", false, "10.0.0.1-10.0.0.63 10.0.0.128-10.0.0.254"},
		{"overlapping", "10.0.0.0/24", "10.0.0.5-10.0.0.20 10.0.0.8/29 10.0.0.20-10.0.0.30", false, "10.0.0.1-10.0.0.4 10.0.0.31-10.0.0.254"},
		{"sticking out", "10.0.0.0/24", "9.0.0.0-10.0.0.9 10.0.0.250-11.0.0.0", false, "10.0.0.10-10.0.0.249"},
		{"outside", "10.0.0.0/24", "192.168.0.0/16 fd00::1", false, "10.0.0.1-10.0.0.254"},
		{"mapped", "10.0.0.0/24", "::ffff:10.0.0.1", false, "10.0.0.2-10.0.0.254"},
		{"the gateway of a whole subnet", "10.0.12.0/29", "10.0.12.1", true, "10.0.12.0-10.0.12.0 10.0.12.2-10.0.12.7"},
		{"the mapped block of IPv6", "::/79", "::ffff:0:0/96", true, "::-::fffe:ffff:ffff ::1:0:0:0-::1:ffff:ffff:ffff"},
		{"two mapped addresses of IPv6", "::fffe:0:0/95", "::ffff:0.0.0.1 ::ffff:0.0.0.3", true, "::fffe:0:0-::ffff:0.0.0.0 ::ffff:0.0.0.2-::ffff:0.0.0.2 ::ffff:0.0.0.4-::ffff:255.255.255.255"},
	} {
		t.Run(test.name, func(t *testing.T) {
			spec := ipam.Spec{Include: strings.Fields(test.include), Exclude: strings.Fields(test.exclude), WholeSubnets: test.whole}
			pool := must(ipam.NewPool(must(spec.Set())))
			equal(t, "FreeRanges", slices.Collect(pool.FreeRanges()), ipRanges(test.want))
		})
	}
}

func FuzzParseSet(f *testing.F) {
	for _, entries := range []map[string]string{goodEntries, badEntries} {
		for entry := range entries {
			f.Add(entry)
		}
	}
	f.Fuzz(func(t *testing.T, entry string) {
		set, err := ipam.ParseSet(entry)
		if err != nil {
			says(t, err, fmt.Sprintf("%q", entry))
			return
		}
		ranges := set.Ranges()
		equal(t, "number of ranges", len(ranges), 1)
		for _, spelling := range []string{ranges[0].String(), "\t" + strings.ToUpper(entry) + " \r\n"} {
			again, err := ipam.ParseSet(spelling)
			is(t, spelling, err, nil)
			equal(t, spelling, again.Ranges(), ranges)
		}
		pool := must(ipam.NewPool(set))
		equal(t, "Size", pool.Size(), count(ranges...))
		equal(t, "Allocate", must(pool.Allocate()), ranges[0].From())
		says(t, errorOf(ipam.ParsePool([]string{entry}, []string{entry})), "also excluded")
	})
}
