// Package egress gives namespaces stable egress addresses, on OpenShiftSDN and
// on OVN-Kubernetes.
//
// A [Planner] is told of pools, namespaces, nodes and the network plugin's
// objects, and answers with the writes that they need. It has no client and no
// clock, and stores nothing: a new one that sees the same objects carries on
// where the last one stopped.
package egress
