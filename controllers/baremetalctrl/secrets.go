package baremetalctrl

import (
	"context"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal"
)

const (
	usernameKey = "username"
	passwordKey = "password"
)

// secrets reads Secrets without caching all of the cluster's. The cache has
// their metadata alone, which tells when one that we have read has changed.
type secrets struct {
	cache, live client.Reader
	read        sync.Map // of *credentials, by types.NamespacedName
}

// credentials are what we keep of a Secret.
type credentials struct {
	uid                types.UID
	version, lease     string
	username, password string
	deleting           bool
}

// version returns the cache's version of a Secret, or "".
func (s *secrets) version(ctx context.Context, key types.NamespacedName) string {
	cached := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
	if s.cache.Get(ctx, key, cached, client.UnsafeDisableDeepCopy) != nil {
		return ""
	}
	return cached.ResourceVersion
}

// get returns nil for a Secret that does not exist.
func (s *secrets) get(ctx context.Context, key types.NamespacedName) (*credentials, error) {
	if stored, ok := s.read.Load(key); ok {
		known := stored.(*credentials)
		if known.version == s.version(ctx, key) {
			return known, nil
		}
	}
	if len(validation.IsDNS1123Subdomain(key.Name)) > 0 { // the client would refuse to ask for some
		return nil, nil
	}
	var secret corev1.Secret
	if err := s.live.Get(ctx, key, &secret); err != nil {
		s.read.Delete(key)
		return nil, client.IgnoreNotFound(err)
	}
	return s.note(&secret), nil
}

// note trims the values as Metal3 does, since a file usually ends in a newline.
func (s *secrets) note(secret *corev1.Secret) *credentials {
	c := &credentials{
		uid: secret.UID, version: secret.ResourceVersion, lease: secret.Annotations[baremetal.LeaseAnnotation], deleting: secret.DeletionTimestamp != nil,
		username: strings.TrimSpace(string(secret.Data[usernameKey])), password: strings.TrimSpace(string(secret.Data[passwordKey])),
	}
	s.read.Store(client.ObjectKeyFromObject(secret), c)
	return c
}

// changed drops what we read of another version, or of a Secret that is gone.
func (s *secrets) changed(ctx context.Context, key types.NamespacedName) {
	if stored, ok := s.read.Load(key); ok && stored.(*credentials).version != s.version(ctx, key) {
		s.read.CompareAndDelete(key, stored)
	}
}
