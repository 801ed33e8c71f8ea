package netbox

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A marked object is an object with its hash read out.
type marked struct {
	Object
	hash string
}

// hit reports whether o carries one of the job's hashes and is really its own.
// A description that names another owner overrules the hash if the two can
// hash alike, and also for a record that has not met o before, since its hash
// may be a copy. Otherwise it was merely edited.
func (r *request) hit(o marked) bool {
	other := r.otherOwner(o)
	stranger := r.record != nil && r.record.ID != o.ID
	return slices.Contains(r.hashes, o.hash) && (other == "" || !stranger && !r.owner.hashesLike(other))
}

// otherOwner returns the owner that o's description names, unless it is the job's.
func (r *request) otherOwner(o marked) string {
	if r.owner.namedIn(o.Description) {
		return ""
	}
	return ownerIn(o.Description)
}

// hashesLike reports whether netbox-operator's hashes of two owners can be
// equal, as those of a/bc and ab/c are.
func (o Owner) hashesLike(other string) bool {
	a, b := o.Namespace+o.Name, strings.Replace(other, "/", "", 1)
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

// owns reports whether o, which has the record's value, is the record's object.
func (r *request) owns(o marked) bool {
	named, known := r.owner.namedIn(o.Description), r.record.ID == o.ID
	switch {
	case r.hit(o):
		return true
	case r.otherOwner(o) != "":
		return false
	case o.hash != "":
		// netbox-operator leaves the hash on an object that it takes over.
		return len(r.hashes) == 0 && named && known
	case r.claimed():
		return named && known
	}
	return named || known
}

// adopts reports whether the record may take over o, which has its value.
func (r *request) adopts(o marked) bool {
	return r.record.Adopt && !o.managed() && o.VRF.Name == r.vrf
}

// managed reports whether any owner has marked the object.
func (o marked) managed() bool { return o.hash != "" || ownerIn(o.Description) != "" }

func (o marked) fromClaim() bool { return o.hash != "" && !strings.HasPrefix(o.hash, fixedMark) }

func (o Object) pending() bool { return o.Comments == pendingComments }

// spare reports whether o can go if the claim has another object: it is as we
// created it, so nobody has put it to use.
func (r *request) spare(o Object) bool {
	untouched := o.LastUpdated.Sub(o.Created) < 250*time.Millisecond
	return r.owner.namedIn(o.Description) && (o.pending() || untouched)
}

// chooseForClaim sorts a claim's hits, given in the order of their IDs, into
// its object and twins. NetBox allocates under a lock, so every client that
// sees several picks the same: the oldest that is not pending.
func (j *job) chooseForClaim(hits []Object) {
	if len(hits) == 0 {
		return
	}
	i := max(0, slices.IndexFunc(hits, func(o Object) bool { return !o.pending() }))
	obj, twins := hits[i], slices.Delete(slices.Clone(hits), i, i+1)
	switch {
	case slices.ContainsFunc(twins, func(o Object) bool { return !j.spare(o) }):
		names := make([]string, len(hits))
		for i, o := range hits {
			names[i] = o.String()
		}
		j.err = errorf(ErrAmbiguous, "NetBox has this claim's hash on %s; clear it on all but one", strings.Join(names, " and "))
	case !j.fits(obj):
		j.err = errorf(ErrAmbiguous, "NetBox has this claim's hash on %s, which is not of the size, parent or VRF that the claim asks for; correct that object or clear its hash", obj)
	default:
		j.obj, j.twins = &obj, twins
	}
}

// fits reports whether o is what the claim asks for.
func (r *request) fits(o Object) bool {
	c := r.claim
	return (c.Kind != Prefix || o.Value.CIDR.Bits() == c.Length) &&
		(c.Kind != Range || o.Value.HasSize(c.Size)) &&
		(!r.parent.IsValid() || o.Value.inside(r.parent)) &&
		(r.vrf == "" || o.VRF.Name == r.vrf)
}

// chooseForRecord does the same for a record, whose value is already in use.
// Only what is newer than its object is a twin: an older one was preserved by
// an earlier claim.
func (j *job) chooseForRecord(hits []Object) {
	for _, o := range hits {
		switch sameValue := o.Value.Span() == j.record.Value.Span(); {
		case j.obj == nil && sameValue:
			j.obj = &o
		case o.ID == j.record.ID && !sameValue:
			j.moved = &o
		case j.spare(o) && (j.obj != nil || o.pending()):
			j.twins = append(j.twins, o)
		}
	}
}

// rival reports whether o stands in the way of the job's value.
func (j *job) rival(o marked) bool {
	mine := func(own *Object) bool { return own != nil && own.ID == o.ID && own.Value.Kind == o.Value.Kind }
	if o.VRF.ID != j.vrfID || mine(j.obj) || mine(j.moved) || !o.Value.Span().Overlaps(j.value.Span()) {
		return false
	}
	switch j.value.Kind {
	case Prefix:
		return j.rivalPrefix(o)
	case o.Value.Kind:
		return true
	case Address:
		// A range that is merely documented may hold addresses.
		return o.managed() || o.Populated != nil && *o.Populated
	}
	return o.managed() || j.record == nil || !j.record.Adopt
}

// rivalPrefix lets prefixes nest, unless the job's came from a claim: that one
// was free of others, and must be so again.
func (j *job) rivalPrefix(o marked) bool {
	bits := o.Value.CIDR.Bits()
	switch {
	case bits == j.value.CIDR.Bits():
		return true
	case !j.claimed():
		return false
	case j.parent.IsValid():
		return bits > j.parent.Bits()
	}
	return bits > j.value.CIDR.Bits() || o.fromClaim()
}

// heldBy returns the error for a job that has a rival.
func (j *job) heldBy(o marked) error {
	const adopt = "; to take it over, ask for adoption (on a resource, with the annotation " + AdoptAnnotationName + "=true)"
	holder, hint := ownerIn(o.Description), ""
	switch {
	case holder == j.owner.String():
		holder += " of another instance or kind"
	case holder != "":
	case o.Description != "":
		holder = `"` + o.Description + `"`
	default:
		holder = "someone else"
	}
	adoptable := o.Value.Span() == j.value.Span() && o.Value.Kind == j.value.Kind || o.Value.Kind == Address
	if !o.managed() && !j.claimed() && adoptable {
		hint = adopt
	}
	message := fmt.Sprintf("%s %s collides with %s in NetBox, held by %s%s", j.value.Kind, j.value, o.Object, holder, hint)
	return &Error{Cause: ErrForeign, Message: message, unclaimed: !o.fromClaim()}
}
