package batch

import "slices"

// A Request is an all-or-nothing bulk request, sent so that one bad item does
// not fail its neighbours.
type Request[T any] struct {
	// Send makes one request.
	Send func(items []T) error
	// Blame reads an error of Send. It reports whether the server refused the
	// request for what an item said, and so applied none of it. If the server
	// named the culprits, each has one entry per item, nil for the good ones.
	Blame func(err error) (each []error, refused bool)
	// Fail is told of every item that was not, or may not have been, applied.
	Fail func(item T, err error)
}

// Do sends items. After a refusal it sends the innocent ones again, halving
// the list if the server named no culprit. After any other error it sends
// nothing again, because the request may have been applied.
func (r Request[T]) Do(items []T) {
	if len(items) == 0 {
		return
	}
	err := r.Send(items)
	if err == nil {
		return
	}
	each, refused := r.Blame(err)
	named := len(each) == len(items) && slices.ContainsFunc(each, func(e error) bool { return e != nil })
	switch {
	case refused && named:
		var innocent []T
		for i, item := range items {
			if each[i] == nil {
				innocent = append(innocent, item)
			} else {
				r.Fail(item, each[i])
			}
		}
		r.Do(innocent)
	case refused && len(items) > 1:
		r.Do(items[:len(items)/2])
		r.Do(items[len(items)/2:])
	default:
		for _, item := range items {
			r.Fail(item, err)
		}
	}
}
