package northbound_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ovn"
	"github.com/netclaim/netclaim/ovn/northbound"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

func TestWritesGoOnWhenTheLeaderIsLost(t *testing.T) {
	for name, lose := range map[string]func(*ovntest.Member) error{
		"killed": func(m *ovntest.Member) error { m.Kill(); return nil },
		"frozen": func(m *ovntest.Member) error { _, err := m.Freeze(); return err },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const count = 40
			s := ovntest.Start(t, ovntest.Options{Members: 3})
			db, client := connect(t, s.Address, northbound.Options{Timeout: 2 * time.Second})
			apply := func(resources ...ovn.Resource) error {
				for { // an election on a busy machine may outlast a call's patience
					if _, err := client.Apply(t.Context(), resources...); !errors.Is(err, ovn.ErrUnavailable) {
						return err
					}
				}
			}
			testkit.Must(t, apply(red))

			var writers errgroup.Group
			underway := make(chan struct{})
			writers.Go(func() error {
				for i := range count {
					if err := apply(subnet(i)); err != nil {
						return err
					}
					if i == 5 {
						close(underway)
					}
				}
				return nil
			})
			<-underway
			leader, err := s.Leader()
			testkit.Must(t, err)
			testkit.Must(t, lose(leader))
			reports(t, db, "unavailable")
			// Whatever is read from now on is complete.
			if owners, err := client.List(t.Context()); err == nil && len(owners) < 7 {
				t.Errorf("a partial copy: %v", owners)
			}
			testkit.Must(t, writers.Wait())
			testkit.Must(t, apply(subnet(count)))

			leader.Kill() // ovn-nbctl would wait for a frozen one
			var want []string
			for i := range count + 1 {
				want = append(want, fmt.Sprintf("rp_s%d,10.0.%d.1/24", i, i))
			}
			ports, err := s.Nbctl("--format=csv", "--data=bare", "--no-headings", "--columns=name,networks", "list", "Logical_Router_Port")
			testkit.Must(t, err)
			testkit.Equal(t, slices.Sorted(slices.Values(want)), slices.Sorted(strings.FieldsSeq(ports)))
			switches, err := s.Nbctl("ls-list")
			testkit.Must(t, err)
			testkit.Equal(t, count+1, strings.Count(switches, "sn_"))
		})
	}
}
