// Package ovntest starts a real OVN for tests: ovsdb-server with the northbound
// database and, if asked, ovn-northd. They run in a temporary folder, without
// root, and never touch an OVN that is installed as a service.
//
// It needs Debian's package ovn-central, or the same programs on the PATH.
package ovntest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// ErrNotInstalled means that a program or schema of OVN is missing.
var ErrNotInstalled = errors.New("OVN is not installed; on Debian or Ubuntu, run: apt-get install ovn-central")

// Options configure a [Server]. The zero value gives one database server.
type Options struct {
	// Northd adds the southbound database and ovn-northd, for [Server.Trace].
	Northd bool
	// Members, if more than one, makes the northbound database a cluster.
	Members int
}

// A Server is a running OVN. Its methods that read or write rows, and those
// that count, are safe for concurrent use.
type Server struct {
	// Address is the northbound database's, for the program under test. It
	// leads through a relay, which counts transactions and can lose a reply.
	Address string
	// Members are the northbound servers.
	Members []*Member
	// Southbound is that database's address, if there is one.
	Southbound string
	// Dir holds the databases, sockets and logs.
	Dir string
	// CAFile, CertFile and KeyFile are the PEM files for [Member.TLS].
	CAFile, CertFile, KeyFile string

	schemas      string
	closers      []func()
	transactions atomic.Int64
	loseReplies  atomic.Int64
	macs         atomic.Uint32
}

// Start starts a server that ends with the test. If OVN is not installed the
// test is skipped, unless NETCLAIM_REAL is 1.
func Start(t testing.TB, opts Options) *Server {
	t.Helper()
	s, err := NewServer(opts)
	switch {
	case errors.Is(err, ErrNotInstalled) && os.Getenv("NETCLAIM_REAL") != "1":
		t.Skip(err)
	case err != nil:
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// Installed returns [ErrNotInstalled] if there is no OVN to start.
func Installed() error {
	_, err := findSchemas()
	return err
}

func findSchemas() (string, error) {
	northd, err := lookPath("ovn-northd")
	if err != nil {
		return "", err
	}
	if northd, err = filepath.EvalSymlinks(northd); err != nil {
		return "", err
	}
	dir := filepath.Join(northd, "../../share/ovn")
	if _, err := os.Stat(filepath.Join(dir, "ovn-nb.ovsschema")); err != nil {
		return "", fmt.Errorf("%w (%w)", ErrNotInstalled, err)
	}
	return dir, nil
}

// NewServer starts a server, and returns once it answers.
func NewServer(opts Options) (*Server, error) {
	schemas, err := findSchemas()
	if err != nil {
		return nil, err
	}
	s := &Server{schemas: schemas}
	// A socket's path is short, so the name is too.
	if s.Dir, err = os.MkdirTemp("", "ovn"); err != nil {
		return nil, err
	}
	if err := s.start(opts); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) path(name string) string { return filepath.Join(s.Dir, name) }

func (s *Server) schema(db string) string { return filepath.Join(s.schemas, "ovn-"+db+".ovsschema") }

func (s *Server) start(opts Options) error {
	if err := s.writeCertificate(); err != nil {
		return err
	}
	var relays []string
	for i := range max(opts.Members, 1) {
		m, err := s.addMember(i, opts.Members > 1)
		if err != nil {
			return err
		}
		relay, err := s.startRelay(m)
		if err != nil {
			return err
		}
		relays = append(relays, relay)
	}
	s.Address = strings.Join(relays, ",")
	if _, err := s.Nbctl("init"); err != nil || !opts.Northd {
		return err
	}

	s.Southbound = "unix:" + s.path("sb.sock")
	if _, err := s.run("ovsdb-tool", "create", s.path("sb.db"), s.schema("sb")); err != nil {
		return err
	}
	sb, err := s.spawn("sb", "ovsdb-server", "--remote=p"+s.Southbound, s.path("sb.db"))
	if err != nil {
		return err
	}
	s.closers = append(s.closers, sb.kill)
	if err := sb.await(func() error { _, err := s.Sbctl("init"); return err }); err != nil {
		return err
	}
	northd, err := s.spawn("northd", "ovn-northd", "--ovnnb-db="+s.direct(), "--ovnsb-db="+s.Southbound)
	if err == nil {
		s.closers = append(s.closers, northd.kill)
	}
	return err
}

// direct is the northbound address past the relay.
func (s *Server) direct() string {
	var addresses []string
	for _, m := range s.Members {
		addresses = append(addresses, m.Unix)
	}
	return strings.Join(addresses, ",")
}

// Close ends the processes and removes the folder.
func (s *Server) Close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
	s.closers = nil
	_ = os.RemoveAll(s.Dir) // it is a temporary folder
}

// Nbctl runs ovn-nbctl, and returns its output without the last newline.
func (s *Server) Nbctl(args ...string) (string, error) {
	return s.run("ovn-nbctl", append([]string{"--db=" + s.direct()}, args...)...)
}

// Sbctl is like [Server.Nbctl] for ovn-sbctl. It needs [Options.Northd].
func (s *Server) Sbctl(args ...string) (string, error) {
	if s.Southbound == "" {
		return "", errNoNorthd
	}
	return s.run("ovn-sbctl", append([]string{"--db=" + s.Southbound}, args...)...)
}

var errNoNorthd = errors.New("ovntest: this needs Options.Northd")

// Transactions returns how many northbound transactions have been sent to
// [Server.Address], committed or not.
func (s *Server) Transactions() int { return int(s.transactions.Load()) }

// LoseReply has the next transaction to [Server.Address] carried out, and its
// connection closed in place of the reply.
func (s *Server) LoseReply() { s.loseReplies.Add(1) }
