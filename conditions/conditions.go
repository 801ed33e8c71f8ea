// Package conditions reports the state of any custom resource as conditions
// and events: once per change, and not at all when nothing changed.
package conditions

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Ready is the type of the condition that says whether a resource is served.
const Ready = "Ready"

// maxMessage is the most bytes that Kubernetes advises for an event's message.
const maxMessage = 1024

// ObjectWithConditions is a resource with conditions in its status.
type ObjectWithConditions interface {
	client.Object
	Conditions() *[]metav1.Condition
}

// True returns a condition with status True.
func True(conditionType, reason, message string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: reason, Message: message}
}

// False returns a condition with status False.
func False(conditionType, reason, message string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: reason, Message: message}
}

// Set puts a condition on o, in memory, and reports whether that changed
// anything. It stamps o's generation, shortens a long message, and moves the
// transition time only with the status.
func Set(o ObjectWithConditions, c metav1.Condition) bool {
	c.ObservedGeneration = o.GetGeneration()
	if len(c.Message) > maxMessage {
		c.Message = c.Message[:maxMessage-3] + "..."
	}
	c.Message = strings.ToValidUTF8(c.Message, "")
	return meta.SetStatusCondition(o.Conditions(), c)
}

// Current returns o's condition of a type, or nil if it has none for its
// present generation.
func Current(o ObjectWithConditions, conditionType string) *metav1.Condition {
	c := meta.FindStatusCondition(*o.Conditions(), conditionType)
	if c == nil || c.ObservedGeneration != o.GetGeneration() {
		return nil
	}
	return c
}

// IsReady reports whether o is Ready for its present generation.
func IsReady(o ObjectWithConditions) bool {
	c := Current(o, Ready)
	return c != nil && c.Status == metav1.ConditionTrue
}

// NotReady says why o, which has these conditions, is not Ready as it now is, and
// returns nil if it is. That is its Ready condition, or else one with the reason
// Deleting or Pending, whose time is zero if the change's is unknown.
func NotReady(o metav1.Object, conditions []metav1.Condition) *metav1.Condition {
	ready, deleted := meta.FindStatusCondition(conditions, Ready), o.GetDeletionTimestamp()
	why := False(Ready, "Pending", "No controller has reported on this version")
	switch current := ready != nil && ready.ObservedGeneration == o.GetGeneration(); {
	case current && ready.Status != metav1.ConditionTrue:
		return ready
	case deleted != nil:
		why.Reason, why.Message, why.LastTransitionTime = "Deleting", "It waits for "+strings.Join(o.GetFinalizers(), ", "), *deleted
	case current:
		return nil
	case ready == nil:
		why.LastTransitionTime = o.GetCreationTimestamp()
	}
	return &why
}

// News returns the conditions in after that deserve an event: those that are
// new, have another status or reason, or are not True and name another cause.
func News(before, after []metav1.Condition) []metav1.Condition {
	var news []metav1.Condition
	for _, c := range after {
		old := meta.FindStatusCondition(before, c.Type)
		if old == nil || old.Status != c.Status || old.Reason != c.Reason ||
			old.Message != c.Message && c.Status != metav1.ConditionTrue {
			news = append(news, c)
		}
	}
	return news
}
