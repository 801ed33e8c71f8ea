apiVersion: v2
name: netclaim
description: Controllers that hand out network resources on Kubernetes
version: 0.1.0
appVersion: v0.1.0
