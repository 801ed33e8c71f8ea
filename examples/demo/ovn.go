package main

var ovnPart = part{name: "ovn"}
