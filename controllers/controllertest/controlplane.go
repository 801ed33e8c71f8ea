// Package controllertest runs controllers against a real kube-apiserver,
// counts their writes, and crashes them after each one.
//
// It needs kube-apiserver and etcd in the folder that KUBEBUILDER_ASSETS
// names. It never reads a kubeconfig.
package controllertest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// ErrNoBinaries means that there is no control plane to start.
var ErrNoBinaries = errors.New("KUBEBUILDER_ASSETS must name a folder with kube-apiserver and etcd; `make test` or setup-envtest gets them")

// A ControlPlane is a kube-apiserver and etcd on loopback. In place of the
// garbage collector, it deletes in the background the custom resources whose
// owners are custom resources that do not exist.
//
// Declare one for a package, have each test call [ControlPlane.Require], and
// call [ControlPlane.Stop] in TestMain.
type ControlPlane struct {
	// CRDs holds the definitions to install, as *.yaml files at its root.
	CRDs fs.FS
	// MoreCRDs holds further folders like it.
	MoreCRDs []fs.FS
	// ModuleCRDs names definitions in the Go modules that the program depends
	// on: for each module, patterns of its files. It needs the go command.
	ModuleCRDs map[string][]string
	// AddToScheme, if set, adds their Go types to Client's scheme.
	AddToScheme func(*runtime.Scheme) error

	// Config, Kubeconfig and Client are an administrator's, once it has
	// started. Client has no cache.
	Config     *rest.Config
	Kubeconfig []byte
	Client     client.WithWatch

	once   sync.Once
	users  sync.Mutex // envtest cannot add two at once
	err    error
	env    *envtest.Environment
	cancel context.CancelFunc
}

// Start starts the control plane on its first call.
func (p *ControlPlane) Start() error {
	p.once.Do(func() { p.err = p.start() })
	return p.err
}

// Require starts the control plane or ends the test. Without binaries the test
// is skipped, unless NETCLAIM_REAL is 1.
func (p *ControlPlane) Require(t testing.TB) {
	t.Helper()
	switch err := p.Start(); {
	case errors.Is(err, ErrNoBinaries) && os.Getenv("NETCLAIM_REAL") != "1":
		t.Skip(err)
	case err != nil:
		t.Fatal(err)
	}
}

// Stop ends the control plane, if it has started.
func (p *ControlPlane) Stop() error {
	if p.env == nil {
		return nil
	}
	p.cancel()
	return p.env.Stop()
}

// Restart stops the kube-apiserver of a started control plane, leaves it down
// for a while, and returns once a new one is healthy. The address, the users and
// the data stay.
func (p *ControlPlane) Restart(down time.Duration) error {
	server := p.env.ControlPlane.GetAPIServer()
	// Stop removes the certificates, and so in the end their copy too.
	kept, err := os.MkdirTemp("", "netclaim-apiserver")
	if err != nil {
		return err
	}
	if err := os.CopyFS(kept, os.DirFS(server.CertDir)); err != nil {
		return errors.Join(err, os.RemoveAll(kept))
	}
	_ = server.Stop() // one that is slow to stop is killed, which is as good
	server.CertDir = kept
	time.Sleep(down)
	return server.Start()
}

func (p *ControlPlane) start() error {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		return ErrNoBinaries
	}
	log.SetLogger(logr.Discard()) // no effect if the program has set one
	crds, err := p.readCRDs()
	if err != nil {
		return err
	}
	scheme := runtime.NewScheme()
	adders := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme)
	if p.AddToScheme != nil {
		adders.Register(p.AddToScheme)
	}
	if err := adders.AddToScheme(scheme); err != nil {
		return err
	}

	var ctx context.Context
	ctx, p.cancel = context.WithCancel(context.Background())
	p.env = &envtest.Environment{CRDs: crds, UseExistingCluster: new(false), ControlPlaneStartTimeout: 2 * time.Minute}
	// As on OpenShift, blocking an owner's deletion then needs a permission.
	p.env.ControlPlane.GetAPIServer().Configure().Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")
	// It then stops without waiting a minute for the watches to end.
	p.env.ControlPlane.GetAPIServer().Configure().Set("shutdown-send-retry-after", "true")
	if p.Config, err = p.env.Start(); err != nil {
		return fmt.Errorf("starting the control plane: %w", err)
	}
	p.Config.QPS, p.Kubeconfig = -1, p.env.KubeConfig
	if p.Client, err = client.NewWithWatch(p.Config, client.Options{Scheme: scheme}); err != nil {
		return err
	}
	return collectGarbage(ctx, p.Config, crds)
}

// Namespace creates a namespace for one test and returns its name.
func (p *ControlPlane) Namespace(t testing.TB) string {
	t.Helper()
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	if err := p.Client.Create(t.Context(), ns); err != nil {
		t.Fatal(err)
	}
	return ns.Name
}

// User is [ControlPlane.NewUser] for a test, which it ends on an error.
func (p *ControlPlane) User(t testing.TB, roles []byte) *envtest.AuthenticatedUser {
	t.Helper()
	user, err := p.NewUser(t.Context(), roles)
	if err != nil {
		t.Fatal(err)
	}
	return user
}

// NewUser returns a new user who may do only what the roles in a YAML file
// allow, in every namespace.
func (p *ControlPlane) NewUser(ctx context.Context, roles []byte) (*envtest.AuthenticatedUser, error) {
	docs, err := Decode[rbacv1.ClusterRole](roles)
	if err != nil {
		return nil, err
	}
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	for _, doc := range docs {
		role.Rules = append(role.Rules, doc.Rules...)
	}
	if err := p.Client.Create(ctx, role); err != nil {
		return nil, err
	}
	if err := p.Client.Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: role.Name},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: role.Name}},
	}); err != nil {
		return nil, err
	}
	p.users.Lock()
	defer p.users.Unlock()
	return p.env.AddUser(envtest.User{Name: role.Name}, &rest.Config{QPS: -1})
}
