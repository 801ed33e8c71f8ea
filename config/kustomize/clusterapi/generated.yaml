---
# Source: netclaim/templates/domains.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: netclaim-clusterapi
  namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: netclaim-clusterapi
rules:
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - patch
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - clusters
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ipam.cluster.x-k8s.io
  resources:
  - ipaddressclaims
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ipam.cluster.x-k8s.io
  resources:
  - ipaddressclaims/finalizers
  verbs:
  - update
- apiGroups:
  - ipam.cluster.x-k8s.io
  resources:
  - ipaddressclaims/status
  verbs:
  - patch
- apiGroups:
  - ipam.cluster.x-k8s.io
  resources:
  - ipaddresses
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ipam.netclaim.io
  resources:
  - globalippools
  - ippools
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ipam.netclaim.io
  resources:
  - globalippools/finalizers
  - ippools/finalizers
  verbs:
  - update
- apiGroups:
  - ipam.netclaim.io
  resources:
  - globalippools/status
  - ippools/status
  verbs:
  - patch
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: netclaim-clusterapi
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: netclaim-clusterapi
subjects:
  - kind: ServiceAccount
    name: netclaim-clusterapi
    namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: netclaim-clusterapi-metrics-auth-netclaim
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
  - kind: ServiceAccount
    name: netclaim-clusterapi
    namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: netclaim-clusterapi-leader-election
  namespace: netclaim
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - create
  - update
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: netclaim-clusterapi-leader-election
  namespace: "netclaim"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: netclaim-clusterapi-leader-election
subjects:
  - kind: ServiceAccount
    name: netclaim-clusterapi
    namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: netclaim-clusterapi
  namespace: netclaim
  labels:
    app.kubernetes.io/component: clusterapi
    app.kubernetes.io/name: netclaim
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: clusterapi
      app.kubernetes.io/name: netclaim
  template:
    metadata:
      labels:
        app.kubernetes.io/component: clusterapi
        app.kubernetes.io/name: netclaim
    spec:
      serviceAccountName: netclaim-clusterapi
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: netclaim
          image: "localhost/netclaim:v0.1.0"
          args:
            - run
            - clusterapi
            - --leader-elect
            - --metrics-bind-address=:8080
            - --metrics-secure
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          envFrom:
            - secretRef:
                name: netclaim-clusterapi
                optional: true
          ports:
            - name: metrics
              containerPort: 8080
            - name: probes
              containerPort: 8081
          livenessProbe:
            httpGet:
              path: /healthz
              port: probes
            initialDelaySeconds: 30
          readinessProbe:
            httpGet:
              path: /readyz
              port: probes
          resources:
            requests:
              cpu: 10m
              memory: 100Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: files
              mountPath: /etc/netclaim
              readOnly: true
      volumes:
        - name: files
          secret:
            secretName: netclaim-clusterapi-files
            optional: true
