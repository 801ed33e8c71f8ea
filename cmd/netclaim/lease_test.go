package main

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/internal/transport"
)

var ours = resourcelock.LeaderElectionRecord{HolderIdentity: "us", LeaseDurationSeconds: 15}

func lockOf(t *testing.T, cluster *fake.Clientset) resourcelock.Interface {
	lock, err := resourcelock.New(resourcelock.LeasesResourceLock, "ns", "lease", nil, cluster.CoordinationV1(), resourcelock.ResourceLockConfig{Identity: "us"})
	testkit.Must(t, err)
	return lock
}

func heldLease(t *testing.T) *lease {
	l := &lease{Interface: lockOf(t, fake.NewSimpleClientset())}
	testkit.Must(t, l.Create(t.Context(), ours))
	return l
}

// send makes a request that takes a while, and gets the status, or for 0 no answer.
func (l *lease) send(method string, takes time.Duration, status int) error {
	response, err := l.guard(transport.Func(func(*http.Request) (*http.Response, error) {
		if time.Sleep(takes); status == 0 {
			return nil, context.Canceled
		}
		return &http.Response{StatusCode: status, Body: http.NoBody}, nil
	})).RoundTrip(httptest.NewRequest(method, "/", nil))
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func TestALeaderThatWasPausedWritesNothingUntilItHasRenewed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := heldLease(t)
		time.Sleep(renewDeadline)
		testkit.Must(t, l.send(http.MethodPost, 0, http.StatusOK))
		time.Sleep(leaseDuration - renewDeadline - time.Second)
		testkit.Fails(t, l.send(http.MethodPost, 0, http.StatusOK), errNotLeader)
		testkit.Must(t, l.send(http.MethodGet, 0, http.StatusOK))
		testkit.Must(t, errors.Join(l.Update(t.Context(), ours), l.send(http.MethodDelete, 0, http.StatusOK)))
	})
}

func TestTheLeaseIsHandedOverOnlyIfNoWriteCanStillLand(t *testing.T) {
	for name, test := range map[string]struct {
		takes, before time.Duration
		status        int
		holder        string
	}{
		"answered":           {0, 0, http.StatusCreated, ""},
		"refused":            {0, 0, http.StatusConflict, ""},
		"answered meanwhile": {time.Second, 0, http.StatusCreated, ""},
		"in flight":          {time.Minute, 0, http.StatusCreated, "us"},
		"cut off":            {time.Second, 0, 0, "us"},
		"gateway timeout":    {0, time.Second, http.StatusGatewayTimeout, "us"},
		"cut off long ago":   {0, leaseDuration, 0, ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				l, sent := heldLease(t), make(chan error)
				go func() { sent <- l.send(http.MethodPost, test.takes, test.status) }()
				time.Sleep(test.before)
				synctest.Wait()
				testkit.Equal(t, test.holder == "", l.handOver() == nil)
				record, _, err := l.Get(t.Context())
				testkit.Must(t, err)
				testkit.Equal(t, test.holder, record.HolderIdentity)
				testkit.Fails(t, l.send(http.MethodPost, 0, http.StatusOK), errNotLeader)
				testkit.Equal(t, test.status == 0, <-sent != nil)
			})
		})
	}
}

func TestASuccessorKeepsItsLease(t *testing.T) {
	l := heldLease(t)
	testkit.Must(t, errors.Join(l.Interface.Update(t.Context(), resourcelock.LeaderElectionRecord{HolderIdentity: "them"}), l.handOver()))
	record, _, err := l.Get(t.Context())
	testkit.Must(t, err)
	testkit.Equal(t, "them", record.HolderIdentity)
}

func TestALeaderThatHadASuccessorNeverWritesAgain(t *testing.T) {
	for name, holder := range map[string]string{"which still leads": "them", "which has handed over": ""} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cluster := fake.NewSimpleClientset()
				// The fake has no resource versions, so this stands in for the conflict.
				var stale atomic.Bool
				cluster.PrependReactor("update", "leases", func(clienttesting.Action) (bool, runtime.Object, error) {
					return stale.Load(), nil, errors.New("conflict")
				})
				cluster.PrependReactor("get", "leases", func(clienttesting.Action) (bool, runtime.Object, error) {
					stale.Store(false)
					return false, nil, nil
				})
				l, other := &lease{Interface: lockOf(t, cluster)}, lockOf(t, cluster)
				var exited atomic.Bool
				go leaderelection.RunOrDie(t.Context(), leaderelection.LeaderElectionConfig{
					Lock: l, LeaseDuration: leaseDuration, RenewDeadline: renewDeadline, RetryPeriod: 2 * time.Second,
					Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(context.Context) {}, OnStoppedLeading: func() { exited.Store(true) }},
				})
				time.Sleep(time.Minute + time.Second)
				testkit.Must(t, l.send(http.MethodPost, 0, http.StatusOK))

				_, _, err := other.Get(t.Context())
				testkit.Must(t, errors.Join(err, other.Update(t.Context(), resourcelock.LeaderElectionRecord{HolderIdentity: holder, LeaseDurationSeconds: 15})))
				stale.Store(true)
				time.Sleep(2 * time.Second)
				testkit.Fails(t, l.send(http.MethodPost, 0, http.StatusOK), errNotLeader)
				time.Sleep(renewDeadline)
				record, _, err := other.Get(t.Context())
				testkit.Must(t, err)
				testkit.Equal(t, []any{true, holder}, []any{exited.Load(), record.HolderIdentity})
			})
		})
	}
}
