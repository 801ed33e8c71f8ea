package ovntest_test

import (
	"os"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

func TestMain(m *testing.M) {
	if ovntest.Installed() != nil { // an example cannot skip itself
		testkit.Skip("^Example")
	}
	m.Run()
}

func routers(t *testing.T, s *ovntest.Server) string {
	t.Helper()
	out, err := s.Nbctl("--bare", "--columns=name", "list", "Logical_Router")
	testkit.Must(t, err)
	return out
}

func TestWithoutOVNItSaysHowToGetIt(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := ovntest.NewServer(ovntest.Options{})
	testkit.Fails(t, err, ovntest.ErrNotInstalled, "apt-get install ovn-central")
}

func TestALostReplyIsCommittedAndCounted(t *testing.T) {
	s := ovntest.Start(t, ovntest.Options{})
	s.LoseReply()
	insert := `["OVN_Northbound",{"op":"insert","table":"Logical_Router","row":{"name":"red"}}]`
	testkit.Fails(t, s.Command(t.Context(), "ovsdb-client", "transact", s.Address, insert).Run(), nil)
	testkit.Equal(t, "red", routers(t, s))
	testkit.Must(t, s.Command(t.Context(), "ovsdb-client", "transact", s.Address, insert).Run())
	testkit.Equal(t, 2, s.Transactions())
}

func TestBackupRestoreAndClose(t *testing.T) {
	s := ovntest.Start(t, ovntest.Options{})
	_, err := s.Nbctl("lr-add", "red")
	testkit.Must(t, err)
	backup, err := s.Backup()
	testkit.Must(t, err)
	testkit.Must(t, s.Restore(nil))
	testkit.Equal(t, "", routers(t, s))
	testkit.Must(t, s.Restore(backup))
	testkit.Equal(t, "red", routers(t, s))

	s.Close()
	_, err = os.Stat(s.Dir)
	testkit.Fails(t, err, os.ErrNotExist)
}
