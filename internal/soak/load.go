package main

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/controllers"
)

// An operation is one act of a user's.
type operation func(context.Context) error

// A slot is room for one resource, so that the population is bounded.
type slot struct {
	name string
	// objects is the resource and what goes with it, or nil while it is deleted.
	objects []client.Object
}

// vary adds n slots to the load. An operation fills an empty slot with what
// build returns. From a full one it deletes that, or changes the first object by
// the merge patch that edit returns.
func (d *domain) vary(prefix string, n int, build func(name string, slot int) []client.Object, edit func(slot int) string) {
	for i := range n {
		s, births := &slot{}, 0
		d.slots = append(d.slots, s)
		d.load = append(d.load, func(ctx context.Context) error {
			switch heads := d.rand.IntN(2) == 0; {
			case s.objects != nil && heads:
				return d.patch(ctx, s.objects[0], edit(i))
			case s.objects != nil:
				defer func() { s.objects = nil }()
				return d.delete(ctx, s.objects...)
			case heads && s.name != "":
				// An old name meets what its last bearer left; a new one lets that show as a leak.
				s.objects = build(s.name, i)
				if taken, err := d.anyExists(ctx, s.objects); err != nil || !taken {
					return d.create(ctx, s.objects...)
				}
			}
			births++
			s.name = fmt.Sprintf("%s-%d-%d", prefix, i, births)
			s.objects = build(s.name, i)
			return d.create(ctx, s.objects...)
		})
	}
}

// edit adds changes of a fixed object to the load.
func (d *domain) edit(obj client.Object, patch func() string) {
	d.load = append(d.load, func(ctx context.Context) error { return d.patch(ctx, obj, patch()) })
}

func objects(all ...client.Object) []client.Object { return all }

func (s *soak) create(ctx context.Context, objects ...client.Object) error {
	return insist(ctx, objects, func(obj client.Object) error {
		return client.IgnoreAlreadyExists(s.Client.Create(ctx, obj)) // a reply was lost
	})
}

func (s *soak) patch(ctx context.Context, obj client.Object, patch string) error {
	return insist(ctx, objects(obj), func(obj client.Object) error {
		return s.Client.Patch(ctx, obj, client.RawPatch(types.MergePatchType, []byte(patch)))
	})
}

func (s *soak) patchStatus(ctx context.Context, obj client.Object, patch string) error {
	return insist(ctx, objects(obj), func(obj client.Object) error {
		return s.Client.Status().Patch(ctx, obj, client.RawPatch(types.MergePatchType, []byte(patch)))
	})
}

// delete also does the last step of the namespace controller.
func (s *soak) delete(ctx context.Context, objects ...client.Object) error {
	return insist(ctx, objects, func(obj client.Object) error {
		err := s.Client.Delete(ctx, obj)
		if _, ok := obj.(*corev1.Namespace); ok && err == nil {
			err = s.Client.SubResource("finalize").Update(ctx, namespace(obj.GetName()))
		}
		return client.IgnoreNotFound(err)
	})
}

func (s *soak) anyExists(ctx context.Context, objects []client.Object) (exists bool, err error) {
	err = insist(ctx, objects, func(obj client.Object) error {
		err := s.Client.Get(ctx, client.ObjectKeyFromObject(obj), obj)
		exists = exists || err == nil
		return client.IgnoreNotFound(err)
	})
	return exists, err
}

// insist makes a request for a copy of each object, and repeats it while the
// API server is away.
func insist(ctx context.Context, objects []client.Object, request func(client.Object) error) error {
	for _, obj := range objects {
		err := request(controllers.Copy(obj))
		for end := time.Now().Add(patience); err != nil; err = request(controllers.Copy(obj)) {
			if apierrors.IsInvalid(err) || time.Now().After(end) || !sleep(ctx, time.Second/2) {
				return fmt.Errorf("%T %s: %w", obj, obj.GetName(), err)
			}
		}
	}
	return nil
}
