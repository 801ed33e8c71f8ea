// Package netbox claims addresses, prefixes and ranges from NetBox. It needs
// no Kubernetes and keeps no state: every object carries its owner's mark, so
// a call can be repeated after any failure, also by another process.
//
// A [Claim] lets NetBox choose the value; a [Record] names it. A [Client]
// keeps and releases both, and merges concurrent calls into bulk requests.
// It reaches NetBox through a [Backend], which package netboxapi provides;
// package netboxtest has a simulator for tests.
//
// What it writes is what netbox-operator writes, so either can take over from
// the other. See [OperatorInstance].
package netbox
