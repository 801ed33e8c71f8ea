package clusterapi_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ipam"
	"github.com/netclaim/netclaim/ipam/clusterapi"
)

func at(addr string) clusterapi.Holding {
	return clusterapi.Holding{Pool: lan, Addr: netip.MustParseAddr(addr)}
}

// The model is a map of what each claim has been given. The book hears of the
// claim and its IPAddress late or never, pools change, and the book is replaced.
func TestTheBookAgreesWithAMap(t *testing.T) {
	keys := []clusterapi.PoolKey{lan, {Name: "global"}}
	for seed := range uint64(200) {
		dice := rand.New(rand.NewPCG(seed, 1))
		book, pools, given := &clusterapi.Book{}, map[clusterapi.PoolKey]*clusterapi.Pool{}, map[clusterapi.Name]clusterapi.Holding{}
		resize := func(key clusterapi.PoolKey) {
			from := 1 + dice.IntN(6)
			pools[key] = parse(t, key, fmt.Sprintf(`"addresses":["10.0.0.%d-10.0.0.%d"],"prefix":24`, from, from+dice.IntN(8)))
			book.SetPool(pools[key])
		}
		show := func(name clusterapi.Name) {
			h := given[name]
			book.Observe(name, []clusterapi.Sighting{{UID: "uid", Recorded: h}, {UID: "uid", Recorded: h, Stored: h}, {Stored: h}}[dice.IntN(3)])
		}
		free := func(key clusterapi.PoolKey) (addrs []netip.Addr) {
			taken := map[netip.Addr]bool{}
			for _, h := range given {
				taken[h.Addr] = true
			}
			for addr := netip.MustParseAddr("10.0.0.0"); addr.As4()[3] < 20; addr = addr.Next() {
				if pools[key].Contains(addr) && !taken[addr] {
					addrs = append(addrs, addr)
				}
			}
			return addrs
		}
		resize(keys[0])
		resize(keys[1])
		for range 300 {
			name, key := named(fmt.Sprint(dice.IntN(16))), keys[dice.IntN(2)]
			_, has := given[name]
			switch n := dice.IntN(20); {
			case n == 0:
				resize(key)
			case n == 1:
				book = &clusterapi.Book{}
				book.SetPool(pools[keys[0]])
				for name := range given {
					show(name)
				}
				book.SetPool(pools[keys[1]])
			case !has:
				want := free(key)
				addr, err := book.Assign(name, "uid", key)
				if len(want) == 0 {
					testkit.Fails(t, err, ipam.ErrExhausted)
					break
				}
				testkit.Equal(t, fmt.Sprint(want[0], nil), fmt.Sprint(addr, err))
				given[name] = clusterapi.Holding{Pool: key, Addr: addr}
				book.Observe(name, clusterapi.Sighting{UID: "uid"}) // a stale cache
			case n < 10:
				show(name)
			default:
				delete(given, name)
				book.Observe(name, clusterapi.Sighting{})
			}
			if testkit.Equal(t, int64(len(free(key))), book.Usage(key).Free.Int64()); t.Failed() {
				t.Fatalf("with seed %d", seed)
			}
		}
	}
}

func TestAChoiceEndsWithItsClaim(t *testing.T) {
	var book clusterapi.Book
	book.SetPool(parse(t, lan, `"addresses":["10.0.0.1"],"prefix":24`))
	_, err := book.Assign(named("web"), "old", lan)
	testkit.Must(t, err)
	change := book.Observe(named("web"), clusterapi.Sighting{UID: "new"})
	testkit.Equal(t, "[10.0.0.1]", fmt.Sprint(change.Freed))
}

func TestARecordOutsideThePoolNeedsItsIPAddress(t *testing.T) {
	var book clusterapi.Book
	book.SetPool(parse(t, lan, `"addresses":["10.0.0.1"],"prefix":24`))
	book.Observe(named("web"), clusterapi.Sighting{UID: "uid", Recorded: at("10.0.0.9")})
	_, err := book.Assign(named("web"), "uid", lan)
	testkit.Fails(t, err, ipam.ErrOutsidePool, "10.0.0.9")
	book.Observe(named("web"), clusterapi.Sighting{UID: "uid", Stored: at("10.0.0.9")})
	testkit.Equal(t, "10.0.0.9 <nil>", fmt.Sprint(book.Assign(named("web"), "uid", lan)))
}

func TestAnAddressWithTwoIPAddressesIsFreeWhenBothAreGone(t *testing.T) {
	var book clusterapi.Book
	book.SetPool(parse(t, lan, `"addresses":["10.0.0.1"],"prefix":24`))
	book.Observe(named("b"), clusterapi.Sighting{Stored: at("10.0.0.1")})
	change := book.Observe(named("a"), clusterapi.Sighting{Stored: at("10.0.0.1")})
	testkit.Equal(t, []clusterapi.Name{named("b"), named("a")}, change.Rivals)
	testkit.Must(t, book.Conflict(named("a")))
	testkit.Fails(t, book.Conflict(named("b")), ipam.ErrAllocated, "ns/a")
	for i, name := range []string{"b", "a"} {
		book.Observe(named(name), clusterapi.Sighting{})
		testkit.Equal(t, int64(i), book.Usage(lan).Free.Int64())
	}
}

