package floatingipctrl

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
)

// A wish is what a FloatingIP, its Set and its Associates ask of its address.
type wish struct {
	floatingip.Claim
	// set is the FloatingIP's Set, if that exists. With stale, the owner
	// reference is to another Set of that name, or to none.
	set   *v1beta1.FloatingIPSet
	stale bool
	// holder is the Associate that Node comes from.
	holder *v1beta1.FloatingIPAssociate
	noNode bool
}

func (r *ReconcileFloatingIP) wishOf(ctx context.Context, fip *v1beta1.FloatingIP) (w wish, err error) {
	spec, status := fip.Spec, fip.Status
	setName, ref := floatingip.SetOf(fip)
	w.Claim = floatingip.Claim{
		Namespace: fip.Namespace, Name: fip.Name, Set: setName, Network: spec.Network, Subnet: spec.Subnet, Address: spec.Address,
		Retain: spec.ReclaimPolicy == v1beta1.Retain, ID: status.ID, PortID: status.PortID, PortNetwork: spec.PortNetwork,
	}
	if setName != "" {
		if w.set, err = get[*v1beta1.FloatingIPSet](ctx, r.client, fip.Namespace, setName); err != nil {
			return w, err
		}
		w.stale = ref != nil && (w.set == nil || w.set.UID != ref.UID)
	}
	node := tidy(spec.Node)
	switch {
	case w.set != nil:
		w.OnlyAttached, w.Vacate = true, node == ""
		w.Retain = w.Retain || w.set.Spec.ReclaimPolicy == v1beta1.Retain
	case node == "":
		if err := r.chooseHolder(ctx, fip, &w); err != nil {
			return w, err
		}
		if w.holder != nil {
			node, w.PortNetwork = tidy(w.holder.Spec.Node), w.holder.Spec.PortNetwork
		}
	}
	// The mere lack of an Associate detaches nothing: it may await its restore.
	w.Vacate = w.Vacate || status.Node != "" && status.Node != node
	if node != "" {
		w.Node, w.noNode, err = r.node(ctx, node)
	}
	return w, err
}

// forgetRestoredHolder drops a holder that the status brought from a backup. Its
// absence would look like its deletion, when it may be yet to be restored.
func forgetRestoredHolder(fip *v1beta1.FloatingIP) {
	if status := &fip.Status; status.Associate != "" && status.ObservedUID != fip.UID {
		status.Associate, status.AssociateGeneration, status.ObservedUID, status.Node = "", 0, "", ""
	}
}

func (r *ReconcileFloatingIP) node(ctx context.Context, name string) (_ *floatingip.Node, missing bool, _ error) {
	node, err := get[*corev1.Node](ctx, r.client, "", name)
	if node == nil {
		return &floatingip.Node{Name: name}, true, err
	}
	return new(floatingip.NodeOf(node)), false, nil
}

// chooseHolder picks one of the Associates that name the FloatingIP: the one
// that holds it, else the one on whose node it is, else the oldest.
func (r *ReconcileFloatingIP) chooseHolder(ctx context.Context, fip *v1beta1.FloatingIP, w *wish) error {
	var list v1beta1.FloatingIPAssociateList
	if err := r.client.List(ctx, &list, client.InNamespace(fip.Namespace), client.MatchingFields{holdersIndex: fip.Name}); err != nil {
		return err
	}
	var live []*v1beta1.FloatingIPAssociate
	for i := range list.Items {
		switch associate := &list.Items[i]; {
		case associate.DeletionTimestamp != nil:
			if err := r.recoverPort(ctx, fip, associate, w); err != nil {
				return err
			}
		case associate.Name == fip.Status.Associate:
			w.holder = associate
			return nil
		default:
			live = append(live, associate)
		}
	}
	w.Vacate = fip.Status.Associate != "" || len(live) == 0 && len(list.Items) > 0
	if len(live) == 0 {
		return nil
	}
	slices.SortFunc(live, floatingip.Older)
	if w.holder = live[0]; len(live) == 1 || fip.DeletionTimestamp != nil {
		return nil
	}
	address, err := r.cloud.Lookup(ctx, w.Claim)
	if err != nil || address.At.PortID == "" {
		return err
	}
	for _, associate := range live {
		node, _, err := r.node(ctx, tidy(associate.Spec.Node))
		if err != nil {
			return err
		}
		if node.Has(address.At) {
			w.holder = associate
			break
		}
	}
	return nil
}

// recoverPort finds the port of an attach that a crash kept out of the status,
// for a holder that is leaving. An existing address has no mark that would tell.
func (r *ReconcileFloatingIP) recoverPort(ctx context.Context, fip *v1beta1.FloatingIP, leaving *v1beta1.FloatingIPAssociate, w *wish) error {
	if w.Address == "" || w.ID == "" || w.PortID != "" || leaving.Name != fip.Status.Associate {
		return nil
	}
	address, findErr := r.cloud.Lookup(ctx, w.Claim)
	node, _, err := r.node(ctx, tidy(leaving.Spec.Node))
	if node.Has(address.At) {
		w.PortID = address.At.PortID
	}
	return errors.Join(findErr, err)
}

// record puts what the claim got into the status.
func (w wish) record(fip *v1beta1.FloatingIP, got floatingip.Result, err error) {
	status := &fip.Status
	_, onlyUnattached := errors.AsType[*floatingip.AttachError](err)
	lost := errors.Is(err, floatingip.ErrLost) || errors.Is(err, floatingip.ErrNoAddress) || errors.Is(err, floatingip.ErrForeign)
	if got.ID != "" {
		status.ID, status.FloatingIP, status.PortID = got.ID, got.IP.String(), got.PortID
	} else if lost {
		status.PortID = ""
	}
	if status.PortID == "" {
		status.Node = ""
	} else if err == nil && w.Node != nil {
		status.Node = w.Node.Name
	}
	// A former holder stays on record until the address has left its node.
	switch settled := err == nil || onlyUnattached || status.ID == "" || lost; {
	case w.holder != nil && (settled || w.holder.Name == status.Associate):
		status.Associate, status.AssociateGeneration, status.ObservedUID = w.holder.Name, w.holder.Generation, fip.UID
	case settled:
		status.Associate, status.AssociateGeneration, status.ObservedUID = "", 0, ""
	}
}
