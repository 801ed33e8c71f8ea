package main

var clusterapiPart = part{name: "clusterapi"}
