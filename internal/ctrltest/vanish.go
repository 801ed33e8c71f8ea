package ctrltest

import (
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/internal/testkit"
)

// Vanish deletes a namespaced resource that has no finalizer yet, and calls
// meanwhile, for up to 30 seconds, before the API server stores that. The server
// then ignores any finalizer that the resource has got.
func Vanish(t testing.TB, c client.Client, obj client.Object, meanwhile func()) {
	t.Helper()
	var asked atomic.Bool
	held, proceed := make(chan struct{}), make(chan struct{})
	hold, letGo := sync.OnceFunc(func() { close(held) }), sync.OnceFunc(func() { close(proceed) })
	webhook := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if json.NewDecoder(r.Body).Decode(&review) != nil {
			return
		}
		if asked.Store(true); !*review.Request.DryRun {
			hold()
			<-proceed
		}
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
		_ = json.NewEncoder(w).Encode(review)
	}))
	t.Cleanup(webhook.Close)
	defer letGo()

	config := &registrationv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{GenerateName: "vanish-"}, Webhooks: []registrationv1.ValidatingWebhook{{
		Name: "vanish.example.com", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(registrationv1.SideEffectClassNone), TimeoutSeconds: new(int32(30)),
		ClientConfig: registrationv1.WebhookClientConfig{
			URL: &webhook.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw}),
		},
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: obj.GetNamespace()}},
		Rules: []registrationv1.RuleWithOperations{{
			Operations: []registrationv1.OperationType{registrationv1.Delete},
			Rule:       registrationv1.Rule{APIGroups: []string{"*"}, APIVersions: []string{"*"}, Resources: []string{"*"}},
		}},
	}}}
	testkit.Must(t, c.Create(t.Context(), config))
	Until(t, "the webhook is in force", func() bool { return c.Delete(t.Context(), obj, client.DryRunAll) == nil && asked.Load() })

	deleted, doomed := make(chan error, 1), obj.DeepCopyObject().(client.Object)
	go func() { deleted <- c.Delete(t.Context(), doomed) }()
	select {
	case <-held:
	case err := <-deleted:
		t.Fatal("the deletion was not held up:", err)
	}
	meanwhile()
	letGo()
	testkit.Must(t, <-deleted)
	testkit.Must(t, AreGone(t.Context(), c, obj))
	testkit.Must(t, c.Delete(t.Context(), config))
}
