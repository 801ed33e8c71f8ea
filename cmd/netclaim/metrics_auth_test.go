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
	endpoint := func(config *rest.Config) (ask func(authorization string) int) {
		filter, err := onlyAuthorized(config)
		testkit.Must(t, err)
		handler, err := filter(funcr.New(func(_, line string) { logged = line }, funcr.Options{}), http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) }))
		testkit.Must(t, err)
		return func(authorization string) int {
			w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/metrics", nil)
			r.Header.Set("Authorization", authorization)
			handler.ServeHTTP(w, r)
			return w.Code
		}
	}
	ask := endpoint(plane.Config)
	testkit.Equal(t, []int{401, 401, 403, 202}, []int{ask(""), ask("Bearer wrong"), ask(other), ask(scraper)})

	// Junk uses up the limit, but not for the scraper.
	for i := 0; ask("Bearer junk") != http.StatusTooManyRequests; i++ {
		if i == 1000 {
			t.Fatal("junk is never turned away")
		}
	}
	testkit.Equal(t, []int{202, 202, 202}, []int{ask(scraper), ask(scraper), ask(scraper)})

	testkit.Equal(t, 500, endpoint(plane.User(t, nil).Config())(scraper))
	testkit.Contains(t, logged, "system:auth-delegator")

	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer down.Close()
	testkit.Equal(t, 500, endpoint(&rest.Config{Host: down.URL})(scraper))
	if strings.Contains(logged, "auth-delegator") || strings.Contains(logged, strings.TrimPrefix(scraper, "Bearer ")) {
		t.Errorf("an outage is logged as %s", logged)
	}
}
