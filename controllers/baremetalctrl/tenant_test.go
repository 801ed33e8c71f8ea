package baremetalctrl_test

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/testkit"
)

func TestWhatATenantEditsGrantsNothing(t *testing.T) {
	f := setup(t, 3)
	f.patch(f.acme(), `{"spec":{"maxHosts":2}}`)
	f.run()
	web, db := f.served(1), f.pool("db", 1)
	f.await(db, "Leased")
	lease, h := get(f, f.server("s1")).Status.Lease, get(f, f.host("s1"))
	marks := maps.Clone(h.Annotations)

	f.patch(h, `{"metadata":{"annotations":{"kanod.io/poolname":"db","baremetal.netclaim.io/lease":null,"baremetal.netclaim.io/network":"{}"}},"spec":{"online":true}}`)
	f.until(h, func() bool { return maps.Equal(marks, h.Annotations) })
	testkit.Equal(t, true, h.Spec.Online)

	// Its own inventory, account and status.
	own, account := f.newServer(9), &v1alpha1.PoolUser{ObjectMeta: named(f.tenant, "acme"), Spec: v1alpha1.PoolUserSpec{CredentialsName: "login", MaxHosts: 99}}
	own.Namespace = f.tenant
	f.create(own)
	f.create(account)
	f.await(own, "WrongNamespace")
	f.await(account, "WrongNamespace")
	f.patch(web, `{"status":{"hosts":["s1","s2","s3"],"replicas":0}}`)
	f.until(web, func() bool { return slices.Equal(web.Status.Hosts, []string{"s1"}) })
	f.scale(web, 3)
	f.await(web, "QuotaExceeded", "has 1")
	testkit.Equal(t, []string{"s1"}, web.Status.Hosts)
	testkit.Equal(t, lease, get(f, f.server("s1")).Status.Lease)
	testkit.Equal(t, "db", get(f, f.server("s2")).Status.Lease.Pool.Name)

	err := plane.Client.Patch(t.Context(), web, client.RawPatch("application/merge-patch+json", []byte(`{"spec":{"user":"other"}}`)))
	testkit.Fails(t, err, nil, "user is immutable")
	f.await(f.pool("stranger", 1, func(p *pool) { p.Spec.User = "other" }), "UnknownUser")
}

func TestALostOrEditedSecretGetsANewPassword(t *testing.T) {
	f := setup(t, 1)
	f.run()
	f.served(1)
	unmarked := f.secretOf("s1")
	f.patch(unmarked, `{"metadata":{"annotations":null}}`)
	password := unmarked.Data["password"]
	f.until(unmarked, func() bool { return unmarked.Annotations[baremetal.LeaseAnnotation] != "" })
	testkit.Equal(t, password, unmarked.Data["password"])

	for _, spoil := range []func(*corev1.Secret){
		func(s *corev1.Secret) { f.patch(s, `{"stringData":{"password":"chosen"}}`) },
		func(s *corev1.Secret) { f.delete(s) },
	} {
		old, secret := get(f, f.secretOf("s1")), f.secretOf("s1")
		spoil(secret)
		f.until(secret, func() bool {
			return len(secret.Data["password"]) == 64 && !bytes.Equal(secret.Data["password"], old.Data["password"])
		})
		s := f.server("s1")
		f.until(s, func() bool {
			return s.Status.Lease.PasswordHash == baremetal.HashPassword(string(secret.Data["password"]))
		})
		testkit.Equal(t, []int{200, 401}, []int{f.status(secret, "1"), f.status(old, "1")})
	}
}

func TestWhatIsNotOursIsNeitherAdoptedNorChanged(t *testing.T) {
	f := setup(t, 2)
	theirHost, theirSecret := f.host("s1"), f.secret(f.tenant, "s2-proxy", "me", "mine")
	theirHost.Annotations = map[string]string{baremetal.LeaseAnnotation: "forged", "kanod.io/poolname": "web"}
	f.create(theirHost)
	f.run()
	p := f.pool("web", 2)
	f.await(f.server("s2"), "NameConflict", "Secret s2-proxy")
	f.await(p, "NameConflict", "BareMetalHost s1")
	testkit.Equal(t, []bool{false, false}, []bool{f.exists(f.secretOf("s1")), f.exists(f.host("s2"))})
	f.scale(p, 0)
	f.await(f.server("s1"), "Free")
	f.await(f.server("s2"), "Free")
	testkit.Equal(t, theirHost, get(f, f.host("s1")))
	testkit.Equal(t, theirSecret.ResourceVersion, get(f, f.secretOf("s2")).ResourceVersion)

	f.scale(p, 2)
	f.await(p, "NameConflict")
	f.delete(theirHost)
	f.delete(theirSecret)
	f.await(p, "Leased")
}

func TestAPoolWithoutItsFinalizerStillCountsAndReleases(t *testing.T) {
	f := setup(t, 2)
	process := f.run()
	p := f.served(2)
	f.patch(f.host("s1"), consume)
	process.Stop()
	f.patch(p, unfinalize)
	f.delete(p)
	f.run()
	f.await(f.server("s2"), "Free")
	f.await(f.server("s1"), "PoolGone")
	user := f.acme()
	f.until(user, func() bool { return user.Status.Leased == 1 })
	f.patch(f.host("s1"), letGo)
	f.await(f.server("s1"), "Free")
}

func TestDeletingHostsDoesNotEmptyTheInventory(t *testing.T) {
	f := setup(t, 3)
	f.patch(f.acme(), `{"spec":{"maxHosts":1}}`)
	f.run()
	p := f.served(1)
	f.delete(f.host("s1"))
	f.await(f.server("s2"), "Leased")
	f.delete(f.host("s2"))
	f.await(p, "QuotaExceeded", "has left 2 in quarantine")
	f.clear(f.server("s1"))
	f.await(p, "Leased")
}

func TestLabelsAndVlansFollow(t *testing.T) {
	f := setup(t, 1)
	f.patch(f.server("s1"), `{"metadata":{"labels":{"rack":"a","old":"x"}}}`)
	f.run()
	p, h := f.served(1, func(p *pool) { p.Spec.Constraints = []baremetal.Label{{Label: "rack=a"}} }), f.host("s1")
	f.patch(h, `{"metadata":{"labels":{"mine":"1"}}}`)
	f.patch(f.server("s1"), `{"metadata":{"labels":{"rack":"b","old":null}}}`)
	f.until(h, func() bool { return maps.Equal(map[string]string{"rack": "b", "mine": "1"}, h.Labels) })
	f.patch(p, `{"spec":{"vlans":{"data":"150"}}}`)
	f.await(p, "Leased")
	testkit.Equal(t, `{"itfs":[],"vlans":{"data":"150"}}`, get(f, h).Annotations[baremetal.NetworkAnnotationKey])
}
