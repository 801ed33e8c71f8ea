package netbox_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxtest"
	"github.com/netclaim/netclaim/simtest"
)

func TestALostReplyLeadsToALookUp(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		f.SetFault(simtest.Once("POST", "", simtest.LoseReply))
		claim := claimOf(kind, "a")
		testkit.Equal(t, firstValue[kind], f.claim(claim).Value.String())
		f.wantValues(kind, firstValue[kind])
		testkit.Equal(t, false, f.client.Unsettled(kind, claim.Owner))
	})
}

// postponed has a claim's first request to create its object time out, and
// returns the function that makes it land.
func (f *fixture) postponed(claim netbox.Claim) (land func()) {
	later := make(chan func(), 1)
	f.SetFault(simtest.Once("POST", "", simtest.Postpone(later)))
	f.claimFails(claim, netbox.ErrUnavailable)
	return <-later
}

func TestATwinThatLandsLateIsRemoved(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		claim := claimOf(kind, "a")
		land := f.postponed(claim)
		// A range's late request names its value, which must be free to land.
		blocker := f.Add(netboxtest.Object{Kind: kind, Value: firstValue[kind]})
		got := f.claim(claim)
		f.Delete(kind, blocker.ID)
		testkit.Equal(t, true, f.client.Unsettled(kind, claim.Owner))

		land()
		testkit.Equal(t, 2, len(f.held(kind)))
		testkit.Equal(t, got.ID, f.ensure(childOf(claim, got)).ID)
		f.wantValues(kind, got.Value.String())
		testkit.Equal(t, false, f.client.Unsettled(kind, claim.Owner))
	})
}

func TestAReleaseWaitsForARequestThatMayStillLand(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		claim := claimOf(kind, "a")
		land := f.postponed(claim)
		testkit.Fails(t, f.client.Release(t.Context(), claim), netbox.ErrUnavailable, "may still")
		land()
		testkit.Must(t, f.client.Release(t.Context(), claim))
		f.wantValues(kind)

		f.client = f.newClient(netbox.Options{Grace: time.Nanosecond})
		f.postponed(claim)
		testkit.Must(t, f.client.Release(t.Context(), claim))
	})
}

func TestAPredecessorsRequestThatLandsFirstWins(t *testing.T) {
	f, claim := setup(t), claimOf(netbox.Address, "a")
	land := f.postponed(claim)
	f.client = f.newClient(netbox.Options{})
	f.SetFault(simtest.Once("POST", "", func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
		land()
		simulator.ServeHTTP(w, r)
	}))
	testkit.Equal(t, "10.0.0.1/32", f.claim(claim).Value.String())
	f.wantValues(netbox.Address, "10.0.0.1/32")
}

func TestATwinThatSomeoneHasUsedIsNeverDeleted(t *testing.T) {
	f, claim := setup(t), claimOf(netbox.Address, "a")
	got := f.claim(claim)
	twin := f.held(netbox.Address)[0]
	twin.Value = "10.0.0.2"
	twin = f.Add(twin)
	f.Edit(netbox.Address, twin.ID, func(o *netboxtest.Object) { o.DNSName = "in-use" })
	f.wantNoWrite(func() {
		f.ensure(childOf(claim, got))
		f.claimFails(claim, netbox.ErrAmbiguous, "10.0.0.1/32", "10.0.0.2/32")
	})
}

func TestARangeBacksOffFromARivalThatCommitsMeanwhile(t *testing.T) {
	for _, rival := range []netboxtest.Object{{Kind: netbox.Range, Value: "10.0.0.2-10.0.0.3"}, {Kind: netbox.Address, Value: "10.0.0.3"}} {
		t.Run(string(rival.Kind), func(t *testing.T) {
			f := setup(t)
			add := sync.OnceFunc(func() { f.Add(rival) })
			f.BeforeCommit(func(netbox.Kind) { add() })
			testkit.Equal(t, "10.0.0.4/32-10.0.0.6/32", f.claim(claimOf(netbox.Range, "a")).Value.String())
			wantDisjoint(t, append(f.held(netbox.Range), f.held(netbox.Address)...))
		})
	}
}

func TestARangeWaitsForAnAllocationThatIsNotYetVisible(t *testing.T) {
	f := setup(t)
	chosen, commit := make(chan struct{}), make(chan struct{})
	release := sync.OnceFunc(func() { close(commit) })
	f.BeforeCommit(func(kind netbox.Kind) {
		if kind == netbox.Address {
			close(chosen)
			<-commit
		}
	})
	allocated := make(chan error)
	go func() {
		_, err := f.newClient(netbox.Options{Instance: "west"}).Claim(t.Context(), claimOf(netbox.Address, "a"))
		allocated <- err
	}()
	<-chosen
	// The address commits when the range asks for the lock, or else too late.
	f.SetFault(simtest.Once("POST", "ip-addresses", func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
		release()
		simulator.ServeHTTP(w, r)
	}))
	got := f.claim(claimOf(netbox.Range, "r"))
	release()
	testkit.Must(t, <-allocated)
	testkit.Equal(t, "10.0.0.2/32-10.0.0.4/32", got.Value.String())
}

