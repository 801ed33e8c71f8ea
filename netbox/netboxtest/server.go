// Package netboxtest simulates NetBox's REST API for addresses, prefixes and
// ranges, over HTTP on loopback.
//
// It keeps the awkward parts of the real one: unknown filters are ignored,
// text filters match loosely, allocation is not idempotent, the items of a
// bulk request are not checked against each other, and prefixes and ranges
// with a given value are created without a lock.
package netboxtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/simtest"
)

// The tokens that every server accepts.
const (
	Token         = "0123456789abcdef0123456789abcdef01234567"
	TokenV2       = "nbt_simulatedkey.0123456789abcdef0123456789abcdef01234567"
	ReadOnlyToken = "fedcba9876543210fedcba9876543210fedcba98"
)

// maxRequestLine is the limit of NetBox's stock web server.
const maxRequestLine = 4094

// Options configure a [Server]. The zero value is NetBox 4.6 over plain HTTP.
type Options struct {
	// Version is the release to imitate, from "4.2.0" on.
	Version string
	// MaxPageSize is NetBox's setting of that name, 1000 if zero.
	MaxPageSize int
	// TLS serves HTTPS, with the certificate in [simtest.Server.CACert].
	TLS bool
}

// A Server is a running simulator. It starts with only the hash field, on all
// three kinds. Its methods are safe for concurrent use; those that set up
// state act as a person would, and are not counted as requests.
type Server struct {
	// Server has the URL, counts requests, takes faults, and must be closed.
	simtest.Server

	opts         Options
	beforeCommit atomic.Pointer[func(netbox.Kind)]
	// locks are NetBox's two server-wide allocation locks.
	locks map[netbox.Kind]*sync.Mutex

	mu sync.Mutex
	store
}

// NewServer starts a simulator. Close it when done.
func NewServer(opts Options) *Server {
	opts.Version = cmp.Or(opts.Version, "4.6.8")
	opts.MaxPageSize = cmp.Or(opts.MaxPageSize, 1000)
	s := &Server{opts: opts, store: newStore(), locks: map[netbox.Kind]*sync.Mutex{netbox.Address: {}, netbox.Prefix: {}}}
	s.SetField(Field{Name: netbox.DefaultHashField})
	simtest.Start(&s.Server, s.handler(), simtest.Options{TLS: opts.TLS})
	return s
}

// BeforeCommit has f called whenever new objects have been validated but are
// not yet visible, which is where races happen. Nil removes it.
func (s *Server) BeforeCommit(f func(netbox.Kind)) { s.beforeCommit.Store(&f) }

// since reports whether the imitated release is at least the given one.
func (s *Server) since(version ...int) bool {
	have := make([]int, 3)
	_, _ = fmt.Sscanf(s.opts.Version, "%d.%d.%d", &have[0], &have[1], &have[2]) // what is missing counts as 0
	return slices.Compare(have, version) >= 0
}

// A doc is a JSON object.
type doc = map[string]any

// A reply is a status and a body to encode.
type reply struct {
	status int
	body   any
	etag   string
}

func detail(status int, text string) reply { return reply{status: status, body: doc{"detail": text}} }

var paths = map[netbox.Kind]string{netbox.Address: "ipam/ip-addresses/", netbox.Prefix: "ipam/prefixes/", netbox.Range: "ipam/ip-ranges/"}

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	route := func(method, path string, serve func(*http.Request) reply) {
		mux.HandleFunc(method+" /api/"+path+"{$}", func(w http.ResponseWriter, r *http.Request) {
			out, ok := authorize(r)
			if ok {
				out = serve(r)
			}
			if out.etag != "" && s.since(4, 6) {
				w.Header().Set("ETag", out.etag)
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(out.status)
			if out.body != nil {
				_ = json.NewEncoder(w).Encode(out.body) // the client may be gone
			}
		})
	}
	route("GET", "status/", func(*http.Request) reply {
		return reply{status: http.StatusOK, body: doc{"netbox-version": s.opts.Version, "plugins": doc{}}}
	})
	route("GET", "extras/custom-fields/", s.listFields)
	route("POST", "extras/custom-fields/", s.createField)
	for kind, path := range refPaths {
		route("GET", path, func(r *http.Request) reply { return s.listRefs(r, kind) })
		route("POST", path, func(r *http.Request) reply { return s.createRef(r, kind) })
	}
	for kind, path := range paths {
		t := table{s, kind}
		route("GET", path, t.list)
		route("POST", path, t.create)
		route("PATCH", path, t.updateMany)
		route("DELETE", path, t.deleteMany)
		route("GET", path+"{id}/", t.get)
		route("PATCH", path+"{id}/", t.updateOne)
		route("PUT", path+"{id}/", t.updateOne)
		route("DELETE", path+"{id}/", t.deleteOne)
	}
	for kind, path := range map[netbox.Kind]string{netbox.Address: "available-ips/", netbox.Prefix: "available-prefixes/"} {
		route("GET", "ipam/prefixes/{id}/"+path, table{s, kind}.listFree)
		route("POST", "ipam/prefixes/{id}/"+path, table{s, kind}.allocate)
	}

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(r.Method+" "+r.RequestURI+" "+r.Proto) > maxRequestLine {
			simtest.ErrorPage(w, http.StatusBadRequest)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// authorize refuses with 403 whatever is wrong, as NetBox does.
func authorize(r *http.Request) (reply, bool) {
	keyword, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	switch {
	case keyword != "Token" && keyword != "Bearer":
		return detail(http.StatusForbidden, "Authentication credentials were not provided."), false
	case token == ReadOnlyToken && r.Method != http.MethodGet:
		return detail(http.StatusForbidden, "You do not have permission to perform this action."), false
	case token == Token || token == TokenV2 || token == ReadOnlyToken:
		return reply{}, true
	case strings.HasPrefix(token, "nbt_"):
		return detail(http.StatusForbidden, "Invalid v2 token"), false
	}
	return detail(http.StatusForbidden, "Invalid v1 token"), false
}
