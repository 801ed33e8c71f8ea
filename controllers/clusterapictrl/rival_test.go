package clusterapictrl_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
)

func TestAProcessForOneNamespaceChoosesNothingThatAnotherCould(t *testing.T) {
	f := setup(t)
	f.also, f.opts.Namespace = []string{plane.Namespace(t)}, f.ns
	theirs := func(name string, edits ...edit) *v1alpha1.IPPool {
		return create(f, &v1alpha1.IPPool{ObjectMeta: metav1.ObjectMeta{Namespace: f.also[0], Name: name}, Spec: f.spec(edits...)})
	}
	rival := theirs("same")
	theirs("behind-nat", func(s *v1alpha1.PoolSpec) { s.Network = "nat" })
	theirs("apart", func(s *v1alpha1.PoolSpec) { s.Addresses, s.Gateway = []string{"10.0.1.0/29"}, "" })
	f.pool()
	create(f, &v1alpha1.IPPool{ObjectMeta: f.meta("twin"), Spec: f.spec()})
	f.run()

	web := f.claim("web")
	f.says(web, "False AllocationFailed", "overlaps IPPool "+f.also[0]+"/same")
	testkit.Equal(t, "", read(f, web).Annotations[v1alpha1.AddressAnnotation])
	f.delete(rival)
	f.gets(web, "10.0.0.2")
}
