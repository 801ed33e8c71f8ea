package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

// space is set aside for benchmarks by RFC 2544.
var space = netip.MustParsePrefix("198.18.0.0/15")

// A rig is the servers, the meter in front of them, and the operator.
type rig struct {
	meter
	report func(name string, claims int, c cost, remark string)

	plane *controllertest.ControlPlane
	// direct goes past the meter; metered and meteredClient go through it.
	direct, metered *netboxapi.Client
	meteredClient   client.Client
	version         string

	command, env []string
	dir          string
	operator     *exec.Cmd
	closers      []func()
	// namespace is new for every load.
	namespace string
}

func newRig(ctx context.Context, command []string) (r *rig, err error) {
	r = &rig{command: command, plane: &controllertest.ControlPlane{CRDs: crd.FS, AddToScheme: v1.AddToScheme}}
	if r.dir, err = os.MkdirTemp("", "netclaim-bench"); err != nil {
		return r, err
	}
	if err := r.connectNetBox(ctx); err != nil {
		return r, err
	}
	return r, r.startKubernetes()
}

func (r *rig) connectNetBox(ctx context.Context) (err error) {
	address, token := os.Getenv("NETBOX_TEST_URL"), os.Getenv("NETBOX_TEST_TOKEN")
	if address == "" {
		sim := netboxtest.NewServer(netboxtest.Options{})
		r.closers = append(r.closers, sim.Close)
		address, token, r.version = sim.URL, netboxtest.Token, "simulator of "
	}
	proxy, err := r.proxy(address, &http.Transport{DisableKeepAlives: true}, r.netbox)
	if err != nil {
		return err
	}
	proxy.Start()
	r.closers = append(r.closers, proxy.Close)
	r.env = append(r.env, "NETBOX_HOST="+proxy.Listener.Addr().String(), "HTTPS_ENABLE=false", "AUTH_TOKEN="+token)
	if r.direct, err = netboxapi.New(address, token, netboxapi.Options{Timeout: patience}); err != nil {
		return err
	}
	if r.metered, err = netboxapi.New(proxy.URL, token, netboxapi.Options{Timeout: patience}); err != nil {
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

func (r *rig) startKubernetes() error {
	if err := r.plane.Start(); err != nil {
		return err
	}
	transport, err := rest.TransportFor(r.plane.Config)
	if err != nil {
		return err
	}
	var proxy *httptest.Server
	if proxy, err = r.proxy(r.plane.Config.Host, transport, r.kubernetes); err != nil {
		return err
	}
	proxy.EnableHTTP2 = true
	proxy.StartTLS()
	r.closers = append(r.closers, proxy.Close, proxy.CloseClientConnections)
	config := &rest.Config{Host: proxy.URL, QPS: -1, TLSClientConfig: rest.TLSClientConfig{Insecure: true}}
	if r.meteredClient, err = client.New(config, client.Options{Scheme: r.plane.Client.Scheme()}); err != nil {
		return err
	}
	path := filepath.Join(r.dir, "kubeconfig")
	r.env = append(r.env, "KUBECONFIG="+path, "POD_NAMESPACE=default")
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"bench": {Server: proxy.URL, InsecureSkipTLSVerify: true}},
		Contexts:       map[string]*clientcmdapi.Context{"bench": {Cluster: "bench"}},
		CurrentContext: "bench",
	}, path)
}

func (r *rig) close() error {
	r.stopOperator()
	for _, closer := range slices.Backward(r.closers) {
		closer()
	}
	return errors.Join(r.plane.Stop(), os.RemoveAll(r.dir))
}

func (r *rig) startOperator() error {
	r.operator = exec.Command(r.command[0], slices.Concat(r.command[1:], []string{"--health-probe-bind-address=0", "--zap-log-level=error"})...)
	r.operator.Env, r.operator.Stderr = r.env, os.Stderr
	return r.operator.Start()
}

func (r *rig) stopOperator() {
	if r.operator != nil && r.operator.Process != nil {
		_ = r.operator.Process.Kill() // it may have ended by itself
		_ = r.operator.Wait()
	}
	r.operator = nil
}

// peakMemory reads the operator's peak resident size, which only Linux offers.
func (r *rig) peakMemory() string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.operator.Process.Pid))
	m := regexp.MustCompile(`VmHWM:\s+(\d+)`).FindSubmatch(status)
	if m == nil {
		return "memory unknown"
	}
	kib, _ := strconv.Atoi(string(m[1]))
	return fmt.Sprintf("%d MiB", kib/1024)
}

func (r *rig) objects(ctx context.Context, kind netbox.Kind) ([]netbox.Object, error) {
	found, err := r.direct.List(ctx, kind, netbox.Query{Inside: []netip.Prefix{space}, Brief: true})
	return slices.DeleteFunc(found, func(o netbox.Object) bool { return !space.Contains(o.Value.Addr()) }), err
}

// prepare creates the namespace and the parent, and returns the parent's ID.
func (r *rig) prepare(ctx context.Context) (int64, error) {
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "load-"}}
	if err := r.plane.Client.Create(ctx, ns); err != nil {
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
func (r *rig) reset(ctx context.Context) error {
	r.stopOperator()
	var errs []error
	strip := client.RawPatch("application/merge-patch+json", []byte(`{"metadata":{"finalizers":null}}`))
	for kind, f := range families {
		for _, name := range []string{f.child + "Claim", f.child} {
			items, err := r.list(ctx, name)
			errs = append(errs, err, each(len(items), func(i int) error {
				return errors.Join(client.IgnoreNotFound(r.plane.Client.Patch(ctx, &items[i], strip)),
					client.IgnoreNotFound(r.plane.Client.Delete(ctx, &items[i])))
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

// each calls f for 0 to n-1, as concurrently as helps.
func each(n int, f func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(64)
	for i := range n {
		group.Go(func() error { return f(i) })
	}
	return group.Wait()
}
