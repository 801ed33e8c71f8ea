package main

import (
	"context"
	"crypto/sha256"
	"net/http"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	authenticationclient "k8s.io/client-go/kubernetes/typed/authentication/v1"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// onlyAuthorized lets through the callers whom Kubernetes allows the path.
// controller-runtime's own filter would link an API server's CEL, gRPC and
// tracing into every controller, at the cost of their memory.
func onlyAuthorized(config *rest.Config) (metricsserver.Filter, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1 // the reviewers have the limit
	authentication, err := authenticationclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	authorization, err := authorizationclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	v := reviewers{authentication.TokenReviews(), authorization.SubjectAccessReviews(), rate.NewLimiter(5, 20), cache.NewLRUExpireCache(100)}
	return func(log logr.Logger, next http.Handler) (http.Handler, error) {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			status, err := v.review(r)
			switch {
			case apierrors.IsForbidden(err):
				log.Error(err, "Cannot check who asks for metrics; that needs the ClusterRole system:auth-delegator")
			case err != nil && r.Context().Err() == nil:
				log.Error(err, "Cannot check who asks for metrics")
			}
			if status != http.StatusOK {
				http.Error(w, http.StatusText(status), status)
				return
			}
			next.ServeHTTP(w, r)
		}), nil
	}, nil
}

type reviewers struct {
	tokens authenticationclient.TokenReviewInterface
	access authorizationclient.SubjectAccessReviewInterface
	// strangers keeps unknown tokens from flooding the API server. Those in known
	// were allowed lately, and skip the limit but not the review.
	strangers *rate.Limiter
	known     *cache.LRUExpireCache
}

// review returns the HTTP status that a request deserves.
func (v reviewers) review(r *http.Request) (int, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") || token == "" {
		return http.StatusUnauthorized, nil
	}
	digest := sha256.Sum256([]byte(token))
	if _, ok := v.known.Get(digest); !ok && !v.strangers.Allow() {
		return http.StatusTooManyRequests, nil
	}
	ctx, cancel := context.WithTimeout(r.Context(), 10*time.Second)
	defer cancel()
	who, err := v.tokens.Create(ctx, &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}, metav1.CreateOptions{})
	if err != nil {
		return http.StatusInternalServerError, err
	}
	if !who.Status.Authenticated {
		return http.StatusUnauthorized, nil
	}
	user := who.Status.User
	ask := authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		NonResourceAttributes: &authorizationv1.NonResourceAttributes{Path: r.URL.Path, Verb: strings.ToLower(r.Method)},
	}
	for key, values := range user.Extra {
		ask.Extra[key] = authorizationv1.ExtraValue(values)
	}
	switch may, err := v.access.Create(ctx, &authorizationv1.SubjectAccessReview{Spec: ask}, metav1.CreateOptions{}); {
	case err != nil:
		return http.StatusInternalServerError, err
	case !may.Status.Allowed:
		return http.StatusForbidden, nil
	}
	v.known.Add(digest, nil, time.Hour)
	return http.StatusOK, nil
}
