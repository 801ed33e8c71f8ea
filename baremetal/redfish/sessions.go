package redfish

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"path"
	"slices"
	"sync/atomic"
	"time"

	"github.com/netclaim/netclaim/baremetal"
)

// A session is a tenant's, and lives in the proxy alone.
type session struct {
	path  string
	key   [sha256.Size]byte
	lease *lease
	used  atomic.Pointer[time.Time]
}

func (s *session) expired() bool { return time.Since(*s.used.Load()) > sessionIdle }

func (s *session) resource() object {
	return object{
		"@odata.id": s.path, "@odata.type": "#Session.v1_0_0.Session",
		"Id": path.Base(s.path), "Name": "Session", "UserName": s.lease.Username,
	}
}

func (p *Proxy) authenticate(r *http.Request) (*lease, *refusal) {
	if token := r.Header.Get("X-Auth-Token"); token != "" {
		p.mu.RLock()
		s := p.sessions[sha256.Sum256([]byte(token))]
		p.mu.RUnlock()
		if s != nil && !s.expired() {
			s.used.Store(new(time.Now()))
			return s.lease, nil
		}
	}
	if username, password, ok := r.BasicAuth(); ok {
		return p.checkPassword(username, password)
	}
	return nil, unauthorized
}

// checkPassword limits failures by username and not by address, because all
// tenants may come from one Ironic. Only its tenant knows a username.
func (p *Proxy) checkPassword(username, password string) (*lease, *refusal) {
	hash := baremetal.HashPassword(password)
	p.mu.RLock()
	l := p.byUser[username]
	p.mu.RUnlock()
	switch {
	case l == nil:
		return nil, unauthorized
	case l.failures.Tokens() < 1:
		return nil, lockedOut
	case subtle.ConstantTimeCompare([]byte(hash), []byte(l.PasswordHash)) != 1:
		l.failures.Allow()
		return nil, unauthorized
	}
	return l, nil
}

func (p *Proxy) login(w http.ResponseWriter, r *http.Request) *refusal {
	data, refusal := readBody(w, r)
	if refusal != nil {
		return refusal
	}
	var credentials struct{ UserName, Password string }
	if json.Unmarshal(data, &credentials) != nil {
		return malformed
	}
	l, refusal := p.checkPassword(credentials.UserName, credentials.Password)
	if refusal != nil {
		return refusal
	}
	token := rand.Text() + rand.Text()
	s := &session{path: sessionsPath + "/" + rand.Text(), key: sha256.Sum256([]byte(token)), lease: l}
	if s.used.Store(new(time.Now())); !p.open(s) {
		return unauthorized
	}
	w.Header().Set("X-Auth-Token", token)
	w.Header().Set("Location", s.path)
	return answer(w, http.StatusCreated, s.resource())
}

// open fails if the lease has just ended. At the limit, the session that has
// rested longest makes room, because a client that crashes leaves its own behind.
func (p *Proxy) open(s *session) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	l := s.lease
	if l.ctx.Err() != nil {
		return false
	}
	if len(l.sessions) == maxSessions {
		p.end(slices.MinFunc(l.sessions, func(a, b *session) int { return a.used.Load().Compare(*b.used.Load()) }))
	}
	l.sessions, p.sessions[s.key] = append(l.sessions, s), s
	return true
}

func (p *Proxy) end(s *session) {
	delete(p.sessions, s.key)
	s.lease.sessions = slices.DeleteFunc(s.lease.sessions, func(other *session) bool { return other == s })
}

func (p *Proxy) serveSessions(w http.ResponseWriter, r *http.Request, l *lease, at string) *refusal {
	var paths []string
	var named *session
	p.mu.RLock()
	for _, s := range l.sessions {
		if !s.expired() {
			paths = append(paths, s.path)
		}
		if s.path == at {
			named = s
		}
	}
	p.mu.RUnlock()
	switch {
	case reads(r) && at == sessionService:
		return answer(w, http.StatusOK, object{
			"@odata.id": at, "@odata.type": "#SessionService.v1_0_0.SessionService", "Id": "SessionService", "Name": "Session service",
			"ServiceEnabled": true, "SessionTimeout": sessionIdle.Seconds(), "Sessions": link(sessionsPath),
		})
	case reads(r) && at == sessionsPath:
		return answer(w, http.StatusOK, collection(at, "Session", paths...))
	case reads(r) && named != nil:
		return answer(w, http.StatusOK, named.resource())
	case r.Method == http.MethodDelete && named != nil:
		p.mu.Lock()
		p.end(named)
		p.mu.Unlock()
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	return forbidden
}
