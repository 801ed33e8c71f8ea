package baremetalctrl_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/ctrltest"
	"github.com/netclaim/netclaim/internal/testkit"
)

func (f *fixture) create(obj client.Object) {
	f.t.Helper()
	testkit.Must(f.t, plane.Client.Create(f.t.Context(), obj))
}

func (f *fixture) delete(obj client.Object) {
	f.t.Helper()
	testkit.Must(f.t, plane.Client.Delete(f.t.Context(), obj))
}

func get[T client.Object](f *fixture, obj T) T {
	f.t.Helper()
	testkit.Must(f.t, plane.Client.Get(f.t.Context(), client.ObjectKeyFromObject(obj), obj))
	return obj
}

func (f *fixture) patch(obj client.Object, patch string) {
	f.t.Helper()
	raw := client.RawPatch(types.MergePatchType, []byte(patch))
	if strings.HasPrefix(patch, `{"status"`) {
		testkit.Must(f.t, plane.Client.Status().Patch(f.t.Context(), obj, raw))
	} else {
		testkit.Must(f.t, plane.Client.Patch(f.t.Context(), obj, raw))
	}
}

func (f *fixture) scale(p *pool, n int) { f.patch(p, fmt.Sprintf(`{"spec":{"replicas":%d}}`, n)) }

func (f *fixture) annotate(obj client.Object, key, value string) {
	f.patch(obj, fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`, key, value))
}

// What Metal3 and its consumers do to a host.
const (
	consume    = `{"spec":{"consumerRef":{"name":"machine"}}}`
	letGo      = `{"spec":{"consumerRef":null}}`
	hold       = `{"metadata":{"finalizers":["baremetalhost.metal3.io"]}}`
	unfinalize = `{"metadata":{"finalizers":null}}`
)

// until reads obj again and again, until a condition holds.
func (f *fixture) until(obj client.Object, holds func() bool) {
	f.t.Helper()
	controllertest.Eventually(f.t, func() error {
		if err := plane.Client.Get(f.t.Context(), client.ObjectKeyFromObject(obj), obj); err != nil || holds() {
			return err
		}
		return fmt.Errorf("still %+v", obj)
	})
}

// await waits for a reason of Ready, with a message that has all the parts.
func (f *fixture) await(obj conditions.ObjectWithConditions, reason string, parts ...string) {
	f.t.Helper()
	f.until(obj, func() bool {
		c := conditions.Current(obj, conditions.Ready)
		for _, part := range parts {
			if c == nil || !strings.Contains(c.Message, part) {
				return false
			}
		}
		return c != nil && c.Reason == reason
	})
}

func (f *fixture) exists(obj client.Object) bool {
	err := plane.Client.Get(f.t.Context(), client.ObjectKeyFromObject(obj), obj)
	testkit.Must(f.t, client.IgnoreNotFound(err))
	return !apierrors.IsNotFound(err)
}

func (f *fixture) gone(objs ...client.Object) {
	f.t.Helper()
	controllertest.Eventually(f.t, func() error { return ctrltest.AreGone(f.t.Context(), plane.Client, objs...) })
}

func (f *fixture) clear(s *server) {
	f.annotate(s, baremetal.ClearQuarantineAnnotation, get(f, s).Status.Quarantine.ID)
}

// status asks the proxy for a system with the credentials in a Secret.
func (f *fixture) status(secret *corev1.Secret, system string) int {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/redfish/v1/Systems/"+system, nil)
	r.SetBasicAuth(string(secret.Data["username"]), string(secret.Data["password"]))
	f.proxy.Load().ServeHTTP(w, r)
	return w.Code
}

func (f *fixture) awaitStatus(secret *corev1.Secret, system string, want int) {
	f.t.Helper()
	controllertest.Eventually(f.t, func() error {
		if got := f.status(secret, system); got != want {
			return fmt.Errorf("the proxy answers %d, want %d", got, want)
		}
		return nil
	})
}
