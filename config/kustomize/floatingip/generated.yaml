---
# Source: netclaim/templates/domains.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: netclaim-floatingip
  namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: netclaim-floatingip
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
  - nodes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - floatingips.openstack.repl.info
  resources:
  - customresourcedefinitions
  verbs:
  - get
- apiGroups:
  - openstack.repl.info
  resources:
  - floatingipassociates
  - floatingips
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - openstack.repl.info
  resources:
  - floatingipassociates/status
  - floatingips/status
  - floatingipsets/status
  verbs:
  - patch
- apiGroups:
  - openstack.repl.info
  resources:
  - floatingipsets
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - openstack.repl.info
  resources:
  - floatingipsets/finalizers
  verbs:
  - update
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: netclaim-floatingip
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: netclaim-floatingip
subjects:
  - kind: ServiceAccount
    name: netclaim-floatingip
    namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: netclaim-floatingip-metrics-auth-netclaim
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
  - kind: ServiceAccount
    name: netclaim-floatingip
    namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: netclaim-floatingip-leader-election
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
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: netclaim-floatingip-leader-election
  namespace: "netclaim"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: netclaim-floatingip-leader-election
subjects:
  - kind: ServiceAccount
    name: netclaim-floatingip
    namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: netclaim-floatingip
  namespace: netclaim
  labels:
    app.kubernetes.io/component: floatingip
    app.kubernetes.io/name: netclaim
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: floatingip
      app.kubernetes.io/name: netclaim
  template:
    metadata:
      labels:
        app.kubernetes.io/component: floatingip
        app.kubernetes.io/name: netclaim
    spec:
      serviceAccountName: netclaim-floatingip
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: netclaim
          image: "localhost/netclaim:v0.1.0"
          args:
            - run
            - floatingip
            - --leader-elect
            - --metrics-bind-address=:8080
            - --metrics-secure
            - "--instance=$(INSTANCE)"
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: INSTANCE
              valueFrom:
                configMapKeyRef:
                  key: instance
                  name: netclaim
          envFrom:
            - secretRef:
                name: netclaim-floatingip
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
            secretName: netclaim-floatingip-files
            optional: true
