package baremetalctrl

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/conditions"
)

const (
	addressField = "spec.bmc.address"
	macField     = "spec.bootMACAddress"
	duplicate    = "Duplicate"
)

// A standing is what a server's status tells a new broker of its right to its
// identities. The lowest is the best.
type standing uint8

const (
	undisputed standing = iota
	// A server that is not Ready for another reason may yet be a duplicate.
	unready
	unchecked
	refused
)

func standingOf(def *v1alpha1.Baremetaldef) standing {
	switch ready := meta.FindStatusCondition(def.Status.Conditions, conditions.Ready); {
	case ready != nil && ready.Reason == duplicate:
		return refused
	case ready == nil || ready.ObservedGeneration != def.Generation:
		return unchecked
	case !conditions.IsReady(def):
		return unready
	}
	return undisputed
}

// An identity is a value that only one server may have.
type identity struct{ field, value string }

// twins lists the servers that have each identity, in the order they came.
type twins map[identity][]*server

// owner returns the first that is taken, or else the first. Thus an edit never
// pushes aside a machine that is in use.
func (t twins) owner(id identity) *server {
	all := t[id]
	if len(all) == 0 {
		return nil
	}
	return all[max(0, slices.IndexFunc(all, (*server).taken))]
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
