package netbox

import (
	"net/netip"

	"github.com/netclaim/netclaim/internal/errs"
)

// A job is one call on its way through a batch: a parsed Claim or Record, and
// what has become of it.
type job struct {
	request
	state
	// refusal is what NetBox said when it last refused the job's value.
	refusal string
}

type request struct {
	owner   Owner
	release bool
	// peek asks only what there is.
	peek bool
	meta Metadata
	vrf  string
	// hashes are the marks that prove ownership. The first is the one to write.
	hashes []string
	// parent is zero for a selector, and for a record that does not know it.
	parent netip.Prefix
	// Exactly one of these is set.
	claim  *Claim
	record *Record
}

type state struct {
	// value and vrfID say where the object is to be created.
	value Value
	vrfID int64
	// source is the parent that a claim was just served from.
	source netip.Prefix

	obj *Object
	// twins are further objects made for this claim and never handed out.
	twins []Object
	// moved is the record's object, if someone changed its value.
	moved *Object
	// unanswered says that a request to create the object got no reply.
	unanswered bool
	err        error
}

// claimed reports whether NetBox chose, or is to choose, the value.
func (r *request) claimed() bool { return r.claim != nil || r.record.Hash != "" }

// where returns the jobs that have not failed and meet a condition.
func where(jobs []*job, condition func(*job) bool) []*job {
	var kept []*job
	for _, j := range jobs {
		if j.err == nil && condition(j) {
			kept = append(kept, j)
		}
	}
	return kept
}

func alive(jobs []*job) []*job { return where(jobs, func(*job) bool { return true }) }

// failed returns the jobs that failed for one of the causes.
func failed(jobs []*job, causes ...error) []*job {
	var kept []*job
	for _, j := range jobs {
		if errs.IsAny(j.err, causes...) {
			kept = append(kept, j)
		}
	}
	return kept
}

// setErr fails jobs or, with nil, puts them back in play.
func setErr(jobs []*job, err error) {
	for _, j := range jobs {
		j.err = err
	}
}

// groupBy partitions jobs by key, in the order of first appearance.
func groupBy[K comparable](jobs []*job, key func(*job) K) [][]*job {
	var groups [][]*job
	index := map[K]int{}
	for _, j := range jobs {
		k := key(j)
		i, ok := index[k]
		if !ok {
			i, index[k] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], j)
	}
	return groups
}
