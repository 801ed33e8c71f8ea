package main

var floatingipPart = part{name: "floatingip"}
