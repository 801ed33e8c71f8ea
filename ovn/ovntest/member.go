package ovntest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"
)

// A Member is one northbound server.
type Member struct {
	// Unix, TCP and TLS are its own addresses, the last two on loopback.
	// Transactions sent there are not counted. [Member.Start] keeps Unix only.
	Unix, TCP, TLS string

	server  *Server
	name    string
	process *process
}

func (m *Member) file(suffix string) string { return m.server.path(m.name + suffix) }

func (s *Server) addMember(i int, clustered bool) (*Member, error) {
	m := &Member{server: s, name: fmt.Sprint("nb", i)}
	m.Unix = "unix:" + m.file(".sock")
	create := []string{"create", m.file(".db"), s.schema("nb")}
	switch {
	case clustered && i == 0:
		create = []string{"create-cluster", m.file(".db"), s.schema("nb"), "unix:" + m.file(".raft")}
	case clustered:
		create = []string{"join-cluster", m.file(".db"), database, "unix:" + m.file(".raft"), "unix:" + s.Members[0].file(".raft")}
	}
	if _, err := s.run("ovsdb-tool", create...); err != nil {
		return nil, err
	}
	s.Members, s.closers = append(s.Members, m), append(s.closers, m.Kill)
	if err := m.Start(); err != nil || !clustered {
		return m, err
	}
	_, err := s.run("ovsdb-client", "wait", m.Unix, database, "connected")
	return m, err
}

const database = "OVN_Northbound"

var listening = regexp.MustCompile(`listening on port (\d+)`)

// Start starts a member again after [Member.Kill], with the rows that it had.
func (m *Member) Start() (err error) {
	m.Kill()
	s := m.server
	m.process, err = s.spawn(m.name, "ovsdb-server", "--remote=p"+m.Unix, "--remote=ptcp:0:127.0.0.1",
		"--private-key="+s.KeyFile, "--certificate="+s.CertFile, "--ca-cert="+s.CAFile, m.file(".db"))
	if err != nil {
		return err
	}
	// The log has the ports that the system chose, but not which is which.
	port := func(n int) (address string, err error) {
		err = m.process.await(func() error {
			if found := listening.FindAllStringSubmatch(m.process.log(), -1); len(found) > n {
				address = net.JoinHostPort("127.0.0.1", found[n][1])
				return nil
			}
			return errors.New("it does not listen")
		})
		return address, err
	}
	tcp, err := port(0)
	if err != nil {
		return err
	}
	if err := m.process.await(func() error { _, err := m.control("ovsdb-server/add-remote", "pssl:0:127.0.0.1"); return err }); err != nil {
		return err
	}
	ssl, err := port(1)
	m.TCP, m.TLS = "tcp:"+tcp, "ssl:"+ssl
	return err
}

func (m *Member) control(args ...string) (string, error) {
	return m.server.run("ovs-appctl", append([]string{"--target=" + m.file(".ctl")}, args...)...)
}

// Kill ends the member at once.
func (m *Member) Kill() {
	if m.process != nil {
		m.process.kill()
		m.process = nil
	}
}

// Freeze suspends the member, which then keeps its connections but answers
// nothing, until thaw is called.
func (m *Member) Freeze() (thaw func() error, err error) {
	if m.process == nil {
		return nil, errors.New("ovntest: the member does not run")
	}
	return m.process.freeze()
}

// Leader returns a cluster's leader, once it has one. It passes over members
// that are killed or frozen.
func (s *Server) Leader() (leader *Member, err error) {
	err = poll(nil, func() error {
		for _, leader = range s.Members {
			if leader.process == nil || leader.process.frozen.Load() {
				continue
			}
			if status, _ := leader.control("cluster/status", database); strings.Contains(status, "Role: leader") {
				return nil
			}
		}
		leader = nil
		return errors.New("ovntest: no member is the leader")
	})
	return leader, err
}

// Backup returns the content of a northbound database that is no cluster.
func (s *Server) Backup() ([]byte, error) {
	out, err := s.run("ovsdb-client", "backup", s.Members[0].Unix, database)
	return []byte(out + "\n"), err
}

// Restore restarts a northbound database that is no cluster from a backup or,
// given nil, empty.
func (s *Server) Restore(backup []byte) (err error) {
	if len(s.Members) > 1 {
		return errors.New("ovntest: a cluster cannot be restored")
	}
	m := s.Members[0]
	m.Kill()
	if backup != nil {
		err = os.WriteFile(m.file(".db"), backup, 0o600)
	} else if err = os.Remove(m.file(".db")); err == nil {
		_, err = s.run("ovsdb-tool", "create", m.file(".db"), s.schema("nb"))
	}
	if err != nil {
		return err
	}
	return m.Start()
}
