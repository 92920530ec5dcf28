# Untested: see kustomization.yaml.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dlq
spec:
  replicas: 3
  selector:
    matchLabels: {app.kubernetes.io/name: dlq}
  template:
    metadata:
      labels: {app.kubernetes.io/name: dlq}
    spec:
      automountServiceAccountToken: false
      # The Service's variables would share the DLQ_ prefix with the gateway's.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: dlq
          image: dlq
          envFrom:
            - secretRef: {name: dlq}
          ports:
            - {name: http, containerPort: 8080}
            - {name: grpc, containerPort: 8081}
          # Allows ten minutes for a migration.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/dlq, readOnly: true}
      volumes:
        - name: config
          configMap: {name: dlq}
---
apiVersion: v1
kind: Service
metadata:
  name: dlq
spec:
  selector: {app.kubernetes.io/name: dlq}
  # A receipt can be settled only on the replica that issued it.
  sessionAffinity: ClientIP
  ports:
    - {name: http, port: 8080, targetPort: http}
    - {name: grpc, port: 8081, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: dlq
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: dlq}
