title: Only the master was rebuilt
chapter: Containers
lesson: plugins
rules: [image-mismatch]
related_rules: [version-mismatch]

symptom: >-
  To try a new logger, someone built a slimmer image with a newer PyTorch, and gave it to the master alone. The
  job now stops at start-up, or crashes in the first broadcast. The workers report `Using network IBext_v8`, and
  the master `Using network IB`.
nccl: 2.23.4
cluster: {demo: coreweave-ib}

job:
  name: train.yaml
  runs: train.py
  text: |
    apiVersion: kubeflow.org/v1
    kind: PyTorchJob
    metadata: {name: train}
    spec:
      pytorchReplicaSpecs:
        Master:
          replicas: 1
          template:
            spec:
              containers:
                - name: pytorch
                  image: trainer:2.6-slim
                  command: &command [torchrun, --nproc-per-node=8, train.py]
                  env: &env
                    - {name: NCCL_SOCKET_IFNAME, value: eth0}
                    - {name: NCCL_IB_HCA, value: ibp}
                  securityContext: &security
                    capabilities: {add: [IPC_LOCK]}
                  resources: &resources
                    limits: {nvidia.com/gpu: 8, rdma/ib: 1}
                  volumeMounts: &mounts
                    - {name: shm, mountPath: /dev/shm}
              volumes: &volumes
                - {name: shm, emptyDir: {medium: Memory}}
        Worker:
          replicas: 3
          template:
            spec:
              containers:
                - name: pytorch
                  image: trainer:2.5-hpcx
                  command: *command
                  env: *env
                  securityContext: *security
                  resources: *resources
                  volumeMounts: *mounts
              volumes: *volumes

signs: The job still stops at start-up, or crashes in its first broadcast.
cause: The master's image has other network software than the rest.
wrong_causes:
  The master's Pod is given no RDMA device to open.:
    It would then report `Using network Socket`.
  The master's node has a config file that bars the plugin.:
    A Pod does not see its node's files.
  The master is given other NCCL settings than the workers.:
    They share one `env` list.
hints:
  - The nodes are alike, and so are the settings. What else does a rank bring with it?
  - NCCL and its plugin come from the image.
solutions:
  - edit: {"trainer:2.6-slim": "trainer:2.5-hpcx"}
  - edit: {"trainer:2.5-hpcx": "trainer:2.6-slim"}
near_misses:
  - edit: {"value: ibp}": "value: ibp}\n                - {name: NCCL_NET_PLUGIN, value: none}"}
    why: The ranks agree on the network now. But each PyTorch brings its own NCCL, and the versions must agree too.
debrief: >-
  The image decides which NCCL a rank runs, and which plugin it finds. An image built on another can lose the
  plugin just by replacing the library path. Give every rank of a job the same image.
