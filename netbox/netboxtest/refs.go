package netboxtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/netclaim/netclaim/netbox"
)

var refPaths = map[netbox.RefKind]string{netbox.Tenant: "tenancy/tenants/", netbox.Site: "dcim/sites/", netbox.VRF: "ipam/vrfs/"}

// AddRef creates a tenant, site or VRF, unless one has the name.
func (s *Server) AddRef(kind netbox.RefKind, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addRef(kind, name)
}

func (s *store) addRef(kind netbox.RefKind, name string) {
	if name != "" && s.refID(kind, name) == 0 {
		s.refs[kind] = append(s.refs[kind], name)
	}
}

func (s *store) refID(kind netbox.RefKind, name string) int64 {
	return int64(slices.Index(s.refs[kind], name) + 1)
}

// refName resolves a reference in a write: null, an ID or {"name": ...}.
func (s *store) refName(kind netbox.RefKind, raw json.RawMessage) (string, error) {
	var ref netbox.Ref
	if json.Unmarshal(raw, &ref.ID) != nil {
		_ = json.Unmarshal(raw, &ref) // anything else is not found
	}
	switch {
	case string(raw) == "null":
		return "", nil
	case ref.ID > 0 && ref.ID <= int64(len(s.refs[kind])):
		return s.refs[kind][ref.ID-1], nil
	case s.refID(kind, ref.Name) != 0:
		return ref.Name, nil
	}
	return "", fmt.Errorf("related object not found: %s", raw)
}

var notSlug = regexp.MustCompile(`[^a-z0-9]+`)

func slug(name string) string { return notSlug.ReplaceAllString(strings.ToLower(name), "-") }

// renderRef returns nil for no name.
func (s *store) renderRef(r *http.Request, kind netbox.RefKind, name string) doc {
	if name == "" {
		return nil
	}
	id := s.refID(kind, name)
	d := doc{"id": id, "url": link(r, "api/"+refPaths[kind], id), "display": name, "name": name, "description": ""}
	if kind == netbox.VRF {
		d["rd"] = nil
	} else {
		d["slug"] = slug(name)
	}
	return d
}

func (s *Server) listRefs(r *http.Request, kind netbox.RefKind) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	return listNamed(s, r, s.refs[kind], func(i int) doc { return s.renderRef(r, kind, s.refs[kind][i]) })
}

// listNamed lists objects whose IDs are their places in names, plus one.
func listNamed(s *Server, r *http.Request, names []string, render func(index int) doc) reply {
	wanted := given(r.URL.Query()["name"])
	var ids []int64
	for i, name := range names {
		if len(wanted) == 0 || slices.Contains(wanted, name) {
			ids = append(ids, int64(i+1))
		}
	}
	return s.page(r, ids, func(id int64) doc { return render(int(id - 1)) })
}

func (s *Server) createRef(r *http.Request, kind netbox.RefKind) reply {
	var ref netbox.Ref
	if json.NewDecoder(r.Body).Decode(&ref) != nil || ref.Name == "" {
		return reply{status: http.StatusBadRequest, body: problem("name", "This field is required.")}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addRef(kind, ref.Name)
	return reply{status: http.StatusCreated, body: s.renderRef(r, kind, ref.Name)}
}
