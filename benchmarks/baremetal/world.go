package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/conditions"
)

type bench struct {
	*rig.Rig
	command []string
	proxy   string
	worlds  int
}

func newBench(r *rig.Rig) (*bench, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	b, path := &bench{Rig: r, proxy: listener.Addr().String()}, filepath.Join(r.Dir, "tls.pem")
	b.command = slices.Concat(r.Command, []string{"--proxy-address=" + b.proxy, "--proxy-bind-address=" + b.proxy, "--proxy-cert=" + path, "--proxy-key=" + path})
	return b, errors.Join(err, listener.Close(), os.WriteFile(path, append(certificate, key...), 0o600))
}

// proxyIsUp means that the broker has been through all its leases.
func (b *bench) proxyIsUp() bool {
	conn, err := net.Dial("tcp", b.proxy)
	return err == nil && conn.Close() == nil
}

// A world is an inventory, and users who each have a namespace for one pool.
type world struct {
	*bench
	namespace string
	servers   []*v1alpha1.Baremetaldef
	users     []*v1alpha1.PoolUser
	pools     []*v1alpha1.Pooldef
}

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

func merge(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
}

func (b *bench) newWorld(ctx context.Context, servers, users int) (*world, error) {
	bmc := redfishtest.NewServer(redfishtest.Options{Systems: servers})
	b.AtEnd(bmc.Close)
	b.worlds++
	w := &world{bench: b, namespace: fmt.Sprint("inventory-", b.worlds)}
	w.servers, w.users, w.pools = make([]*v1alpha1.Baremetaldef, servers), make([]*v1alpha1.PoolUser, users), make([]*v1alpha1.Pooldef, users)
	c := b.Plane.Client
	namespace := func(name string) error {
		return errors.Join(
			c.Create(ctx, &corev1.Namespace{ObjectMeta: named("", name)}),
			c.Create(ctx, &corev1.Secret{ObjectMeta: named(name, "login"), StringData: map[string]string{"username": redfishtest.Username, "password": redfishtest.Password}}),
		)
	}
	return w, errors.Join(
		namespace(w.namespace),
		rig.Each(servers, func(i int) error {
			w.servers[i] = &v1alpha1.Baremetaldef{ObjectMeta: named(w.namespace, fmt.Sprintf("host-%05d", i)), Spec: v1alpha1.BaremetaldefSpec{
				BMC:            v1alpha1.BMC{Address: bmc.Address(fmt.Sprint(i + 1)), CredentialsName: "login", CABundle: string(bmc.CACert)},
				BootMACAddress: net.HardwareAddr{2, 0, 0, byte(i >> 16), byte(i >> 8), byte(i)}.String(), Interfaces: []string{"eno1", "eno2"},
			}}
			w.servers[i].Labels = map[string]string{"rack": fmt.Sprint("r", i/40), "gen": fmt.Sprint(4 + i%2)}
			return c.Create(ctx, w.servers[i])
		}),
		rig.Each(users, func(i int) error {
			name := fmt.Sprintf("tenant-%d-%d", b.worlds, i)
			w.users[i] = &v1alpha1.PoolUser{ObjectMeta: named(w.namespace, name), Spec: v1alpha1.PoolUserSpec{CredentialsName: "login", MaxHosts: 100}}
			return errors.Join(namespace(name), c.Create(ctx, w.users[i]))
		}),
	)
}

// serve returns a world whose broker has come to rest.
func (b *bench) serve(ctx context.Context, servers, users int) (*world, error) {
	w, err := b.newWorld(ctx, servers, users)
	if err != nil {
		return nil, err
	}
	b.Command = append(slices.Clip(b.command), "--namespace="+w.namespace)
	_, err = b.Measure(ctx, b.StartOperator, func() bool { return b.proxyIsUp() && w.allReady(ctx) })
	return w, err
}

func (w *world) allReady(ctx context.Context) bool {
	var list v1alpha1.BaremetaldefList
	return w.Plane.Client.List(ctx, &list, client.InNamespace(w.namespace)) == nil &&
		!slices.ContainsFunc(list.Items, func(s v1alpha1.Baremetaldef) bool { return !conditions.IsReady(&s) })
}

func (w *world) createPools(ctx context.Context, replicas int) error {
	return rig.Each(len(w.users), func(i int) error {
		w.pools[i] = &v1alpha1.Pooldef{ObjectMeta: named(w.users[i].Name, "pool"), Spec: v1alpha1.PooldefSpec{
			User: w.users[i].Name, CredentialsName: "login", Replicas: int32(replicas), Constraints: []baremetal.Label{{Label: "gen in (4,5)"}},
		}}
		return w.Plane.Client.Create(ctx, w.pools[i])
	})
}

// leased counts the hosts of the pools that are Ready.
func (w *world) leased(ctx context.Context) (n int) {
	var list v1alpha1.PooldefList
	if w.Plane.Client.List(ctx, &list) != nil {
		return 0
	}
	for _, pool := range list.Items {
		if conditions.IsReady(&pool) {
			n += int(pool.Status.ReadyReplicas)
		}
	}
	return n
}

// end stops the broker and drops the pools, which the next one would serve.
func (w *world) end(ctx context.Context) error {
	w.StopOperator()
	return rig.Each(len(w.pools), func(i int) error {
		return errors.Join(w.Plane.Client.Patch(ctx, w.pools[i], merge(`{"metadata":{"finalizers":null}}`)), w.Plane.Client.Delete(ctx, w.pools[i]))
	})
}
