// Package ctrltest has what the tests and examples of the controllers share.
package ctrltest

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/testkit"
)

// Main runs a package's tests, and then stops their control planes. Without
// the binaries for one, it skips the package's own example.
func Main(m *testing.M, planes ...*controllertest.ControlPlane) {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		testkit.Skip("^Example$")
	}
	m.Run()
	for _, p := range planes {
		if err := p.Stop(); err != nil {
			log.Print(err)
		}
	}
}

var users sync.Map // of *rest.Config, by control plane

// ShippedUser returns a configuration, the caller's to change, for a user with
// the roles in some files below config/rbac. A control plane has one such user.
func ShippedUser(t testing.TB, p *controllertest.ControlPlane, files ...string) *rest.Config {
	t.Helper()
	config, ok := users.Load(p)
	if !ok {
		var roles []byte
		for _, file := range files {
			roles = fmt.Appendf(roles, "%s\n---\n", testkit.Read(t, filepath.Join("../../config/rbac", file)))
		}
		config, _ = users.LoadOrStore(p, p.User(t, roles).Config())
	}
	return rest.CopyConfig(config.(*rest.Config))
}

// Until waits for a condition, which what describes.
func Until(t testing.TB, what string, condition func() bool) {
	t.Helper()
	controllertest.Eventually(t, func() error {
		if !condition() {
			return fmt.Errorf("still waiting until %s", what)
		}
		return nil
	})
}

// IsReady reads obj again. It checks that the Ready condition is current, has
// the status, and has all parts in "reason: message".
func IsReady(ctx context.Context, from client.Reader, obj conditions.ObjectWithConditions, status metav1.ConditionStatus, parts ...string) error {
	if err := from.Get(ctx, client.ObjectKeyFromObject(obj), obj); err != nil {
		return err
	}
	c := conditions.Current(obj, conditions.Ready)
	if c == nil || c.Status != status || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(c.Reason+": "+c.Message, part) }) {
		return fmt.Errorf("%T %s is %+v, want Ready %s with %q", obj, obj.GetName(), c, status, parts)
	}
	return nil
}

// AreGone checks that none of the resources exists. It does not change them.
func AreGone[T client.Object](ctx context.Context, from client.Reader, objs ...T) error {
	for _, obj := range objs {
		obj = controllers.Copy(obj)
		switch err := from.Get(ctx, client.ObjectKeyFromObject(obj), obj); {
		case err == nil:
			return fmt.Errorf("still there: %+v", obj)
		case !apierrors.IsNotFound(err):
			return err
		}
	}
	return nil
}

// Events returns a text for each of a namespace's events, repeats included, sorted.
func Events(t testing.TB, from client.Reader, namespace string, text func(corev1.Event) string) (texts []string) {
	t.Helper()
	var list corev1.EventList
	testkit.Must(t, from.List(t.Context(), &list, client.InNamespace(namespace)))
	for _, e := range list.Items {
		texts = append(texts, slices.Repeat([]string{text(e)}, int(e.Count))...)
	}
	slices.Sort(texts)
	return texts
}
