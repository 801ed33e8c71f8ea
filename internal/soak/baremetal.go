package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/controllers/baremetalctrl"
	"github.com/netclaim/netclaim/internal/invariant"
)

// Each tenant has three pools of up to two servers, so all can be served, but
// only once others have let go.
const servers, quota = 12, 6

var tenants = []string{"acme", "beta"}

var baremetalDomain = &domain{name: "baremetal", types: runtime.SchemeBuilder{baremetalctrl.AddToScheme}, setUp: func(ctx context.Context, d *domain) error {
	bmc, foreign := redfishtest.NewServer(redfishtest.Options{Systems: servers + 1}), fmt.Sprint(servers+1)
	d.atEnd(bmc.Close)
	bmc.SetFault(d.weather.overHTTP())
	bmc.SetSystem(foreign, redfishtest.System{On: true, Image: "https://images.example/theirs.iso"})
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	pem := filepath.Join(d.dir, "proxy.pem")
	if err := errors.Join(err, os.WriteFile(pem, append(certificate, key...), 0o600)); err != nil {
		return err
	}
	d.args, d.listenFlag = []string{"--proxy-address=proxy.example:8443", "--proxy-cert=" + pem, "--proxy-key=" + pem}, "--proxy-bind-address"

	secret := func(namespace, name, password string) *corev1.Secret {
		return &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
			StringData: map[string]string{"username": redfishtest.Username, "password": password},
		}
	}
	lasting := objects(secret(d.name, "bmc", redfishtest.Password))
	for i := 1; i <= servers; i++ {
		d.fixed = append(d.fixed, &v1alpha1.Baremetaldef{ObjectMeta: d.meta(fmt.Sprint("s", i)), Spec: v1alpha1.BaremetaldefSpec{
			BMC:            v1alpha1.BMC{Address: bmc.Address(fmt.Sprint(i)), CredentialsName: "bmc", CABundle: string(bmc.CACert)},
			BootMACAddress: fmt.Sprintf("02:00:00:00:00:%02X", i),
		}})
	}
	quotas, poweredOn := map[string]int{}, 0
	for _, tenant := range tenants {
		quotas[tenant] = quota
		lasting = append(lasting, namespace(tenant), secret(d.name, tenant, "password of "+tenant), secret(tenant, "login", "password of "+tenant))
		d.fixed = append(d.fixed, &v1alpha1.PoolUser{ObjectMeta: d.meta(tenant), Spec: v1alpha1.PoolUserSpec{CredentialsName: tenant, MaxHosts: quota}})
		d.vary("pool", 3, func(name string, _ int) []client.Object {
			return objects(&v1alpha1.Pooldef{
				ObjectMeta: metav1.ObjectMeta{Namespace: tenant, Name: name},
				Spec:       v1alpha1.PooldefSpec{User: tenant, CredentialsName: "login", Replicas: 1 + d.rand.Int32N(2)},
			})
		}, func(int) string { return fmt.Sprintf(`{"spec":{"replicas":%d}}`, d.rand.IntN(3)) })
		d.load = append(d.load, d.powerOn(tenant, certificate, &poweredOn))
	}

	d.rules = invariant.BaremetalRules(quotas, d.name, tenants...)
	d.ready = []client.ObjectList{&v1alpha1.PooldefList{}, &v1alpha1.PoolUserList{}, &v1alpha1.BaremetaldefList{}}
	d.atRest = func(ctx context.Context) error { return invariant.Baremetal(ctx, d.Client, bmc, d.name, tenants...) }
	d.foreign = func(context.Context) (string, error) { return fmt.Sprintf("%+v", bmc.System(foreign)), nil }
	// The servers must be seen Free and reset before they go.
	d.tidy = func(ctx context.Context) (err error) {
		log.Printf("baremetal: tenants powered a machine on %d times", poweredOn)
		for _, s := range d.slots {
			err = errors.Join(err, d.delete(ctx, s.objects...))
		}
		return errors.Join(err, d.settle(ctx))
	}
	return d.create(ctx, lasting...)
}}

// powerOn does Ironic's part, through the proxy, so that a release has
// something to undo. It may well fail: a lease ends, or a replica is no leader.
func (d *domain) powerOn(tenant string, certificate []byte, count *int) operation {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	ironic := &http.Client{Timeout: time.Second, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
	return func(ctx context.Context) error {
		var secrets corev1.SecretList
		_ = d.Client.List(ctx, &secrets, client.InNamespace(tenant))
		for _, r := range d.replicas {
			for _, secret := range secrets.Items {
				name, ok := strings.CutSuffix(secret.Name, "-proxy")
				p := r.current.Load()
				if !ok || p == nil {
					continue
				}
				url := "https://" + p.listens + "/redfish/v1/Systems/" + name[1:] + "/Actions/ComputerSystem.Reset"
				request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(`{"ResetType":"On"}`))
				if err != nil {
					return err
				}
				request.SetBasicAuth(string(secret.Data["username"]), string(secret.Data["password"]))
				response, err := ironic.Do(request)
				if err != nil {
					break
				}
				if response.Body.Close(); response.StatusCode == http.StatusNoContent {
					*count++
				}
			}
		}
		return nil
	}
}
