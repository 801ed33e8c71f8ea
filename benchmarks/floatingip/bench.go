package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/floatingip/neutron"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
	"github.com/netclaim/netclaim/internal/openstacklab"
	"github.com/netclaim/netclaim/internal/transport"
)

// A bench is the rig and a cloud.
type bench struct {
	*rig.Rig
	openstacklab.Cloud
	title           string
	public, private floatingip.Network
	// direct goes past the meter, and metered through it.
	direct, metered *neutron.Client
	// firstCall is when Neutron was first called since it was last reset.
	firstCall atomic.Pointer[time.Time]

	// load is the current one's name, which its namespace, Set and role have too.
	load  string
	ports []floatingip.Port
}

func (b *bench) connect() error {
	var neutronURL string
	if openstacklab.Available() {
		project := openstacklab.New()
		b.Cloud, b.title, neutronURL = project, "real Neutron", project.NeutronURL
	} else {
		// Few clouds allow pages that are larger.
		sim := neutrontest.NewServer(neutrontest.Options{MaxPageSize: 1000})
		b.AtEnd(sim.Close)
		b.Cloud, b.title, neutronURL = sim, "simulator", sim.NeutronURL()
	}
	// RFC 2544 sets this range aside for benchmarks.
	b.public, b.private = b.AddExternalNetwork("public", "198.18.0.0/15"), b.AddNetwork("private", "10.0.0.0/16")
	b.AddRouter(b.public, b.private)

	base := &http.Transport{MaxIdleConnsPerHost: 64}
	metered, err := b.Proxy(neutronURL, transport.Func(func(r *http.Request) (*http.Response, error) {
		b.firstCall.CompareAndSwap(nil, new(time.Now()))
		return base.RoundTrip(r)
	}))
	if err != nil {
		return err
	}
	authURL, err := b.redirect(neutronURL, metered)
	if err != nil {
		return err
	}
	b.Env = append(append(b.Env, b.Environ()...), "OS_AUTH_URL="+authURL)
	if b.direct, err = dial(b.Getenv); err != nil {
		return err
	}
	b.metered, err = dial(openstacklab.Getenv(b.Env...))
	return err
}

func dial(getenv func(string) string) (*neutron.Client, error) {
	config, err := neutron.FromEnv(getenv)
	if err != nil {
		return nil, err
	}
	config.Timeout = rig.Patience
	return neutron.New(config)
}

// redirect returns the URL of a Keystone whose catalog has another Neutron.
func (b *bench) redirect(from, to string) (string, error) {
	keystone, err := url.Parse(strings.TrimSuffix(b.Getenv("OS_AUTH_URL"), "/v3"))
	if err != nil {
		return "", err
	}
	server := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(keystone) },
		ModifyResponse: func(r *http.Response) error {
			defer r.Body.Close()
			body, err := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(from), []byte(to))))
			r.Header.Del("Content-Length")
			return err
		},
	})
	b.AtEnd(server.Close)
	return server.URL + "/v3", nil
}

// prepare makes a load's namespace and the ports of its servers.
func (b *bench) prepare(ctx context.Context, load string, n int) error {
	b.load, b.ports = load, nil
	for i := range n {
		b.ports = append(b.ports, b.AddPort(b.private, b.nodeName(i)))
	}
	return b.Plane.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: load}})
}

func (b *bench) nodeName(i int) string { return fmt.Sprintf("%s-%05d", b.load, i) }

func (b *bench) addNode(ctx context.Context, i int, role string) error {
	return b.Plane.Client.Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: b.nodeName(i), Labels: map[string]string{"node-role.kubernetes.io/" + role: ""}},
		Spec:       corev1.NodeSpec{ProviderID: "openstack:///" + b.nodeName(i)},
	})
}

func (b *bench) newSet() *v1beta1.FloatingIPSet {
	return &v1beta1.FloatingIPSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: b.load, Name: b.load},
		Spec:       v1beta1.FloatingIPSetSpec{NodeSelector: map[string]string{"role": b.load}, Allocation: v1beta1.Allocation{Network: b.public.Name}},
	}
}

// serves reports whether the Set is Ready with n nodes.
func (b *bench) serves(ctx context.Context, n int) func() bool {
	return func() bool {
		set := b.newSet()
		return b.Plane.Client.Get(ctx, client.ObjectKeyFromObject(set), set) == nil && conditions.IsReady(set) && len(set.Status.Nodes) == n
	}
}

// holds fails unless Neutron has n addresses, all attached.
func (b *bench) holds(ctx context.Context, n int) error {
	all, err := b.direct.Addresses(ctx)
	attached := 0
	for _, a := range all {
		if a.At.PortID != "" {
			attached++
		}
	}
	if err == nil && (len(all) != n || attached != n) {
		return fmt.Errorf("there are %d addresses, %d of them attached; want %d", len(all), attached, n)
	}
	return err
}
