---
# Source: netclaim/templates/domains.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: netclaim-egress
  namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: netclaim-egress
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
  - namespaces
  - nodes
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - egressipams.redhatcop.redhat.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
- apiGroups:
  - config.openshift.io
  resources:
  - infrastructures
  - networks
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - k8s.ovn.org
  resources:
  - egressips
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - network.openshift.io
  resources:
  - hostsubnets
  - netnamespaces
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - redhatcop.redhat.io
  resources:
  - egressipams
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - redhatcop.redhat.io
  resources:
  - egressipams/status
  verbs:
  - patch
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: netclaim-egress
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: netclaim-egress
subjects:
  - kind: ServiceAccount
    name: netclaim-egress
    namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: netclaim-egress-metrics-auth-netclaim
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
  - kind: ServiceAccount
    name: netclaim-egress
    namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: netclaim-egress-own-namespace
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
  resourceNames:
  - egress-ipam-operator-cloud-credentials
  resources:
  - secrets
  verbs:
  - get
---
# Source: netclaim/templates/domains.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: netclaim-egress-own-namespace
  namespace: "netclaim"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: netclaim-egress-own-namespace
subjects:
  - kind: ServiceAccount
    name: netclaim-egress
    namespace: netclaim
---
# Source: netclaim/templates/domains.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: netclaim-egress
  namespace: netclaim
  labels:
    app.kubernetes.io/component: egress
    app.kubernetes.io/name: netclaim
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: egress
      app.kubernetes.io/name: netclaim
  template:
    metadata:
      labels:
        app.kubernetes.io/component: egress
        app.kubernetes.io/name: netclaim
    spec:
      serviceAccountName: netclaim-egress
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: netclaim
          image: "localhost/netclaim:v0.1.0"
          args:
            - run
            - egress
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
                name: netclaim-egress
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
            secretName: netclaim-egress-files
            optional: true
