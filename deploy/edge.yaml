# Two edges in front of the service `app`. Point your ingress at `firstink-edge` in its place.
apiVersion: v1
kind: Service
metadata:
  name: firstink-edge
spec:
  selector: { app: firstink-edge }
  ports:
    - { name: http, port: 4748 }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: firstink-edge
spec:
  replicas: 2
  selector:
    matchLabels: { app: firstink-edge }
  template:
    metadata:
      labels: { app: firstink-edge }
    spec:
      # Kubernetes would otherwise add variables that begin with FIRSTINK_.
      enableServiceLinks: false
      # The pause below, 30 s for open streams, and 5 s for their records.
      terminationGracePeriodSeconds: 45
      securityContext: { runAsNonRoot: true, runAsUser: 65532 }
      containers:
        - name: edge
          image: firstink
          args:
            - edge
            - --listen=0.0.0.0:4748
            - --health-listen=0.0.0.0:4749
            - --upstream=http://app:3000
            - --collector=http://firstink:4747
          env:
            - name: FIRSTINK_WRITE_TOKEN
              valueFrom:
                secretKeyRef: { name: firstink-tokens, key: FIRSTINK_WRITE_TOKEN }
          ports:
            - { name: http, containerPort: 4748 }
            - { name: health, containerPort: 4749 }
          livenessProbe:
            httpGet: { path: /healthz, port: health }
          readinessProbe:
            httpGet: { path: /readyz, port: health }
          # The edge takes no connection after SIGTERM, so the ingress must first learn that it goes.
          lifecycle:
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 512Mi }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
