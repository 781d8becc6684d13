title: The host's facts, in a Pod
chapter: Containers
lesson: containers
rules: [gid-index-in-pod, hca-no-match]

symptom: >-
  Multus gives each Pod an interface on every RoCE rail, `net1` to `net4`. The author of this manifest named
  those, and took the GID index from `show_gids` on a host. The job runs over TCP. A colleague's variant got as
  far as RDMA, and failed in `ibv_modify_qp`.
nccl: 2.27.7
cluster: {demo: roce}

job:
  name: train.yaml
  runs: train.py
  text: |
    apiVersion: batch/v1
    kind: Job
    metadata: {name: train}
    spec:
      completionMode: Indexed
      completions: 4
      parallelism: 4
      template:
        metadata:
          annotations:
            k8s.v1.cni.cncf.io/networks: rail0-macvlan,rail1-macvlan,rail2-macvlan,rail3-macvlan
        spec:
          subdomain: train
          restartPolicy: Never
          containers:
            - name: train
              image: trainer:2.7
              command: [torchrun, --nnodes=4, --nproc-per-node=4, --rdzv-backend=c10d,
                        "--rdzv-endpoint=train-0.train:29400", train.py]
              env:
                - {name: NCCL_SOCKET_IFNAME, value: eth0}
                - {name: NCCL_IB_HCA, value: "net1,net2,net3,net4"}
                - {name: NCCL_IB_GID_INDEX, value: "3"}
                - {name: NCCL_IB_TC, value: "106"}
              securityContext:
                capabilities: {add: [IPC_LOCK]}
              resources:
                limits: {nvidia.com/gpu: 4, rdma/roce: 1}
              volumeMounts:
                - {name: shm, mountPath: /dev/shm}
          volumes:
            - {name: shm, emptyDir: {medium: Memory}}

signs:
  hca-no-match: The job still runs over TCP.
  gid-index-in-pod: On RDMA, it would still fail in `ibv_modify_qp`.
cause: Interfaces are named as adapters, and the index is the host's.
wrong_causes:
  The Pods ask for no RDMA device, and may not lock memory.:
    The manifest asks for both.
  A macvlan cannot carry RoCE, so only TCP is left.:
    "It can: each gets GIDs of its own on the host's device."
  The bootstrap is on `eth0`, which keeps the job off the rails.:
    The bootstrap has no say in which rails are used.
hints:
  - "`net1` is an IP interface. What kind of name does `NCCL_IB_HCA` match?"
  - A macvlan shares the host's verbs device, which keeps its name in the Pod.
  - The Pod's addresses get GID entries of their own, after the host's. No fixed index is right for every Pod.
solutions:
  - edit:
      "net1,net2,net3,net4": "=mlx5_0,mlx5_1,mlx5_2,mlx5_3"
      "            - {name: NCCL_IB_GID_INDEX, value: \"3\"}\n": ""
near_misses:
  - edit: {"net1,net2,net3,net4": "=mlx5_0,mlx5_1,mlx5_2,mlx5_3"}
    why: That is the colleague's variant. Entry 3 belongs to the host's interface, which the Pod cannot use.
debrief: >-
  The host is not the job. In a Pod the interfaces and the GID indexes are its own, while shared verbs devices
  keep the host's names. Write settings that depend on neither: `eth0` for the bootstrap, verbs names for the
  rails, and no GID index.
