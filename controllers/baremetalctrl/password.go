package baremetalctrl

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/controllers"
)

// secretSuffix follows a server's name in that of its lease's Secret.
const secretSuffix = "-proxy"

func (t *turn) secretKey(loan v1alpha1.Loan) types.NamespacedName {
	return types.NamespacedName{Namespace: loan.Pool.Namespace, Name: t.def.Name + secretSuffix}
}

// keepSecret sees that the tenant has the lease's password, and issues a new
// one if not. It never takes one from the tenant.
//
// The Secret is written before the hash, so that a namespace that is being
// deleted, and takes no new Secret, leaves Ironic's password valid.
func (t *turn) keepSecret(ctx context.Context) (err error) {
	lease := t.def.Status.Lease
	key := t.secretKey(lease.Loan)
	var found *credentials
	if lease.PasswordHash != "" || t.broker.secrets.version(ctx, key) != "" {
		if found, err = t.broker.secrets.get(ctx, key); err != nil {
			return err
		}
	}
	valid := found != nil && found.username == username(lease) && baremetal.HashPassword(found.password) == lease.PasswordHash
	switch {
	case found == nil:
	case valid && found.lease == lease.ID:
		return nil
	case !valid && (found.lease != lease.ID || found.deleting):
		return fmt.Errorf("the Secret %s %w", key.Name, errNameConflict)
	}

	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	password := newPassword()
	fill := func() {
		if secret.Annotations = map[string]string{baremetal.LeaseAnnotation: lease.ID}; !valid {
			secret.Data = map[string][]byte{usernameKey: []byte(username(lease)), passwordKey: []byte(password)}
		}
	}
	if found == nil {
		fill()
		err = t.Create(ctx, secret)
	} else {
		secret.ResourceVersion = found.version
		_, err = controllers.Patch(ctx, t.Client, secret, fill)
	}
	if err != nil {
		return err
	}
	if t.broker.secrets.note(secret); !valid {
		t.broker.issued.Store(t.def.Name, issue{lease.ID, baremetal.HashPassword(password)})
		t.broker.admit(t.def.Name, lease, t.bmc)
	}
	return nil
}

func newPassword() string {
	var bits [32]byte
	rand.Read(bits[:])
	return hex.EncodeToString(bits[:])
}

func (t *turn) deleteSecret(ctx context.Context, loan v1alpha1.Loan) error {
	key := t.secretKey(loan)
	found, err := t.broker.secrets.get(ctx, key)
	if found == nil || found.lease != loan.ID || found.deleting {
		return err
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	return client.IgnoreNotFound(t.Delete(ctx, secret, client.Preconditions{UID: &found.uid}))
}