func TestAPoolAvoidsTheGatewayAndFixedAddressesOfAnother(t *testing.T) {
	var book clusterapi.Book
	other := clusterapi.PoolKey{Namespace: "ns", Name: "other"}
	book.SetPool(parse(t, lan, `"addresses":["10.0.0.0/24"],"prefix":24`))
	book.SetPool(parse(t, other, `"addresses":["10.0.0.9"],"prefix":24,"gateway":"10.0.0.1","fixedAddresses":[{"claimName":"api","address":"10.0.0.2"}]`))
	testkit.Equal(t, "10.0.0.3 <nil>", fmt.Sprint(book.Assign(named("a"), "uid", lan)))
	book.RemovePool(other)
	testkit.Equal(t, "10.0.0.1 <nil>", fmt.Sprint(book.Assign(named("b"), "uid", lan)))
}

func TestConcurrentClaimsGetDistinctAddresses(t *testing.T) {
	var (
		book clusterapi.Book
		seen sync.Map
		wg   sync.WaitGroup
	)
	book.SetPool(parse(t, lan, `"addresses":["10.0.0.0/24"],"prefix":24`))
	for i := range 200 {
		wg.Go(func() {
			name := named(fmt.Sprint(i))
			addr, err := book.Assign(name, "uid", lan)
			if _, twice := seen.LoadOrStore(addr, true); twice || err != nil {
				t.Errorf("%s: %v, or given twice", addr, err)
			}
			book.Observe(name, clusterapi.Sighting{UID: "uid", Stored: clusterapi.Holding{Pool: lan, Addr: addr}})
		})
	}
	wg.Wait()
	testkit.Equal(t, "{254 200 54 0 0 0}", fmt.Sprint(book.Usage(lan).Counts()))
}

func TestNeitherARecordNorAnEntryTakesWhatIsKeptForAnother(t *testing.T) {
	var book clusterapi.Book
	book.SetPool(parse(t, lan, `"addresses":["10.0.0.0/24"],"prefix":24,
		"fixedAddresses":[{"claimName":"api","address":"10.0.0.2"},{"claimName":"router","address":"10.0.0.1"}]`))
	book.SetPool(parse(t, clusterapi.PoolKey{Name: "other"}, `"addresses":["10.0.0.9"],"prefix":24,"gateway":"10.0.0.1"`))
	_, err := book.Assign(named("router"), "uid", lan)
	testkit.Fails(t, err, ipam.ErrAllocated, "gateway of GlobalIPPool other")
	for addr, want := range map[string]string{"10.0.0.1": "10.0.0.1 is", "10.0.0.2": "fixed address of IPPool ns/lan"} {
		book.Observe(named("web"), clusterapi.Sighting{UID: "uid", Recorded: at(addr)})
		_, err = book.Assign(named("web"), "uid", lan)
		testkit.Fails(t, err, ipam.ErrAllocated, want)
	}
	book.Observe(named("web"), clusterapi.Sighting{})
	book.Observe(named("api"), clusterapi.Sighting{UID: "uid", Recorded: at("10.0.0.2")})
	testkit.Equal(t, "10.0.0.2 <nil>", fmt.Sprint(book.Assign(named("api"), "uid", lan)))
}

// One operation is a claim's whole life, and a count of its pool.
func BenchmarkClaim(b *testing.B) {
	for _, held := range []int{0, 10_000, 100_000} {
		b.Run(fmt.Sprint(held, " held"), func(b *testing.B) {
			var book clusterapi.Book
			book.SetPool(parse(b, lan, `"addresses":["10.0.0.0/8"],"prefix":8`))
			serve := func(name clusterapi.Name) {
				addr, _ := book.Assign(name, types.UID(name.Name), lan)
				h := clusterapi.Holding{Pool: lan, Addr: addr}
				book.Observe(name, clusterapi.Sighting{UID: types.UID(name.Name), Recorded: h, Stored: h})
			}
			for i := range held {
				serve(named(fmt.Sprint(i)))
			}
			for b.Loop() {
				serve(named("one more"))
				book.Usage(lan)
				book.Observe(named("one more"), clusterapi.Sighting{})
			}
		})
	}
}

func TestANewClaimDoesNotGetTheCoolingAddressThatThePoolHasDropped(t *testing.T) {
	book, cooling := &clusterapi.Book{}, at("10.0.0.2")
	cooling.Cooling = true
	book.SetPool(parse(t, lan, `"addresses":["10.0.0.3-10.0.0.9"],"prefix":24`))
	book.Observe(named("web"), clusterapi.Sighting{UID: "new", Stored: cooling})
	addr, err := book.Assign(named("web"), "new", lan)
	testkit.Must(t, err)
	testkit.Equal(t, "10.0.0.3", addr.String())
}
