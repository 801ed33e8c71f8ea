package main

var baremetalPart = part{name: "baremetal"}
