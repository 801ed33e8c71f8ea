package egressctrl

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/internal/metrics"
)

const (
	// A survey is made when a namespace needs one, but at most once in
	// surveyPace, and else every surveyInterval.
	surveyPace, surveyInterval = time.Second, 30 * time.Second
	surveyTimeout              = 2 * time.Minute
)

// A surveyor asks the cloud which addresses are in use. It has one worker.
type surveyor struct {
	r        *EgressIPAMReconciler
	last     time.Time
	failures int
	// cloud was made from the Secret of that version.
	cloud   egress.Cloud
	version string
}

func (s *surveyor) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	if wait := surveyPace - time.Since(s.last); wait > 0 {
		return reconcile.Result{RequeueAfter: wait}, nil
	}
	s.last = time.Now()
	defer s.r.feed.dispatch()
	err := s.survey(ctx)
	if err == nil {
		s.failures = 0
		return reconcile.Result{RequeueAfter: surveyInterval}, nil
	}
	log.FromContext(ctx).Error(err, "Cannot tell which addresses are in use")
	s.failures++
	return reconcile.Result{RequeueAfter: min(time.Duration(s.failures)*surveyPace, surveyInterval)}, nil
}

func (s *surveyor) survey(ctx context.Context) (err error) {
	var inUse []netip.Addr
	survey := s.r.planner.Survey()
	if len(survey.CIDRs) > 0 {
		inUse, err = s.ask(ctx, survey)
	}
	if ctx.Err() == nil {
		s.r.planner.ObserveCloud(survey, inUse, err)
	}
	return err
}

func (s *surveyor) ask(ctx context.Context, survey egress.Survey) ([]netip.Addr, error) {
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	secret, err := s.r.GetCredentialSecret(ctx)
	if err != nil {
		return nil, err
	}
	if s.cloud == nil || s.version != secret.ResourceVersion {
		cloud, err := s.r.connect(secret.Data)
		if err != nil {
			return nil, fmt.Errorf("connecting with Secret %s/%s: %w", secret.Namespace, secret.Name, err)
		}
		s.cloud, s.version = cloud, secret.ResourceVersion
	}
	requests, began, result := metrics.NewBackend("cloud"), time.Now(), metrics.OK
	inUse, err := s.cloud.InUse(ctx, survey)
	if err != nil {
		result = metrics.Failed
	}
	requests.Count(ctx, began, result)
	return inUse, err
}

// GetCredentialSecret reads the [CredentialsSecret] from the server.
func (r *EgressIPAMReconciler) GetCredentialSecret(ctx context.Context) (*corev1.Secret, error) {
	key, secret := client.ObjectKey{Namespace: r.opts.Namespace, Name: CredentialsSecret}, &corev1.Secret{}
	if err := r.live.Get(ctx, key, secret); err != nil {
		return nil, fmt.Errorf("reading Secret %s: %w", key, err)
	}
	return secret, nil
}
