package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/benchmarks/internal/rig"
)

func ready(reason string) string {
	return fmt.Sprintf(`"conditions":[{"type":"Ready","status":"True","reason":%q,"message":"It is served","observedGeneration":1,"lastTransitionTime":%q}]`,
		reason, time.Now().UTC().Format(time.RFC3339))
}

// floor creates the pools and then makes only the writes that serving them
// takes. For a host those are the lease, the finalizer with the lease's id, the
// Secret, the BareMetalHost, the record that it was made, and an event. For a
// pool they are a finalizer, its status, its user's, and an event. It reads
// nothing, watches nothing and decides nothing.
func (b *bench) floor(ctx context.Context, pools int) (rig.Cost, error) {
	w, err := b.newWorld(ctx, pools*hostsPerPool, pools)
	if err != nil {
		return rig.Cost{}, err
	}
	if err := rig.Each(len(w.servers), func(i int) error {
		return b.Plane.Client.Status().Patch(ctx, w.servers[i], merge(`{"status":{"phase":"Free",%s}}`, ready("Free")))
	}); err != nil {
		return rig.Cost{}, err
	}
	c := b.Metered
	event := func(kind string, about client.Object) error {
		return c.Create(ctx, &corev1.Event{
			ObjectMeta:     metav1.ObjectMeta{Namespace: about.GetNamespace(), GenerateName: about.GetName() + "."},
			InvolvedObject: corev1.ObjectReference{Kind: kind, Namespace: about.GetNamespace(), Name: about.GetName(), UID: about.GetUID()},
			Reason:         "Leased", Message: "It is served", Type: corev1.EventTypeNormal,
		})
	}
	lend := func(i int) error {
		server, pool, id, password := w.servers[i], w.pools[i/hostsPerPool], rand.Text(), rand.Text()
		if err := errors.Join(
			c.Status().Patch(ctx, server, merge(`{"status":{"phase":"Leased","lease":{"id":%q,"user":%q,"since":%q,"serverUID":%q,"pool":{"namespace":%q,"name":%q,"uid":%q}}}}`,
				id, pool.Spec.User, time.Now().Format(metav1.RFC3339Micro), server.UID, pool.Namespace, pool.Name, pool.UID)),
			c.Patch(ctx, server, merge(`{"metadata":{"finalizers":[%q],"annotations":{%q:%q}}}`, baremetal.Finalizer, baremetal.LeaseAnnotation, id)),
		); err != nil {
			return err
		}
		secret := &corev1.Secret{ObjectMeta: named(pool.Namespace, server.Name+"-proxy"), StringData: map[string]string{"username": id, "password": password}}
		host := &metal3.BareMetalHost{ObjectMeta: named(pool.Namespace, server.Name), Spec: metal3.BareMetalHostSpec{
			BMC: metal3.BMCDetails{Address: "redfish://" + b.proxy + "/redfish/v1/Systems/1", CredentialsName: secret.Name}, BootMACAddress: server.Spec.BootMACAddress,
		}}
		baremetal.Mark(host, server)
		return errors.Join(
			c.Create(ctx, secret), c.Create(ctx, host),
			c.Status().Patch(ctx, server, merge(`{"status":{"lease":{"hostUID":%q,"passwordHash":%q},%s}}`, host.UID, baremetal.HashPassword(password), ready("Leased"))),
			event("Baremetaldef", server),
		)
	}
	report := func(i int) error {
		var names []string
		for _, server := range w.servers[i*hostsPerPool:][:hostsPerPool] {
			names = append(names, server.Name)
		}
		hosts, err := json.Marshal(names)
		return errors.Join(err,
			c.Status().Patch(ctx, w.pools[i], merge(`{"status":{"replicas":%d,"readyReplicas":%[1]d,"hosts":%s,%s}}`, hostsPerPool, hosts, ready("Leased"))),
			c.Status().Patch(ctx, w.users[i], merge(`{"status":{"leased":%d}}`, hostsPerPool)),
			event("Pooldef", w.pools[i]),
		)
	}
	cost, err := b.Measure(ctx, func() error {
		if err := w.createPools(ctx, hostsPerPool); err != nil {
			return err
		}
		return errors.Join(
			rig.Each(pools, func(i int) error {
				return c.Patch(ctx, w.pools[i], merge(`{"metadata":{"finalizers":[%q]}}`, baremetal.Finalizer))
			}),
			rig.Each(len(w.servers), lend), rig.Each(pools, report),
		)
	}, func() bool { return true })
	return cost, errors.Join(err, w.end(ctx))
}
