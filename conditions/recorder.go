package conditions

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// An EventStatusRecorder stores statuses and emits events. It is safe for
// concurrent use.
type EventStatusRecorder struct {
	client client.Client
	events record.EventRecorder
}

// NewEventStatusRecorder returns a recorder that writes statuses with client
// and events with rec.
func NewEventStatusRecorder(client client.Client, rec record.EventRecorder) *EventStatusRecorder {
	return &EventStatusRecorder{client, rec}
}

// Recorder returns the recorder for events that belong to no condition.
func (esr *EventStatusRecorder) Recorder() record.EventRecorder { return esr.events }

// Report sets one condition, with errExt and additionalMessages appended to
// its message. If that changes it, Report stores o's whole status and then,
// if the change is [News], emits an event of eventType.
func (esr *EventStatusRecorder) Report(ctx context.Context, o ObjectWithConditions, condition metav1.Condition, eventType string, errExt error, additionalMessages ...string) error {
	if errExt != nil {
		condition.Message = strings.TrimPrefix(condition.Message+": "+errExt.Error(), ": ")
	}
	condition.Message = strings.Join(append([]string{condition.Message}, additionalMessages...), ", ")
	before := slices.Clone(*o.Conditions())
	if !Set(o, condition) {
		return nil
	}
	news := News(before, *o.Conditions())
	if err := esr.client.Status().Update(ctx, o); err != nil {
		*o.Conditions() = before // so that a second try still sees a change
		return fmt.Errorf("storing status: %w", err)
	}
	for _, c := range news {
		esr.Announce(ctx, o, c, eventType)
	}
	return nil
}

// Store patches after's status if it differs from before's, and reports
// whether it did. It fails with a conflict if someone else has changed the
// resource since after was read.
func (esr *EventStatusRecorder) Store(ctx context.Context, before, after client.Object) (bool, error) {
	diff, err := client.MergeFrom(before).Data(after)
	if err != nil {
		return false, err
	}
	var patch struct {
		Metadata struct {
			ResourceVersion string `json:"resourceVersion"`
		} `json:"metadata"`
		Status json.RawMessage `json:"status"`
	}
	if err := json.Unmarshal(diff, &patch); err != nil || patch.Status == nil {
		return false, err
	}
	patch.Metadata.ResourceVersion = after.GetResourceVersion()
	if diff, err = json.Marshal(patch); err != nil {
		return false, err
	}
	if err := esr.client.Status().Patch(ctx, after, client.RawPatch(types.MergePatchType, diff)); err != nil {
		return false, fmt.Errorf("storing status: %w", err)
	}
	return true, nil
}

// Announce emits the event for a condition and logs it. Without an eventType
// it is Normal for True and Warning otherwise.
func (esr *EventStatusRecorder) Announce(ctx context.Context, o client.Object, c metav1.Condition, eventType string) {
	if eventType == "" {
		eventType = corev1.EventTypeWarning
		if c.Status == metav1.ConditionTrue {
			eventType = corev1.EventTypeNormal
		}
	}
	esr.events.Event(o, eventType, c.Reason, c.Message)
	log.FromContext(ctx).Info(c.Message, "condition", c.Type, "status", c.Status, "reason", c.Reason)
}
