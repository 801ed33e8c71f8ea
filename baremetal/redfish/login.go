package redfish

import (
	"context"
	"encoding/base64"
	"net/http"
	"time"

	"github.com/stmcginnis/gofish/common"
)

const (
	// holdOff follows a refusal of our credentials, because BMCs lock an
	// account that keeps failing.
	holdOff       = 30 * time.Second
	logoutTimeout = 5 * time.Second
)

// A login is the result of authenticating to a BMC.
type login struct {
	// header and value go with each request.
	header, value string
	// session is the path to delete at the end, unless it is Basic.
	session string
	// refusedAt is set instead if the BMC refused.
	refusedAt time.Time
}

func (l *login) refused() bool { return !l.refusedAt.IsZero() }

// do makes a request with our credentials. It never returns a 401.
func (u *upstream) do(ctx context.Context, r request) (reply, error) {
	current, fresh := u.login.Load(), false
	if current == nil || current.refused() && time.Since(current.refusedAt) > holdOff {
		var err error
		if current, err = u.renew(ctx, current); err != nil {
			return reply{}, err
		}
		fresh = true
	}
	for !current.refused() {
		r.header[current.header] = []string{current.value}
		got, err := u.exchange(ctx, r)
		if err != nil || got.status != http.StatusUnauthorized {
			return got, err
		}
		if fresh || current.header == "Authorization" {
			if u.login.CompareAndSwap(current, &login{refusedAt: time.Now()}) {
				u.logout(current)
			}
			break
		}
		// The session has expired.
		r.header, fresh = r.header.Clone(), true
		delete(r.header, current.header)
		if current, err = u.renew(ctx, current); err != nil {
			return reply{}, err
		}
	}
	return reply{}, errRefused
}

// renew replaces a login, once for all who ask at the same time. It outlives a
// caller that gives up, who would otherwise leave a session behind.
func (u *upstream) renew(ctx context.Context, old *login) (*login, error) {
	done := u.logins.DoChan("", func() (any, error) {
		if current := u.login.Load(); current != old {
			return current, nil
		}
		next, err := u.authenticate()
		if err == nil {
			u.login.Store(next)
		}
		return next, err
	})
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case result := <-done:
		return result.Val.(*login), result.Err
	}
}

// authenticate opens a session. Where a BMC offers none, it settles for Basic,
// which Redfish requires of all.
func (u *upstream) authenticate() (*login, error) {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	basic := &login{header: "Authorization", value: "Basic " + base64.StdEncoding.EncodeToString([]byte(u.bmc.Username+":"+u.bmc.Password))}
	api, err := u.connect(ctx, u.exchange)
	if statusOf(err) == http.StatusUnauthorized { // its root is not public
		return basic, nil
	} else if err != nil {
		return nil, err
	}
	service, err := get[linked](api, common.DefaultServiceRoot)
	if err != nil {
		return nil, err
	} else if service.Links.Sessions == "" {
		return basic, nil
	}
	token, err := api.Service.CreateSession(u.bmc.Username, u.bmc.Password)
	switch status := statusOf(err); {
	case err == nil && token.Token != "":
		return &login{header: "X-Auth-Token", value: token.Token, session: pathOf(token.Session)}, nil
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return &login{refusedAt: time.Now()}, nil
	case err == nil, status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status == http.StatusNotImplemented:
		return basic, nil
	}
	return nil, err
}

func (u *upstream) logout(l *login) {
	if l == nil || l.session == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), logoutTimeout)
	defer cancel()
	// If this fails, the BMC ends the session by itself in time.
	_, _ = u.exchange(ctx, request{method: http.MethodDelete, path: l.session, header: http.Header{l.header: {l.value}}})
}

func (u *upstream) close() {
	u.logout(u.login.Load())
	u.pool.CloseIdleConnections()
}
