# Three gateways on a PostgreSQL database and a NATS server that you already run.
# Untested: these manifests have never been applied to a cluster. A test checks dlq.yaml.
#
#   kubectl create secret generic dlq --from-literal DLQ_STORE=postgres://... \
#     --from-literal NATS_URL=nats://... --from-literal DLQ_TOKEN=...
#   kubectl apply -k .
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [gateway.yaml]
images:
  # The image that you built from the Dockerfile and pushed.
  - {name: dlq, newName: registry.example.com/dlq, newTag: latest}
# The map's name includes a hash of the file, so a change rolls the pods.
configMapGenerator:
  - name: dlq
    files: [dlq.yaml]
