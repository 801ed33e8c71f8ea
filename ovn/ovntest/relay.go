package ovntest

import (
	"bytes"
	"context"
	"encoding/json"
	"net"
	"sync/atomic"
)

// startRelay returns an address that leads to a member.
func (s *Server) startRelay(m *Member) (string, error) {
	listener, err := net.Listen("unix", m.file(".relay"))
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.closers = append(s.closers, func() { cancel(); listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go s.relay(ctx, client, m.file(".sock"))
		}
	}()
	return "unix:" + m.file(".relay"), nil
}

// A message is a JSON-RPC request or, without a method, a reply.
type message struct {
	Method string
	ID     json.RawMessage
	Params json.RawMessage
}

func (m message) isTransaction() bool {
	return m.Method == "transact" && bytes.HasPrefix(bytes.TrimLeft(m.Params, "[ \n"), []byte(`"`+database+`"`))
}

func (s *Server) relay(ctx context.Context, client net.Conn, socket string) {
	defer client.Close()
	server, err := net.Dial("unix", socket)
	if err != nil {
		return
	}
	defer server.Close()
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()

	var doomed atomic.Pointer[json.RawMessage]
	go func() {
		defer hangUp()
		pass(client, server, func() bool { return true }, func(m message) bool {
			if m.isTransaction() {
				s.transactions.Add(1)
				if n := s.loseReplies.Load(); n > 0 && s.loseReplies.CompareAndSwap(n, n-1) {
					doomed.Store(&m.ID)
				}
			}
			return true
		})
	}()
	go func() {
		defer hangUp()
		pass(server, client, func() bool { return doomed.Load() != nil }, func(m message) bool {
			return m.Method != "" || !bytes.Equal(m.ID, *doomed.Load())
		})
	}()
	<-ctx.Done()
}

// pass copies messages until allow refuses one. It asks only while inspect holds.
func pass(from, to net.Conn, inspect func() bool, allow func(message) bool) {
	for decoder := json.NewDecoder(from); ; {
		var (
			raw json.RawMessage
			m   message
		)
		if decoder.Decode(&raw) != nil || inspect() && (json.Unmarshal(raw, &m) != nil || !allow(m)) {
			return
		}
		if _, err := to.Write(raw); err != nil {
			return
		}
	}
}
