# One collector on SQLite. docs/deployment.md says how to make its secret, and what changes with ClickHouse.
apiVersion: v1
kind: ConfigMap
metadata:
  name: firstink
data:
  firstink.toml: |
    db = "/data/firstink.db"
    hosts = ["ink.example.com", "firstink"]
    origins = ["https://app.example.com"]
    proxies = 1
    retention = "30d"

    [slo.chat]
    threshold_ms = 1000
---
apiVersion: v1
kind: Service
metadata:
  name: firstink
spec:
  selector: { app: firstink }
  ports:
    - { name: http, port: 4747 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: firstink
spec:
  serviceName: firstink
  replicas: 1
  selector:
    matchLabels: { app: firstink }
  template:
    metadata:
      labels: { app: firstink }
    spec:
      # Kubernetes would otherwise add variables that begin with FIRSTINK_.
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532 }
      containers:
        - name: collector
          image: firstink
          args: [serve, --config, /etc/firstink/firstink.toml]
          envFrom:
            - secretRef: { name: firstink-tokens }
          ports:
            - { name: http, containerPort: 4747 }
          # An upgrade of the database may take minutes before the collector answers.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            failureThreshold: 60
          # A restart cannot mend a database that is down, so only readiness depends on that.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 1Gi }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: settings, mountPath: /etc/firstink }
            - { name: temporary, mountPath: /tmp }
      volumes:
        - name: settings
          configMap: { name: firstink }
        - name: temporary
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 50Gi }
