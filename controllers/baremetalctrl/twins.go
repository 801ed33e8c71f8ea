package baremetalctrl

import (
	"cmp"
	"slices"
)

const (
	addressField = "spec.bmc.address"
	macField     = "spec.bootMACAddress"
	duplicate    = "Duplicate"
)

// An identity is a value that only one server may have.
type identity struct{ field, value string }

// twins lists the servers that have each identity, in the order they came.
type twins map[identity][]*server

// owner prefers a server that is taken, then one whose status has the identity,
// and then the first. Thus no edit or restart pushes aside a machine in use.
func (t twins) owner(id identity) *server {
	if len(t[id]) == 0 {
		return nil
	}
	rank := func(s *server) (rank int) {
		if !s.taken() {
			rank += 2
		}
		if !slices.Contains(s.recorded, id.value) {
			rank++
		}
		return rank
	}
	return slices.MinFunc(t[id], func(a, b *server) int { return cmp.Compare(rank(a), rank(b)) })
}

// owned returns the values of the identities that s owns.
func (t twins) owned(s *server) (values []string) {
	for _, id := range s.identities {
		if t.owner(id) == s {
			values = append(values, id.value)
		}
	}
	return values
}

// rival returns the server that owns one of s's identities in its place.
func (t twins) rival(s *server) (name, field string) {
	for _, id := range s.identities {
		if owner := t.owner(id); owner != nil && owner != s {
			return owner.name, id.field
		}
	}
	return "", ""
}

// replace sets s to next, and returns the servers whose rival may have changed.
func (t twins) replace(s *server, next server) (affected []*server) {
	before, owners := s.identities, map[identity]*server{}
	for _, id := range append(before[:], next.identities[:]...) {
		owners[id] = t.owner(id)
	}
	*s = next
	for i, id := range next.identities {
		if id == before[i] {
			continue
		}
		if t[before[i]] = slices.DeleteFunc(t[before[i]], func(other *server) bool { return other == s }); len(t[before[i]]) == 0 {
			delete(t, before[i])
		}
		if id != (identity{}) {
			t[id] = append(t[id], s)
		}
	}
	for id, owner := range owners {
		if owner != nil && owner != t.owner(id) {
			affected = append(affected, t[id]...)
		}
	}
	return affected
}
