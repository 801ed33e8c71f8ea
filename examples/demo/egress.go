package main

var egressPart = part{name: "egress"}
