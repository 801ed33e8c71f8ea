package netboxtest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"

	"github.com/netclaim/netclaim/netbox"
)

// A body is a request's one item or list of items.
type body struct {
	items  []item
	isList bool
}

func withBody(r *http.Request, serve func(body) reply) reply {
	data, err := io.ReadAll(r.Body)
	b := body{isList: bytes.HasPrefix(bytes.TrimSpace(data), []byte("["))}
	if !b.isList {
		data = []byte("[" + string(data) + "]")
	}
	if err != nil || json.Unmarshal(data, &b.items) != nil || !b.isList && len(b.items) != 1 {
		return detail(http.StatusBadRequest, "JSON parse error")
	}
	return serve(b)
}

// answer mirrors the request's form: a list for a list, an object for an object.
func (b body) answer(status int, docs []doc) reply {
	if b.isList {
		return reply{status: status, body: docs}
	}
	return reply{status: status, body: docs[0]}
}

// lockAddresses takes the allocation lock, which of all plain writes only
// those of addresses wait for.
func (t table) lockAddresses() (unlock func()) {
	if t.kind != netbox.Address {
		return func() {}
	}
	t.locks[t.kind].Lock()
	return t.locks[t.kind].Unlock
}

func (t table) create(r *http.Request) reply {
	return withBody(r, func(b body) reply {
		defer t.lockAddresses()()
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.insert(r, b)
	})
}

// insert validates each item against what is stored, and then stores them
// all. In between it lets go of the store, as a database would.
func (t table) insert(r *http.Request, b body) reply {
	rows, docs, valid := make([]row, len(b.items)), make([]doc, len(b.items)), true
	for i, in := range b.items {
		if rows[i], docs[i] = t.apply(row{Object: Object{Kind: t.kind}}, in); docs[i] == nil {
			docs[i] = doc{}
		} else {
			valid = false
		}
	}
	if !valid {
		return b.answer(http.StatusBadRequest, docs)
	}
	for i := range rows {
		t.lastID[t.kind]++
		rows[i].ID = t.lastID[t.kind]
	}
	t.mu.Unlock()
	if hook := t.beforeCommit.Load(); hook != nil && *hook != nil && len(rows) > 0 {
		(*hook)(t.kind)
	}
	t.mu.Lock()
	for i, o := range rows {
		docs[i] = t.render(r, t.put(o))
	}
	return b.answer(http.StatusCreated, docs)
}

func (t table) updateOne(r *http.Request) reply {
	return withBody(r, func(b body) reply {
		if b.isList {
			return reply{status: http.StatusBadRequest, body: problem("non_field_errors", "Expected a dictionary, but got list.")}
		}
		defer t.lockAddresses()()
		return t.withRow(r, t.kind, func(o row) reply {
			o, wrong := t.apply(o, b.items[0])
			if wrong != nil {
				return reply{status: http.StatusBadRequest, body: wrong}
			}
			o = t.put(o)
			return reply{http.StatusOK, t.render(r, o), etag(o)}
		})
	})
}

// updateMany skips unknown IDs, and does not say which item it refuses.
func (t table) updateMany(r *http.Request) reply {
	return withBody(r, func(b body) reply {
		t.mu.Lock()
		defer t.mu.Unlock()
		var rows []row
		for _, in := range b.items {
			if o, ok := t.rows[t.kind][in.ID]; ok {
				o, wrong := t.apply(o, in)
				if wrong != nil {
					return reply{status: http.StatusBadRequest, body: wrong}
				}
				rows = append(rows, o)
			}
		}
		docs := make([]doc, len(rows))
		for i, o := range rows {
			docs[i] = t.render(r, t.put(o))
		}
		return reply{status: http.StatusOK, body: docs}
	})
}

func (t table) deleteOne(r *http.Request) reply {
	defer t.lockAddresses()()
	return t.withRow(r, t.kind, func(o row) reply {
		delete(t.rows[t.kind], o.ID)
		return reply{status: http.StatusNoContent}
	})
}

func (t table) deleteMany(r *http.Request) reply {
	return withBody(r, func(b body) reply {
		t.mu.Lock()
		defer t.mu.Unlock()
		for _, in := range b.items {
			delete(t.rows[t.kind], in.ID)
		}
		return reply{status: http.StatusNoContent}
	})
}
