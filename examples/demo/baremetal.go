package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/baremetal/redfish"
	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/config/samples"
	"github.com/netclaim/netclaim/controllers/baremetalctrl"
	"github.com/netclaim/netclaim/controllers/controllertest"
	metal3crds "github.com/netclaim/netclaim/internal/metal3"
)

var baremetalPart = part{name: "baremetal", crds: metal3crds.CRDs, addToScheme: baremetalctrl.AddToScheme, run: func(ctx context.Context, s *stage) error {
	bmc := redfishtest.NewServer(redfishtest.Options{Systems: 2})
	s.atEnd(bmc.Close)
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}

	// This is all that an operator needs to embed the controllers.
	proxy := redfish.NewProxy(redfish.Options{})
	if err := s.start(func(mgr manager.Manager) error {
		return baremetalctrl.Setup(mgr, proxy, baremetalctrl.Options{
			Namespace: "inventory", ProxyAddress: listener.Addr().String(),
			Serve: func(ctx context.Context) error {
				return proxy.Serve(ctx, listener, &tls.Config{Certificates: []tls.Certificate{pair}})
			},
		})
	}); err != nil {
		return err
	}
	s.suggest("kubectl -n acme scale pooldef web --replicas=2")
	s.suggest("kubectl get -A baremetaldefs,pooldefs,baremetalhosts")

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	https := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	return baremetalTour{s.Client, bmc, https}.run(ctx)
}}

// A baremetalTour does what an administrator, a tenant and Ironic would do.
type baremetalTour struct {
	client client.Client
	bmc    *redfishtest.Server
	https  *http.Client
}

func (t baremetalTour) run(ctx context.Context) error {
	fmt.Println("Applying config/samples/baremetal.yaml, with a simulated BMC:")
	if err := t.apply(ctx); err != nil {
		return err
	}
	if err := t.scale(ctx, 1, "Leased"); err != nil {
		return err
	}
	fmt.Println("\nAsking for more than the quota:")
	if err := t.scale(ctx, 3, baremetal.ReasonQuotaExceeded); err != nil {
		return err
	}

	var host metal3.BareMetalHost
	var secret corev1.Secret
	if err := errors.Join(
		t.client.Get(ctx, client.ObjectKey{Namespace: "acme", Name: "rack1-01"}, &host),
		t.client.Get(ctx, client.ObjectKey{Namespace: "acme", Name: host.Spec.BMC.CredentialsName}, &secret),
	); err != nil {
		return err
	}
	fmt.Printf("\nThe BMC is at %s, but the tenant's BareMetalHost %s has:\n  %s\n  %s\n",
		t.bmc.URL, host.Name, host.Spec.BMC.Address, host.Annotations[baremetal.NetworkAnnotationKey])
	const powerOn = `POST Systems/1/Actions/ComputerSystem.Reset {"ResetType":"On"}`
	call := func(line string, want int) error { return t.call(ctx, &host, &secret, line, want) }
	fmt.Println("\nWith the lease's password:")
	if err := errors.Join(call(powerOn, http.StatusNoContent), call("GET Systems/2", http.StatusForbidden), call("GET AccountService", http.StatusForbidden)); err != nil {
		return err
	}
	fmt.Println("  the machine is on:", t.bmc.System("1").On)

	fmt.Println("\nGiving the hosts back:")
	if err := t.scale(ctx, 0, "Leased"); err != nil {
		return err
	}
	var server v1alpha1.Baremetaldef
	if err := until(ctx, func() bool {
		return t.client.Get(ctx, client.ObjectKey{Namespace: "inventory", Name: host.Name}, &server) == nil && server.Status.Phase == v1alpha1.Free
	}); err != nil {
		return fmt.Errorf("%s is not free (%w); its status is %+v", host.Name, err, server.Status)
	}
	err := call(powerOn, http.StatusUnauthorized)
	fmt.Println("  the machine is on:", t.bmc.System("1").On)
	return err
}

func (t baremetalTour) apply(ctx context.Context) error {
	objects, err := controllertest.Decode[unstructured.Unstructured](bytes.ReplaceAll(samples.Baremetal, []byte("https://127.0.0.1:8000"), []byte(t.bmc.URL)))
	for _, obj := range objects {
		if obj.GetKind() == "Baremetaldef" {
			err = errors.Join(err, unstructured.SetNestedField(obj.Object, string(t.bmc.CACert), "spec", "bmc", "caBundle"))
		}
		err = errors.Join(err, t.client.Create(ctx, obj))
	}
	return err
}

// scale sets the pool's size, waits for a reason and prints it.
func (t baremetalTour) scale(ctx context.Context, replicas int, reason string) error {
	pool := &v1alpha1.Pooldef{ObjectMeta: metav1.ObjectMeta{Namespace: "acme", Name: "web"}}
	if err := t.client.Patch(ctx, pool, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas))); err != nil {
		return err
	}
	var ready *metav1.Condition
	if err := until(ctx, func() bool {
		if t.client.Get(ctx, client.ObjectKeyFromObject(pool), pool) == nil {
			ready = conditions.Current(pool, conditions.Ready)
		}
		return ready != nil && ready.Reason == reason
	}); err != nil {
		return fmt.Errorf("the pool did not report %s (%w); its status is %+v", reason, err, pool.Status)
	}
	fmt.Printf("  replicas %d, hosts %v: %s\n", replicas, pool.Status.Hosts, ready.Message)
	return nil
}

// call sends "METHOD PATH BODY" to a host's BMC address.
func (t baremetalTour) call(ctx context.Context, host *metal3.BareMetalHost, secret *corev1.Secret, line string, want int) error {
	address, err := baremetal.ParseAddress(host.Spec.BMC.Address)
	if err != nil {
		return err
	}
	parts := append(strings.Fields(line), "")
	r, err := http.NewRequestWithContext(ctx, parts[0], "https://"+address.Host+"/redfish/v1/"+parts[1], strings.NewReader(parts[2]))
	if err != nil {
		return err
	}
	r.SetBasicAuth(string(secret.Data["username"]), string(secret.Data["password"]))
	resp, err := t.https.Do(r)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if fmt.Printf("  %-16s %s %s\n", resp.Status, parts[0], parts[1]); resp.StatusCode != want {
		return fmt.Errorf("%s: want status %d", line, want)
	}
	return nil
}
