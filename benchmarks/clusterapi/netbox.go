package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

// inNetBox serves n claims from a NetBox pool, restarts, and deletes them.
func (b *bench) inNetBox(ctx context.Context, n int) (err error) {
	url, token, title := os.Getenv("NETBOX_TEST_URL"), os.Getenv("NETBOX_TEST_TOKEN"), "NetBox "
	if url == "" {
		sim := netboxtest.NewServer(netboxtest.Options{})
		defer sim.Close()
		url, token, title = sim.URL, netboxtest.Token, "simulated NetBox "
	}
	direct, err := netboxapi.New(url, token, netboxapi.Options{})
	if err != nil {
		return err
	}
	ids := func(kind netbox.Kind) (ids []int64, err error) {
		found, err := direct.List(context.WithoutCancel(ctx), kind, netbox.Query{Inside: []netip.Prefix{space}, Brief: true})
		for _, o := range found {
			ids = append(ids, o.ID)
		}
		return ids, err
	}
	for _, kind := range []netbox.Kind{netbox.Prefix, netbox.Address} {
		if found, err := ids(kind); err != nil || len(found) > 0 {
			return errors.Join(err, fmt.Errorf("NetBox must have nothing within %s", space))
		}
		defer func() {
			b.StopOperator()
			found, listErr := ids(kind)
			err = errors.Join(err, listErr, direct.Delete(context.WithoutCancel(ctx), kind, found))
		}()
	}
	schema, schemaErr := direct.Schema(ctx)
	proxy, proxyErr := b.Proxy(url, &http.Transport{DisableKeepAlives: true})
	_, err = direct.Create(ctx, netbox.Prefix, []netbox.Write{{Value: netbox.Value{Kind: netbox.Prefix, CIDR: space}}})
	if err := errors.Join(schemaErr, proxyErr, err, b.prepare(ctx, &v1alpha1.NetBoxSource{Prefix: space.String(), Instance: "bench", SecretName: "netbox"})); err != nil {
		return err
	}
	if err := b.Plane.Client.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: b.pool.Namespace, Name: "netbox"},
		StringData: map[string]string{v1alpha1.SecretURLKey: proxy, v1alpha1.SecretTokenKey: token},
	}); err != nil {
		return err
	}
	if _, err := b.start(ctx, 0); err != nil {
		return err
	}
	cost, err := b.serve(ctx, n, false)
	if err != nil {
		return err
	}
	b.Report("claims on "+title+schema.Version, n, cost, b.PeakMemory())

	b.StopOperator()
	if cost, err = b.Measure(ctx, b.StartOperator, func() bool { return true }); err != nil {
		return err
	}
	b.Report("restart", n, cost, fmt.Sprint(cost.BackendWrites, " writes to NetBox"))
	if cost, err = b.remove(ctx, n); err != nil {
		return err
	}
	left, err := ids(netbox.Address)
	b.Report("deleting them", n, cost, fmt.Sprint(len(left)-1, " left beside the gateway"))
	return err
}
