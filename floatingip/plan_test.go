package floatingip_test

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/internal/testkit"
)

var web = floatingip.Owner{Instance: "prod", Namespace: "ns", Name: "web"}

// Marks are stored in users' clouds, so these texts must never change.
func TestMarksReadAndWriteAsStored(t *testing.T) {
	for text, mark := range map[string]floatingip.Mark{
		"[netclaim prod/ns/web]":                       {Owner: web},
		"[netclaim prod/ns/web set=0a1 port=p retain]": {Owner: web, Set: "0a1", PortID: "p", Retain: true},
	} {
		testkit.Equal(t, text, mark.String())
		got, _ := floatingip.ParseMark("before [x] " + strings.Replace(text, "]", " unknown=1]", 1) + " [netclaim after]")
		testkit.Equal(t, mark, got)
	}
	for _, text := range []string{"", "netclaim prod/ns/web", "[netclaim prod/web]", "[netclaim prod/ns/web"} {
		if mark, found := floatingip.ParseMark(text); found {
			t.Errorf("%q has the mark %v", text, mark)
		}
	}
	testkit.Equal(t, strings.Repeat("a", 50)+"_ffe054fe7ae0", floatingip.ShortName(strings.Repeat("a", 64)))
}

func TestTheLongestMarkFitsBesideAnyText(t *testing.T) {
	mark := floatingip.Mark{
		Owner: floatingip.Owner{Instance: strings.Repeat("i", 40), Namespace: strings.Repeat("n", 63), Name: floatingip.ShortName(strings.Repeat("x", 253))},
		Set:   "0123456789ab", PortID: strings.Repeat("p", 36), Retain: true,
	}
	a := floatingip.Address{ID: "1", At: floatingip.Endpoint{PortID: mark.PortID}, Description: strings.Repeat("é", 255)}
	steps, err := floatingip.Plan(floatingip.Desired{Mark: mark, ID: "1", PortID: mark.PortID}, []floatingip.Address{a})
	testkit.Must(t, err)
	text := steps[0].Address.Description
	got, _ := floatingip.ParseMark(text)
	testkit.Equal(t, mark, got)
	testkit.Equal(t, 255, utf8.RuneCountInString(text))
}

