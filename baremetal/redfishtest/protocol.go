package redfishtest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"path"
	"strconv"
	"strings"
)

const (
	root     = "/redfish/v1"
	sessions = root + "/SessionService/Sessions"
)

type object = map[string]any

// A call is a request, with its body decoded, and the headers of its reply.
type call struct {
	*http.Request
	body struct {
		UserName, Password, ResetType string
		Image                         json.RawMessage
		SecureBootEnable              *bool
		Boot                          *struct{ BootSourceOverrideEnabled, BootSourceOverrideTarget string }
	}
	reply http.Header
}

// A handler runs under the server's lock.
type handler func(*call) (status int, body object)

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	r.URL.Path = strings.TrimSuffix(r.URL.Path, "/")
	s.mux.ServeHTTP(w, r)
}

func (s *Server) handle(pattern string, h handler) {
	public := pattern == "GET /redfish" || pattern == "GET "+root || pattern == "POST "+sessions
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		c := &call{Request: r, reply: w.Header()}
		err := json.NewDecoder(r.Body).Decode(&c.body)
		var status int
		var body object
		s.locked(func() {
			switch {
			case !public && !s.authenticated(r):
				status, body = failure(http.StatusUnauthorized, "NoValidSession")
			case err != nil && !errors.Is(err, io.EOF):
				status, body = failure(http.StatusBadRequest, "MalformedJSON")
			default:
				status, body = h(c)
			}
		})
		s.write(w, status, body)
	})
}

func (s *Server) write(w http.ResponseWriter, status int, body object) {
	var data []byte
	if body != nil {
		w.Header().Set("Content-Type", "application/json")
		data, _ = json.Marshal(body) // plain values always encode
	}
	if location := w.Header().Get("Location"); s.opts.AbsoluteLinks {
		if data = bytes.ReplaceAll(data, []byte(`"`+root), []byte(`"`+s.URL+root)); location != "" {
			w.Header().Set("Location", s.URL+location)
		}
	}
	w.Header().Set("OData-Version", "4.0")
	w.WriteHeader(status)
	_, _ = w.Write(data) // the client may have gone
}

func (s *Server) authenticated(r *http.Request) bool {
	if user, password, ok := r.BasicAuth(); ok {
		return user == Username && password == s.password
	}
	for _, token := range s.sessions {
		if token == r.Header.Get("X-Auth-Token") {
			return true
		}
	}
	return false
}

func (s *Server) login(c *call) (int, object) {
	if c.body.UserName != Username || c.body.Password != s.password {
		return failure(http.StatusUnauthorized, "NoValidSession")
	}
	s.logins++
	id := strconv.Itoa(s.logins)
	s.sessions[id] = rand.Text()
	c.reply.Set("X-Auth-Token", s.sessions[id])
	c.reply.Set("Location", sessions+"/"+id)
	return http.StatusCreated, resource(sessions+"/"+id, "Session", object{"UserName": Username})
}

func (s *Server) logout(c *call) (int, object) {
	delete(s.sessions, c.PathValue("id"))
	return http.StatusNoContent, nil
}

func failure(status int, id string) (int, object) {
	return status, object{"error": object{"code": "Base.1.8." + id, "message": id}}
}

func link(path string) object { return object{"@odata.id": path} }

func resource(at, kind string, properties object) object {
	properties["@odata.id"], properties["@odata.type"] = at, "#"+kind+".v1_0_0."+kind
	properties["Id"], properties["Name"] = path.Base(at), kind
	return properties
}

func links(under string, ids ...string) []object {
	all := []object{}
	for _, id := range ids {
		all = append(all, link(under+"/"+id))
	}
	return all
}

func collection(c *call, ids ...string) (int, object) {
	at := c.URL.Path
	return http.StatusOK, object{"@odata.id": at, "Name": path.Base(at), "Members": links(at, ids...), "Members@odata.count": len(ids)}
}
