---
# Source: netclaim/templates/domains.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: netclaim-netbox
  namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: netclaim-netbox
rules:
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - netbox.dev
  resources:
  - ipaddressclaims
  - iprangeclaims
  - prefixclaims
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - netbox.dev
  resources:
  - ipaddressclaims/finalizers
  - iprangeclaims/finalizers
  - prefixclaims/finalizers
  verbs:
  - update
- apiGroups:
  - netbox.dev
  resources:
  - ipaddressclaims/status
  - ipaddresses/status
  - iprangeclaims/status
  - ipranges/status
  - prefixclaims/status
  - prefixes/status
  verbs:
  - patch
- apiGroups:
  - netbox.dev
  resources:
  - ipaddresses
  - ipranges
  - prefixes
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: netclaim-netbox
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: netclaim-netbox
subjects:
  - kind: ServiceAccount
    name: netclaim-netbox
    namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: netclaim-netbox-metrics-auth-netclaim
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
  - kind: ServiceAccount
    name: netclaim-netbox
    namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: netclaim-netbox-leader-election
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
  name: netclaim-netbox-leader-election
  namespace: "netclaim"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: netclaim-netbox-leader-election
subjects:
  - kind: ServiceAccount
    name: netclaim-netbox
    namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: netclaim-netbox
  namespace: netclaim
  labels:
    app.kubernetes.io/component: netbox
    app.kubernetes.io/name: netclaim
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: netbox
      app.kubernetes.io/name: netclaim
  template:
    metadata:
      labels:
        app.kubernetes.io/component: netbox
        app.kubernetes.io/name: netclaim
    spec:
      serviceAccountName: netclaim-netbox
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: netclaim
          image: "localhost/netclaim:v0.1.0"
          args:
            - run
            - netbox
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
                name: netclaim-netbox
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
            secretName: netclaim-netbox-files
            optional: true
