// Package rig measures an operator from the outside. It starts a
// kube-apiserver, runs the operator's binary against it, and counts and times
// the requests in proxies.
package rig

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"text/tabwriter"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/controllers/controllertest"
)

// A Rig is the control plane, the meter in front of it, and the operator.
type Rig struct {
	meter
	// Plane's client goes past the meter; Metered, for floors, goes through it.
	Plane   *controllertest.ControlPlane
	Metered client.Client
	// Command and Env start the operator, which sees no other variables.
	Command, Env []string
	// Dir is a folder that is removed at the end.
	Dir string

	scale      float64
	only       *regexp.Regexp
	table      *tabwriter.Writer
	hasBackend bool
	operator   *exec.Cmd
	closers    []func()
}

func (r *Rig) start() (err error) {
	if r.Dir, err = os.MkdirTemp("", "netclaim-bench"); err != nil {
		return err
	}
	if err := r.Plane.Start(); err != nil {
		return err
	}
	transport, err := rest.TransportFor(r.Plane.Config)
	if err != nil {
		return err
	}
	proxy, err := r.proxy(r.Plane.Config.Host, transport, r.kubernetes)
	if err != nil {
		return err
	}
	proxy.EnableHTTP2 = true
	proxy.StartTLS()
	r.closers = append(r.closers, proxy.Close, proxy.CloseClientConnections)
	config := &rest.Config{Host: proxy.URL, QPS: -1, TLSClientConfig: rest.TLSClientConfig{Insecure: true}}
	if r.Metered, err = client.New(config, client.Options{Scheme: r.Plane.Client.Scheme()}); err != nil {
		return err
	}
	path := filepath.Join(r.Dir, "kubeconfig")
	r.Env = append(r.Env, "KUBECONFIG="+path, "POD_NAMESPACE=default")
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"bench": {Server: proxy.URL, InsecureSkipTLSVerify: true}},
		Contexts:       map[string]*clientcmdapi.Context{"bench": {Cluster: "bench"}},
		CurrentContext: "bench",
	}, path)
}

// Proxy returns a URL whose requests go on to a backend, and count.
func (r *Rig) Proxy(target string, transport http.RoundTripper) (string, error) {
	proxy, err := r.proxy(target, transport, r.backend)
	if err != nil {
		return "", err
	}
	proxy.Start()
	r.AtEnd(proxy.Close)
	return proxy.URL, nil
}

// AtEnd has f called when the driver ends, before those that came earlier.
func (r *Rig) AtEnd(f func()) { r.closers = append(r.closers, f) }

func (r *Rig) close() error {
	r.StopOperator()
	for _, closer := range slices.Backward(r.closers) {
		closer()
	}
	return errors.Join(r.Plane.Stop(), os.RemoveAll(r.Dir))
}

// StartOperator starts a new process of the operator.
func (r *Rig) StartOperator() error {
	r.operator = exec.Command(r.Command[0], slices.Concat(r.Command[1:], []string{"--health-probe-bind-address=0", "--zap-log-level=error"})...)
	r.operator.Env, r.operator.Stderr = r.Env, os.Stderr
	return r.operator.Start()
}

// StopOperator kills the operator, if it runs.
func (r *Rig) StopOperator() {
	if r.operator != nil && r.operator.Process != nil {
		_ = r.operator.Process.Kill() // it may have ended by itself
		_ = r.operator.Wait()
	}
	r.operator = nil
}

// PeakMemory reads the operator's peak resident size, which only Linux offers.
func (r *Rig) PeakMemory() string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.operator.Process.Pid))
	m := regexp.MustCompile(`VmHWM:\s+(\d+)`).FindSubmatch(status)
	if m == nil {
		return "memory unknown"
	}
	kib, _ := strconv.Atoi(string(m[1]))
	return fmt.Sprintf("%d MiB", kib/1024)
}
