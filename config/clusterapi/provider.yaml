apiVersion: v1
kind: ServiceAccount
metadata:
  name: netclaim-clusterapi
  namespace: netclaim-ipam-system
  labels:
    cluster.x-k8s.io/provider: ipam-netclaim
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: netclaim-clusterapi
  labels:
    cluster.x-k8s.io/provider: ipam-netclaim
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: netclaim-clusterapi
subjects:
  - kind: ServiceAccount
    name: netclaim-clusterapi
    namespace: netclaim-ipam-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: netclaim-clusterapi-leader-election
  namespace: netclaim-ipam-system
  labels:
    cluster.x-k8s.io/provider: ipam-netclaim
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: netclaim-clusterapi-leader-election
subjects:
  - kind: ServiceAccount
    name: netclaim-clusterapi
    namespace: netclaim-ipam-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: netclaim-clusterapi
  namespace: netclaim-ipam-system
  labels:
    cluster.x-k8s.io/provider: ipam-netclaim
spec:
  replicas: 1
  selector:
    matchLabels:
      cluster.x-k8s.io/provider: ipam-netclaim
  template:
    metadata:
      labels:
        cluster.x-k8s.io/provider: ipam-netclaim
    spec:
      serviceAccountName: netclaim-clusterapi
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      tolerations:
        - key: node-role.kubernetes.io/control-plane
          effect: NoSchedule
      containers:
        - name: manager
          image: netclaim
          command: [netclaim]
          args: [run, clusterapi, --leader-elect]
          # The NetBox of GlobalIPPools, if there are any.
          envFrom:
            - secretRef:
                name: netclaim-netbox
                optional: true
          volumeMounts:
            - name: netbox
              mountPath: /etc/netbox
              readOnly: true
          livenessProbe:
            httpGet:
              path: /healthz
              port: 8081
          readinessProbe:
            httpGet:
              path: /readyz
              port: 8081
          resources:
            requests:
              cpu: 10m
              memory: 100Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      volumes:
        - name: netbox
          secret:
            secretName: netclaim-netbox
            optional: true
