---
# Source: netclaim/templates/domains.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: netclaim-baremetal
  namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: netclaim-baremetal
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
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - baremetal.netclaim.io
  resources:
  - baremetaldefs
  - pooldefs
  - poolusers
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - baremetal.netclaim.io
  resources:
  - baremetaldefs/status
  - pooldefs/status
  - poolusers/status
  verbs:
  - patch
- apiGroups:
  - metal3.io
  resources:
  - baremetalhosts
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
kind: ClusterRole
metadata:
  name: netclaim-baremetal-tenant
rules:
- apiGroups:
  - baremetal.netclaim.io
  resources:
  - pooldefs
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
- apiGroups:
  - baremetal.netclaim.io
  resources:
  - pooldefs/scale
  verbs:
  - get
  - update
  - patch
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: netclaim-baremetal
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: netclaim-baremetal
subjects:
  - kind: ServiceAccount
    name: netclaim-baremetal
    namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: netclaim-baremetal-metrics-auth-netclaim
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
  - kind: ServiceAccount
    name: netclaim-baremetal
    namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: netclaim-baremetal-leader-election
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
  name: netclaim-baremetal-leader-election
  namespace: "netclaim"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: netclaim-baremetal-leader-election
subjects:
  - kind: ServiceAccount
    name: netclaim-baremetal
    namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: v1
kind: Service
metadata:
  name: netclaim-baremetal
  namespace: netclaim
  labels:
    app.kubernetes.io/component: baremetal
    app.kubernetes.io/name: netclaim
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/component: baremetal
    app.kubernetes.io/name: netclaim
  ports:
    - name: redfish
      port: 8443

---
# Source: netclaim/templates/domains.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: netclaim-baremetal
  namespace: netclaim
  labels:
    app.kubernetes.io/component: baremetal
    app.kubernetes.io/name: netclaim
spec:
  replicas: 1
  # Only the leader is ready, so a rolling update would never end.
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/component: baremetal
      app.kubernetes.io/name: netclaim
  template:
    metadata:
      labels:
        app.kubernetes.io/component: baremetal
        app.kubernetes.io/name: netclaim
    spec:
      serviceAccountName: netclaim-baremetal
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: netclaim
          image: "localhost/netclaim:v0.1.0"
          args:
            - run
            - baremetal
            - --leader-elect
            - --metrics-bind-address=:8080
            - --metrics-secure
            - "--proxy-address=netclaim-baremetal.netclaim.svc:8443"
            - --proxy-cert=/etc/netclaim/tls.crt
            - --proxy-key=/etc/netclaim/tls.key
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          envFrom:
            - secretRef:
                name: netclaim-baremetal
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
            secretName: netclaim-baremetal-files
            optional: false