func TestAnAddressIsChosenAgainIfARangeTookItMeanwhile(t *testing.T) {
	f := setup(t)
	f.SetFault(simtest.Once("POST", "available-ips", func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		f.Add(netboxtest.Object{Kind: netbox.Range, Value: "10.0.0.1-10.0.0.3", Populated: true})
		http.Error(w, `[{"address":["Cannot create IP address 10.0.0.1/32 inside range 10.0.0.1-3/32."]}]`, http.StatusBadRequest)
	}))
	testkit.Equal(t, "10.0.0.4/32", f.claim(claimOf(netbox.Address, "a")).Value.String())
}

func TestARangeRefusedForARivalThatHasGoneTriesAgain(t *testing.T) {
	for _, method := range []string{"POST", "PATCH"} {
		t.Run(method, func(t *testing.T) {
			f := setup(t)
			f.SetFault(simtest.Once(method, "ip-ranges", func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
				rival := f.Add(netboxtest.Object{Kind: netbox.Range, Value: "10.0.0.2-10.0.0.3"})
				simulator.ServeHTTP(w, r)
				f.Delete(netbox.Range, rival.ID)
			}))
			testkit.Equal(t, firstValue[netbox.Range], f.claim(claimOf(netbox.Range, "a")).Value.String())
			f.wantValues(netbox.Range, firstValue[netbox.Range])
		})
	}
}

func TestOnlyAnUnconfirmedRangeGivesWay(t *testing.T) {
	f, claim := setup(t), claimOf(netbox.Range, "a")
	f.SetFault(simtest.Once("PATCH", "", simtest.Down))
	f.claimFails(claim, netbox.ErrUnavailable)
	f.Add(netboxtest.Object{Kind: netbox.Address, Value: "10.0.0.1"})
	f.client = f.newClient(netbox.Options{})
	got := f.claim(claim)
	f.wantValues(netbox.Range, "10.0.0.2/32-10.0.0.4/32")

	f.Add(netboxtest.Object{Kind: netbox.Address, Value: "10.0.0.3"})
	f.wantNoWrite(func() { testkit.Equal(t, got.ID, f.claim(claim).ID) })
}

func TestOfTwoRecordsThatRaceForAValueOneGetsIt(t *testing.T) {
	for _, kind := range kinds[1:] {
		t.Run(string(kind), func(t *testing.T) {
			f := setup(t)
			var arrivals atomic.Int32
			both := make(chan struct{})
			f.BeforeCommit(func(netbox.Kind) {
				if arrivals.Add(1) == 2 {
					close(both)
				}
				<-both
			})
			errs := f.together(2, func(i int) error {
				_, err := f.newClient(netbox.Options{}).Ensure(t.Context(), f.recordOf(kind, fmt.Sprint("r", i), firstValue[kind]))
				return err
			})
			// The loser may have seen the winner before it backed off too.
			if errs[0] == nil && errs[1] == nil {
				t.Error("both were served")
			}
			testkit.Fails(t, errors.Join(errs...), netbox.ErrForeign)
			if errs[0] != nil && errs[1] != nil {
				f.ensure(f.recordOf(kind, "r0", firstValue[kind]))
			}
			f.wantValues(kind, firstValue[kind])
		})
	}
}

func TestEqualCallsAtOnceShareOneObject(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		claims := make([]netbox.Claim, 50)
		for i := range claims {
			claims[i] = claimOf(kind, "same")
		}
		claims[30].Description = "but for this"
		testkit.Must(t, errors.Join(f.claimTogether(claims...)...))
		f.wantValues(kind, firstValue[kind])
	})
}

func TestABurstCostsFewRequests(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		f.AddPrefix("10.1.0.0/16")
		claims := make([]netbox.Claim, 301)
		for i := range claims {
			claims[i] = claimOf(kind, fmt.Sprint("c", i))
			claims[i].Parent = "10.1.0.0/16"
		}
		count := func(what string, limit int, act func() []error) {
			before := f.Requests()
			testkit.Must(t, errors.Join(act()...))
			if n := f.Requests() - before; n > limit {
				t.Errorf("%s took %d requests, want at most %d", what, n, limit)
			}
		}
		count("300 claims", 75, func() []error { return f.claimTogether(claims[:300]...) })
		count("one more", map[netbox.Kind]int{netbox.Address: 3, netbox.Prefix: 3, netbox.Range: 9}[kind], func() []error { return f.claimTogether(claims[300]) })
		count("300 releases", 75, func() []error {
			return f.together(300, func(i int) error { return f.client.Release(t.Context(), claims[i]) })
		})
	})
}

