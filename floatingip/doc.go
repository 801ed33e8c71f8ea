// Package floatingip gives Kubernetes nodes OpenStack floating IPs.
//
// The decisions are pure functions: [ParseSelector] picks nodes, [NodeOf] finds a
// node's server, [ChooseEndpoint] its port and fixed IP, [Plan] the writes that
// one address needs, and [PlanSet] the children that a FloatingIPSet needs.
//
// A [Client] carries plans out on a [Backend], which package neutron
// implements. It puts a [Mark] on each address in the call that creates it, so
// that a crash, a lost reply or a restore from backup neither duplicates nor
// leaks one. Package neutrontest has a simulator for tests.
package floatingip
