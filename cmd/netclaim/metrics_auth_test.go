package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-logr/logr/funcr"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/testkit"
)

func TestOnlyAllowedCallersGetTheMetrics(t *testing.T) {
	plane := &controllertest.ControlPlane{}
	t.Cleanup(func() { testkit.Must(t, plane.Stop()) })
	plane.Require(t)
	testkit.Must(t, plane.Client.Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "scraper"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "system:monitoring"},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: "default", Name: "scraper"}},
	}))
	bearer := func(name string) string {
		account, token := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}}, &authenticationv1.TokenRequest{}
		testkit.Must(t, plane.Client.Create(t.Context(), account))
		testkit.Must(t, plane.Client.SubResource("token").Create(t.Context(), account, token))
		return "Bearer " + token.Status.Token
	}
	scraper, other := bearer("scraper"), bearer("other")
	var logged string
	ask := func(config *rest.Config, authorization string) int {
		httpClient, err := rest.HTTPClientFor(config)
		testkit.Must(t, err)
		filter, err := onlyAuthorized(config, httpClient)
		testkit.Must(t, err)
		handler, err := filter(funcr.New(func(_, line string) { logged = line }, funcr.Options{}), http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) }))
		testkit.Must(t, err)
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/metrics", nil)
		r.Header.Set("Authorization", authorization)
		handler.ServeHTTP(w, r)
		return w.Code
	}
	testkit.Equal(t, []int{401, 401, 403, 202}, []int{ask(plane.Config, ""), ask(plane.Config, "Bearer wrong"), ask(plane.Config, other), ask(plane.Config, scraper)})
	testkit.Equal(t, 500, ask(plane.User(t, nil).Config(), scraper))
	testkit.Contains(t, logged, "system:auth-delegator")

	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer down.Close()
	testkit.Equal(t, 500, ask(&rest.Config{Host: down.URL}, scraper))
	if strings.Contains(logged, "auth-delegator") || strings.Contains(logged, strings.TrimPrefix(scraper, "Bearer ")) {
		t.Errorf("an outage is logged as %s", logged)
	}
}
