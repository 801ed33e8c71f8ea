//go:build !goipam

package main

var taggedPeers []contender
