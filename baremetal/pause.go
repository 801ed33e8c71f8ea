package baremetal

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A PausedError says that someone else holds a host's pause.
type PausedError struct {
	// Host is the host's name, and Holder the annotation's value, which may be empty.
	Host, Holder string
}

// Error names the host and the holder.
func (e *PausedError) Error() string {
	return fmt.Sprintf("host %s is paused by %q", e.Host, e.Holder)
}

// Pause sets our pause on a host, in memory. If someone else holds the pause,
// even with an empty value, it changes nothing and returns a [*PausedError].
//
// Store the change with an optimistic lock, or it may overwrite a newer pause.
func Pause(host metav1.Object) (changed bool, err error) {
	paused, err := pausedByUs(host)
	if paused || err != nil {
		return false, err
	}
	annotate(host, BmhPausedAnnotation, BmhPausedAnnotationValue)
	return true, nil
}

// Unpause lifts our pause, and like [Pause] leaves anyone else's alone.
func Unpause(host metav1.Object) (changed bool, err error) {
	paused, err := pausedByUs(host)
	if paused {
		annotations := host.GetAnnotations()
		delete(annotations, BmhPausedAnnotation)
		host.SetAnnotations(annotations)
	}
	return paused, err
}

func pausedByUs(host metav1.Object) (bool, error) {
	holder, paused := host.GetAnnotations()[BmhPausedAnnotation]
	if paused && holder != BmhPausedAnnotationValue {
		return false, &PausedError{host.GetName(), holder}
	}
	return paused, nil
}

func annotate(obj metav1.Object, key, value string) {
	annotations := obj.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[key] = value
	obj.SetAnnotations(annotations)
}