func TestPlan(t *testing.T) {
	type (
		desired = floatingip.Desired
		list    = []floatingip.Address
	)
	on := func(port string) floatingip.Endpoint {
		if port == "" {
			return floatingip.Endpoint{}
		}
		return floatingip.Endpoint{PortID: port, Server: "server-" + port}
	}
	// The address n is 192.0.2.n, and older than those above it.
	address := func(n byte, port, description string) floatingip.Address {
		return floatingip.Address{ID: fmt.Sprint(n), IP: netip.AddrFrom4([4]byte{192, 0, 2, n}), NetworkID: "public", At: on(port), Description: description, Created: time.Unix(int64(n), 0)}
	}
	ours := func(n byte, port, words string) floatingip.Address {
		return address(n, port, "[netclaim prod/ns/web"+words+"]")
	}
	elsewhere := func(a floatingip.Address) floatingip.Address { a.NetworkID = "other"; return a }
	var (
		existing = netip.MustParseAddr("192.0.2.1")
		retain   = floatingip.Mark{Retain: true}
	)
	for name, test := range map[string]struct {
		desired
		observed list
		want     string
		cause    error
	}{
		"new":                               {desired{}, list{address(1, "", "")}, "allocate a floating IP", nil},
		"new with its port":                 {desired{At: on("a"), OnlyAttached: true}, nil, "allocate a floating IP on port a", nil},
		"none without a port":               {desired{OnlyAttached: true}, nil, "", nil},
		"found by its mark":                 {desired{At: on("a")}, list{ours(1, "a", " port=a")}, "", nil},
		"another instance's":                {desired{}, list{address(1, "", "[netclaim test/ns/web]")}, "allocate a floating IP", nil},
		"recorded, and another instance's":  {desired{ID: "1"}, list{address(1, "", "[netclaim test/ns/web]")}, "", floatingip.ErrForeign},
		"recorded, without a mark":          {desired{ID: "1", PortID: "a", At: on("a")}, list{address(1, "a", "")}, "mark 192.0.2.1", nil},
		"lost":                              {desired{ID: "1"}, nil, "", floatingip.ErrLost},
		"moved in one write":                {desired{At: on("b")}, list{ours(1, "a", " port=a")}, "attach 192.0.2.1 to port b", nil},
		"left where it is":                  {desired{}, list{ours(1, "a", " port=a")}, "", nil},
		"vacated":                           {desired{Vacate: true}, list{ours(1, "a", " port=a")}, "detach 192.0.2.1", nil},
		"not taken back":                    {desired{At: on("a")}, list{ours(1, "x", " port=a")}, "", floatingip.ErrInUse},
		"not vacated from a foreign port":   {desired{Vacate: true}, list{ours(1, "x", " port=a")}, "", nil},
		"the port is taken":                 {desired{At: on("a"), OnlyAttached: true}, list{address(1, "a", "")}, "", floatingip.ErrPortInUse},
		"vacated if the port is taken":      {desired{At: on("b"), Vacate: true}, list{ours(1, "a", " port=a"), address(2, "b", "")}, "detach 192.0.2.1", floatingip.ErrPortInUse},
		"the port has another network's":    {desired{At: on("a")}, list{elsewhere(address(1, "a", ""))}, "allocate a floating IP on port a", nil},
		"a duplicate before the record":     {desired{At: on("a")}, list{ours(1, "", ""), ours(2, "a", " port=a")}, "", nil},
		"a duplicate":                       {desired{ID: "2"}, list{ours(1, "", ""), ours(2, "", "")}, "delete 192.0.2.1", nil},
		"a duplicate in the way":            {desired{ID: "1", At: on("a")}, list{ours(1, "", ""), ours(2, "a", " port=a")}, "delete 192.0.2.2, attach 192.0.2.1 to port a", nil},
		"a duplicate that someone uses":     {desired{ID: "1"}, list{ours(1, "", ""), ours(2, "x", "")}, "", nil},
		"a retained one is taken up":        {desired{}, list{ours(1, "", " retain")}, "mark 192.0.2.1", nil},
		"but not on another network":        {desired{}, list{elsewhere(ours(1, "", " retain"))}, "allocate a floating IP", nil},
		"where it is no duplicate":          {desired{ID: "2"}, list{elsewhere(ours(1, "", " retain")), ours(2, "", "")}, "", nil},
		"existing":                          {desired{Existing: existing, At: on("a")}, list{address(1, "", "theirs")}, "attach 192.0.2.1 to port a", nil},
		"existing, on another network":      {desired{Existing: existing}, list{elsewhere(address(1, "", ""))}, "", floatingip.ErrNoAddress},
		"existing and in use":               {desired{Existing: existing, At: on("a")}, list{address(1, "x", "")}, "", floatingip.ErrInUse},
		"existing and owned":                {desired{Existing: existing}, list{address(1, "", "[netclaim prod/ns/db]")}, "", floatingip.ErrForeign},
		"existing and retained":             {desired{Existing: existing}, list{address(1, "", "[netclaim prod/ns/db retain]")}, "", nil},
		"release without a detach":          {desired{Release: true}, list{ours(1, "a", " port=a"), ours(2, "", ""), address(3, "", "")}, "delete 192.0.2.1, delete 192.0.2.2", nil},
		"release of nothing":                {desired{Release: true, ID: "9"}, list{address(1, "", "")}, "", nil},
		"release of another instance's":     {desired{Release: true, ID: "1"}, list{address(1, "", "[netclaim test/ns/web]")}, "", nil},
		"release from a foreign port":       {desired{Release: true}, list{ours(1, "x", " port=a")}, "", floatingip.ErrInUse},
		"release of an existing one":        {desired{Release: true, Existing: existing, ID: "1", PortID: "a"}, list{address(1, "a", "")}, "detach 192.0.2.1", nil},
		"release with Retain":               {desired{Release: true, Mark: retain}, list{ours(1, "a", " port=a")}, "detach 192.0.2.1", nil},
		"release after Retain has ended":    {desired{Release: true, ID: "1"}, list{ours(1, "", " retain")}, "delete 192.0.2.1", nil},
		"release of a predecessor's retain": {desired{Release: true}, list{ours(1, "", " retain")}, "", nil},
	} {
		t.Run(name, func(t *testing.T) {
			test.Mark.Owner, test.NetworkID = web, "public"
			steps, err := floatingip.Plan(test.desired, test.observed)
			var got []string
			for _, step := range steps {
				got = append(got, step.String())
			}
			if testkit.Equal(t, test.want, strings.Join(got, ", ")); !errors.Is(err, test.cause) {
				t.Errorf("got error %v, want %v", err, test.cause)
			}
		})
	}
}
