package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

// space is set aside for benchmarks by RFC 2544.
var space = netip.MustParsePrefix("198.18.0.0/15")

// A bench is the rig and a NetBox.
type bench struct {
	*rig.Rig
	// direct goes past the meter, and metered through it.
	direct, metered *netboxapi.Client
	version         string
	// namespace is new for every load.
	namespace string
}

func (r *bench) connectNetBox(ctx context.Context) (err error) {
	address, token := os.Getenv("NETBOX_TEST_URL"), os.Getenv("NETBOX_TEST_TOKEN")
	if address == "" {
		sim := netboxtest.NewServer(netboxtest.Options{})
		r.AtEnd(sim.Close)
		address, token, r.version = sim.URL, netboxtest.Token, "simulator of "
	}
	proxy, err := r.Proxy(address, &http.Transport{DisableKeepAlives: true})
	if err != nil {
		return err
	}
	r.Env = append(r.Env, "NETBOX_HOST="+strings.TrimPrefix(proxy, "http://"), "HTTPS_ENABLE=false", "AUTH_TOKEN="+token)
	if r.direct, err = netboxapi.New(address, token, netboxapi.Options{Timeout: rig.Patience}); err != nil {
		return err
	}
	if r.metered, err = netboxapi.New(proxy, token, netboxapi.Options{Timeout: rig.Patience}); err != nil {
		return err
	}
	schema, err := r.direct.Schema(ctx)
	if err != nil {
		return err
	}
	r.version += schema.Version
	for kind := range families {
		if found, err := r.objects(ctx, kind); err != nil || len(found) > 0 {
			return errors.Join(err, fmt.Errorf("NetBox must have nothing within %s", space))
		}
	}
	return nil
}

func (r *bench) objects(ctx context.Context, kind netbox.Kind) ([]netbox.Object, error) {
	found, err := r.direct.List(ctx, kind, netbox.Query{Inside: []netip.Prefix{space}, Brief: true})
	return slices.DeleteFunc(found, func(o netbox.Object) bool { return !space.Contains(o.Value.Addr()) }), err
}

// prepare creates the namespace and the parent, and returns the parent's ID.
func (r *bench) prepare(ctx context.Context) (int64, error) {
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "load-"}}
	if err := r.Plane.Client.Create(ctx, ns); err != nil {
		return 0, err
	}
	r.namespace = ns.Name
	made, err := r.direct.Create(ctx, netbox.Prefix, []netbox.Write{{Value: netbox.Value{Kind: netbox.Prefix, CIDR: space}}})
	if err != nil {
		return 0, err
	}
	return made[0].ID, nil
}

// reset stops the operator and removes all that a load left.
func (r *bench) reset(ctx context.Context) error {
	r.StopOperator()
	var errs []error
	strip := client.RawPatch("application/merge-patch+json", []byte(`{"metadata":{"finalizers":null}}`))
	for kind, f := range families {
		for _, name := range []string{f.child + "Claim", f.child} {
			items, err := r.list(ctx, name)
			errs = append(errs, err, rig.Each(len(items), func(i int) error {
				return errors.Join(client.IgnoreNotFound(r.Plane.Client.Patch(ctx, &items[i], strip)),
					client.IgnoreNotFound(r.Plane.Client.Delete(ctx, &items[i])))
			}))
		}
		found, err := r.objects(ctx, kind)
		errs = append(errs, err)
		for chunk := range slices.Chunk(found, 200) {
			var ids []int64
			for _, o := range chunk {
				ids = append(ids, o.ID)
			}
			errs = append(errs, r.direct.Delete(ctx, kind, ids))
		}
	}
	return errors.Join(errs...)
}
