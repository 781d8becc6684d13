- kinds: [NIMService]
  source: "NVIDIA/k8s-nim-operator f63f74d7: api/apps/v1alpha1/nimservice_types.go"
  shm: <object.spec.storage.sharedMemorySizeLimit>
  givesMore: true
  jobs:
  # The operator makes the Pod, and may give it claims and capabilities.
  - partial: true
    pods:
    - count: <object.spec.multiNode.parallelism.pipeline|object.spec.multiNode.size|1>
      template: {metadata: {annotations: <object.spec.annotations>}, spec: {nodeSelector: <object.spec.nodeSelector>}}
      container: [<object.spec>, {name: nim, image: <object.spec.image.repository>}]
