package clusterapictrl

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/internal/transport"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/ipam/clusterapi"
	"github.com/netclaim/netclaim/netbox/netboxapi"
)

// A link is a NetBox pool's connection, and what is known through it.
type link struct {
	source atomic.Pointer[clusterapi.Source]
	last   atomic.Pointer[check]
	// confirmed has, by name, the address that NetBox is known to have for a claim.
	confirmed sync.Map
	// inTheWay has the names whose lost addresses hold up a new claim.
	inTheWay sync.Map

	mu          sync.Mutex // held while connecting
	credentials credentials
}

type credentials struct{ url, token, ca string }

// A check is the outcome of preparing one generation of a pool.
type check struct {
	pool      *clusterapi.Pool
	source    *clusterapi.Source
	inventory clusterapi.Inventory
	err       error
	at        time.Time
	took      time.Duration
}

// current returns the last check, which at first is zero.
func (l *link) current() check {
	if c := l.last.Load(); c != nil {
		return *c
	}
	return check{}
}

func (c check) ready(pool *pool) bool { return c.pool == pool.Pool && c.err == nil }

// connect returns the pool's source, a new one if its Secret has changed.
func (p *provider) connect(ctx context.Context, pool *pool) (source *clusterapi.Source, err error) {
	l, backend := pool.link, p.backend
	l.mu.Lock()
	defer l.mu.Unlock()
	var now credentials
	if pool.Key.Namespace != "" {
		if now, err = p.readSecret(ctx, pool); err != nil {
			return nil, err
		}
	}
	if source = l.source.Load(); source != nil && now == l.credentials {
		return source, nil
	}
	if pool.Key.Namespace != "" {
		opts := p.opts.NetBox
		if opts.TLS = nil; now.ca != "" {
			opts.TLS, err = transport.Trust("the CA bundle", []byte(now.ca))
		}
		if err == nil {
			backend, err = netboxapi.New(now.url, now.token, opts)
		}
		if err != nil {
			return nil, fmt.Errorf("in Secret %s, %w", pool.NetBox.SecretName, err)
		}
	} else if backend == nil {
		return nil, errors.New("a GlobalIPPool uses the controller's NetBox, and it has none; start it with NETBOX_HOST and AUTH_TOKEN")
	}
	if source, err = clusterapi.NewSource(backend, &p.book, pool.Pool, p.opts.Grace); err == nil {
		l.credentials = now
		l.source.Store(source)
	}
	return source, err
}

// readSecret also marks the Secret to move with the pool and to outlast it.
// Secrets are not cached, so the role needs no right to list them.
func (p *provider) readSecret(ctx context.Context, pool *pool) (credentials, error) {
	name := secretOf(pool.obj)
	secret, err := get[*corev1.Secret](ctx, p.live, name)
	if err != nil {
		return credentials{}, err
	} else if secret == nil {
		return credentials{}, fmt.Errorf("there is no Secret %s; create it with the keys %s and %s", name, v1alpha1.SecretURLKey, v1alpha1.SecretTokenKey)
	}
	value := func(key string) string { return strings.TrimSpace(string(secret.Data[key])) }
	for _, key := range []string{v1alpha1.SecretURLKey, v1alpha1.SecretTokenKey} {
		if value(key) == "" {
			return credentials{}, fmt.Errorf("the key %s of Secret %s is missing or empty", key, name)
		}
	}
	_, err = controllers.Patch(ctx, p.client, secret, func() {
		if secret.DeletionTimestamp == nil && pool.obj.GetDeletionTimestamp() == nil {
			metav1.SetMetaDataLabel(&secret.ObjectMeta, moveLabel, secret.Labels[moveLabel])
			controllerutil.AddFinalizer(secret, secretFinalizer(pool.obj))
		}
	})
	return credentials{value(v1alpha1.SecretURLKey), value(v1alpha1.SecretTokenKey), value(v1alpha1.SecretCAKey)}, err
}

// freeSecret lets go of the Secret of a deleted pool.
func (p *provider) freeSecret(ctx context.Context, obj poolObject) error {
	if obj.GetNamespace() == "" {
		return nil
	}
	secret, err := get[*corev1.Secret](ctx, p.live, secretOf(obj))
	if secret != nil {
		_, err = controllers.Patch(ctx, p.client, secret, func() { controllerutil.RemoveFinalizer(secret, secretFinalizer(obj)) })
	}
	return client.IgnoreNotFound(err)
}

func secretOf(obj poolObject) clusterapi.Name {
	spec, _ := obj.Parts()
	return clusterapi.Name{Namespace: obj.GetNamespace(), Name: strings.TrimSpace(spec.NetBox.SecretName)}
}

// secretFinalizer differs for each pool, so that pools can share a Secret.
func secretFinalizer(obj poolObject) string {
	return fmt.Sprintf("%s-%.8x", v1alpha1.PoolFinalizer, sha256.Sum256([]byte(obj.GetName())))
}