// Two instances with the same claims make and release them through a NetBox
// that drops requests and replies. The model is the set of live claims.
func TestRandomCallsThroughAFlakyNetBoxLeaveExactlyWhatIsClaimed(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f := setupWith(t, netboxtest.Options{MaxPageSize: 7})
			var mu sync.Mutex
			faults := rand.New(rand.NewPCG(seed, 0))
			f.SetFault(func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
				mu.Lock()
				roll := faults.IntN(25)
				mu.Unlock()
				switch roll {
				case 0:
					simtest.Down(w, r, simulator)
				case 1:
					simtest.LoseReply(w, r, simulator)
				default:
					simulator.ServeHTTP(w, r)
				}
			})
			persist := func(call func() error) {
				err := call()
				for try := 0; try < 200 && (errors.Is(err, netbox.ErrUnavailable) || errors.Is(err, netbox.ErrForeign)); try++ {
					err = call()
				}
				if err != nil {
					t.Error(err)
				}
			}
			model := map[string]string{} // values by hash
			var users sync.WaitGroup
			for i, instance := range []string{"east", "west"} {
				client := f.newClient(netbox.Options{Instance: instance, Grace: time.Nanosecond})
				for user := range 9 {
					users.Go(func() {
						random := rand.New(rand.NewPCG(seed, uint64(1+i*9+user)))
						claim, value := claimOf(kinds[user%3], fmt.Sprint("c", user)), ""
						for range 8 {
							if random.IntN(3) == 0 {
								persist(func() error { return client.Release(t.Context(), claim) })
								value = ""
								continue
							}
							var got netbox.Allocation
							persist(func() (err error) { got, err = client.Claim(t.Context(), claim); return err })
							if value != "" && value != got.Value.String() {
								t.Errorf("%s went from %s to %s", claim.Owner, value, got.Value)
							}
							value = got.Value.String()
						}
						mu.Lock()
						defer mu.Unlock()
						if value != "" {
							model[claim.Hash(instance)] = value
						}
					})
				}
			}
			users.Wait()

			stored := map[string]string{}
			for _, kind := range kinds {
				for _, o := range f.held(kind) {
					hash := o.CustomFields[netbox.DefaultHashField].(string)
					stored[hash] = strings.TrimSpace(stored[hash] + " " + o.Value)
				}
			}
			testkit.Equal(t, model, stored)
			wantDisjoint(t, f.held(netbox.Prefix))
			wantDisjoint(t, append(f.held(netbox.Range), f.held(netbox.Address)...))
		})
	}
}

func TestWritesThatCannotSucceedAreNotTriedForEveryClaim(t *testing.T) {
	for name, refuse := range map[string]simtest.Fault{
		"no reply": simtest.Down,
		"no permission": func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			http.Error(w, `{"detail":"no"}`, http.StatusForbidden)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t)
			claims := make([]netbox.Claim, 40)
			for i := range claims {
				claims[i] = claimOf(netbox.Address, fmt.Sprint("c", i))
				if name == "no reply" {
					claims[i].Parent = f.AddPrefix(fmt.Sprintf("10.1.%d.0/24", i)).Value
				}
			}
			f.fault = func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
				if r.Method == http.MethodGet {
					simulator.ServeHTTP(w, r)
				} else {
					refuse(w, r, simulator)
				}
			}
			if err := errors.Join(f.claimTogether(claims...)...); err == nil || f.Writes() > 10 {
				t.Errorf("%d writes, and %v", f.Writes(), err)
			}
		})
	}
}

func TestAClaimThatTheTokenMayNotMakeFailsAlone(t *testing.T) {
	f := setup(t)
	f.fault = func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte("ns/forbidden")) {
			http.Error(w, `{"detail":"no"}`, http.StatusForbidden)
			return
		}
		simulator.ServeHTTP(w, r)
	}
	errs := f.claimTogether(claimOf(netbox.Address, "a"), claimOf(netbox.Address, "forbidden"), claimOf(netbox.Address, "b"), claimOf(netbox.Address, "c"))
	testkit.Fails(t, errs[1], netbox.ErrUnauthorized)
	testkit.Must(t, errors.Join(errs[0], errs[2], errs[3]))
}
