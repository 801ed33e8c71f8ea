package baremetalctrl_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr/funcr"
	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	"github.com/stmcginnis/gofish"
	schema "github.com/stmcginnis/gofish/redfish"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/baremetal/redfish"
	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/controllers/baremetalctrl"
	"github.com/netclaim/netclaim/internal/ctrltest"
	"github.com/netclaim/netclaim/internal/testkit"
)

// A transcript collects text from many goroutines.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// serveTLS runs a broker that logs everything, and returns a client for its
// proxy, which is known as localhost and so shares no name with the BMC.
func (f *fixture) serveTLS(logs io.Writer) *http.Client {
	t := f.t
	certificate, key, err := cert.GenerateSelfSignedCertKey("localhost", nil, nil)
	testkit.Must(t, err)
	pair, err := tls.X509KeyPair(certificate, key)
	testkit.Must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	proxy := redfish.NewProxy(redfish.Options{})
	f.opts.ProxyAddress = strings.Replace(listener.Addr().String(), "127.0.0.1", "localhost", 1)
	f.opts.Serve = func(ctx context.Context) error {
		return proxy.Serve(ctx, listener, &tls.Config{Certificates: []tls.Certificate{pair}})
	}
	mgr, err := manager.New(ctrltest.ShippedUser(t, plane, "baremetal/role.yaml"), manager.Options{
		Scheme: runtime.NewScheme(), Metrics: metricsserver.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
		Cache:  cache.Options{DefaultNamespaces: map[string]cache.Config{f.broker: {}, f.tenant: {}}},
		Logger: funcr.New(func(_, line string) { fmt.Fprintln(logs, line) }, funcr.Options{Verbosity: 5}),
	})
	testkit.Must(t, err)
	testkit.Must(t, baremetalctrl.Setup(mgr, proxy, f.opts))
	ended := make(chan error, 1)
	go func() { ended <- mgr.Start(t.Context()) }()
	t.Cleanup(func() { testkit.Must(t, <-ended) })
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
}

func TestNothingThatATenantReadsOrWeLogNamesTheBMC(t *testing.T) {
	f := setup(t, 2)
	var logs, replies, objects transcript
	https := f.serveTLS(&logs)
	snapshot := func() {
		for _, list := range []client.ObjectList{&v1alpha1.PooldefList{}, &metal3.BareMetalHostList{}, &corev1.SecretList{}, &corev1.EventList{}} {
			testkit.Must(t, plane.Client.List(t.Context(), list, client.InNamespace(f.tenant)))
			testkit.Must(t, json.NewEncoder(&objects).Encode(list))
			if secrets, ok := list.(*corev1.SecretList); ok {
				for _, secret := range secrets.Items {
					fmt.Fprintf(&objects, "%s\n", secret.Data)
				}
			}
		}
	}
	p, secret := f.served(2), get(f, f.secretOf("s1"))
	address, err := baremetal.ParseAddress(get(f, f.host("s1")).Spec.BMC.Address)
	testkit.Must(t, err)
	api, err := gofish.Connect(gofish.ClientConfig{
		Endpoint: "https://" + address.Host, Username: string(secret.Data["username"]), Password: string(secret.Data["password"]),
		HTTPClient: https, DumpWriter: &replies,
	})
	testkit.Must(t, err)
	powerOn := func() error {
		system, err := schema.GetComputerSystem(api, address.System)
		if err != nil {
			return err
		}
		_, err = system.ManagedBy()
		return errors.Join(err, system.Reset(schema.OnResetType))
	}
	testkit.Must(t, powerOn())
	testkit.Equal(t, true, f.bmc.System("1").On)
	snapshot()

	// Now all goes wrong, and the BMC tells what it should not.
	f.bmc.SetFault(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Location", f.bmc.URL+"/login")
		http.Error(w, fmt.Sprintf("at %s, the password is %s", f.bmc.URL, redfishtest.Password), http.StatusInternalServerError)
	})
	testkit.Fails(t, powerOn(), nil, "500")
	f.patch(f.server("s2"), fmt.Sprintf(`{"spec":{"bmc":{"address":"redfish://root:%s@127.0.0.1/redfish/v1/Systems/2"}}}`, redfishtest.Password))
	f.await(p, "HostUnavailable")
	snapshot()
	f.patch(f.server("s2"), fmt.Sprintf(`{"spec":{"bmc":{"address":%q,"caBundle":null}}}`, f.bmc.Address("2")))
	f.scale(p, 1)
	f.await(f.server("s2"), "BMCError", "not trusted")
	f.bmc.SetFault(nil)
	f.bmc.SetPassword("rotated")
	testkit.Fails(t, powerOn(), nil, "502")
	f.await(f.server("s1"), "BMCUnauthorized")
	f.delete(p)
	f.await(f.server("s1"), "BMCError")
	testkit.Fails(t, powerOn(), nil, "401")
	f.until(p, func() bool { snapshot(); return strings.Contains(objects.String(), `"type":"Warning"`) })

	// Each transcript must show that it caught the places where a leak would be.
	testkit.Contains(t, replies.String(), "ConsoleURL", "the password is")
	testkit.Contains(t, objects.String(), "HostUnavailable", address.Host, string(secret.Data["password"]))
	testkit.Contains(t, logs.String(), "BMCError", "BMCUnauthorized", "spec.bmc.address")
	for name, seen := range map[string]*transcript{"replies": &replies, "objects": &objects, "logs": &logs} {
		for line := range strings.Lines(seen.String()) {
			if strings.Contains(line, redfishtest.Password) || strings.Contains(line, redfishtest.Username) || strings.Contains(line, "127.0.0.1") {
				t.Errorf("the %s have: %s", name, line)
			}
		}
	}
	testkit.Equal(t, false, strings.Contains(logs.String(), string(secret.Data["password"])))
}
