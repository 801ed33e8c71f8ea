package controllers

import (
	"context"
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// New returns an empty resource. T must be a pointer to a struct.
func New[T client.Object]() T {
	return reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T)
}

// Copy returns a deep copy of a resource.
func Copy[T client.Object](obj T) T { return obj.DeepCopyObject().(T) }

// Patch calls change and, if it changed obj, stores the difference. It fails
// with a conflict if someone else has changed the resource since obj was read.
// The server's reply replaces obj, so change the status afterwards.
func Patch(ctx context.Context, c client.Client, obj client.Object, change func()) (changed bool, err error) {
	before := Copy(obj)
	if change(); equality.Semantic.DeepEqual(before, obj) {
		return false, nil
	}
	return true, c.Patch(ctx, obj, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}
