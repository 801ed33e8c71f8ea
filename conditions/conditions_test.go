package conditions_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/internal/testkit"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
)

func stored() (*v1.IpAddress, client.Client, *record.FakeRecorder) {
	scheme := runtime.NewScheme()
	_ = v1.AddToScheme(scheme)
	obj := &v1.IpAddress{ObjectMeta: metav1.ObjectMeta{Name: "web", Generation: 3}}
	return obj, fake.NewClientBuilder().WithScheme(scheme).WithObjects(obj).WithStatusSubresource(obj).Build(), record.NewFakeRecorder(10)
}

func ExampleEventStatusRecorder_Report() {
	obj, c, events := stored()
	recorder := conditions.NewEventStatusRecorder(c, events)
	for range 2 {
		notReady := conditions.False(conditions.Ready, "PoolFull", "No address")
		if err := recorder.Report(context.Background(), obj, notReady, corev1.EventTypeWarning, errors.New("6 of 6 used"), "try pool b"); err != nil {
			fmt.Println(err)
		}
	}
	fmt.Println(len(events.Events), <-events.Events)
	// Output: 1 Warning PoolFull No address: 6 of 6 used, try pool b
}

func TestAReportThatWasNotStoredIsNotAnnouncedAndCanBeRepeated(t *testing.T) {
	obj, c, events := stored()
	recorder, ready := conditions.NewEventStatusRecorder(c, events), conditions.True(conditions.Ready, "Served", "")
	version := obj.ResourceVersion
	obj.ResourceVersion = "1"
	if err := recorder.Report(t.Context(), obj, ready, "", nil); !apierrors.IsConflict(err) || len(events.Events) > 0 {
		t.Fatalf("got %v and %d events", err, len(events.Events))
	}
	obj.ResourceVersion, obj.Status.ID = version, 7
	testkit.Must(t, recorder.Report(t.Context(), obj, ready, "", nil))
	read := &v1.IpAddress{}
	testkit.Must(t, c.Get(t.Context(), client.ObjectKeyFromObject(obj), read))
	if !conditions.IsReady(read) || read.Status.ID != 7 || <-events.Events != "Normal Served " {
		t.Errorf("stored %+v", read.Status)
	}
}

func TestAConditionHoldsOnlyForItsGeneration(t *testing.T) {
	obj, _, _ := stored()
	conditions.Set(obj, conditions.True(conditions.Ready, "Served", ""))
	testkit.Equal(t, true, conditions.IsReady(obj))
	obj.Generation++
	testkit.Equal(t, false, conditions.IsReady(obj))
}

func TestALongMessageIsCutToValidText(t *testing.T) {
	obj, _, _ := stored()
	long := conditions.False(conditions.Ready, "Failed", strings.Repeat("é", 40000))
	conditions.Set(obj, long)
	if message := obj.Status.Conditions[0].Message; len(message) > 1024 || !utf8.ValidString(message) || conditions.Set(obj, long) {
		t.Errorf("the message has %d bytes, or keeps changing", len(message))
	}
}

func TestOnlyRealChangesAreNews(t *testing.T) {
	yes, no := conditions.True, conditions.False
	newer := yes("A", "R", "m")
	newer.ObservedGeneration = 2
	for name, test := range map[string]struct {
		before, after metav1.Condition
		news          int
	}{
		"new type":         {yes("B", "R", "m"), yes("A", "R", "m"), 1},
		"status":           {no("A", "R", "m"), yes("A", "R", "m"), 1},
		"reason":           {yes("A", "Q", "m"), yes("A", "R", "m"), 1},
		"cause of failure": {no("A", "R", "m"), no("A", "R", "n"), 1},
		"words of success": {yes("A", "R", "m"), yes("A", "R", "n"), 0},
		"generation":       {yes("A", "R", "m"), newer, 0},
	} {
		if got := conditions.News([]metav1.Condition{test.before}, []metav1.Condition{test.after}); len(got) != test.news {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
