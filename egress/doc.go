// Package egress gives namespaces stable egress addresses, on OpenShiftSDN and
// on OVN-Kubernetes.
//
// A [Planner] is told of pools, namespaces, nodes and the network plugin's
// objects, and answers with the writes that they need. It has no client and no
// clock, and stores nothing: a new one that sees the same objects carries on
// where the last one stopped. To drive one:
//
//  1. Pass every object, and later every change, to [Planner.Observe] or
//     [Planner.Forget].
//  2. Ask [Planner.Due] for the tasks that this has caused.
//  3. Make the write that [Planner.Next] returns for each, and observe its result.
//
// [Planner.Simulate] does steps 2 and 3 in memory, and package egressctrl on a
// cluster. Packages aws and azure each provide a [Cloud], which egresstest
// simulates.
package egress
