title: Fast on the host, slow in Docker
chapter: Containers
lesson: containers
rules: [rdma-resource-missing, shm-too-small]
log_rules: [socket-fallback]
related_rules: [memlock-low]

symptom: >-
  On the hosts, the bandwidth test fills all eight rails. The same nodes run this script, one container each,
  and get a fortieth of that, until a data loader dies of a bus error. Inside, `ls /sys/class/infiniband` lists
  every adapter.
nccl: 2.21.5
cluster: {demo: infiniband}

job:
  name: run.sh
  runs: train.py
  text: |
    #!/bin/bash
    docker run --rm --gpus all --network host \
      -e NCCL_DEBUG=INFO \
      -e NCCL_SOCKET_IFNAME=eno1 \
      -e NCCL_IB_HCA==mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11 \
      trainer:2.4 \
      torchrun --nnodes=4 --nproc-per-node=8 --rdzv-backend=c10d --rdzv-endpoint=gpu01:29400 train.py

log: |
  gpu01:7340:7401 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno1
  gpu01:7340:7401 [0] NCCL INFO Bootstrap : Using eno1:10.0.0.11<0>
  NCCL version 2.21.5+cuda12.2
  gpu01:7340:7401 [0] NCCL INFO NCCL_IB_HCA set to =mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
  gpu01:7340:7401 [0] NCCL INFO NET/IB : No device found.
  gpu01:7340:7401 [0] NCCL INFO NET/Socket : Using [0]eno1:10.0.0.11<0>
  gpu01:7340:7401 [0] NCCL INFO Using network Socket
  gpu01:7340:7401 [0] NCCL INFO comm 0x55d0c3a11cac rank 0 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  gpu01:7340:7401 [0] NCCL INFO Channel 00/0 : 31[7] -> 0[0] [receive] via NET/Socket/0
  gpu01:7340:7401 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a11cac rank 0 nranks 32 cudaDev 0 nvmlDev 0 busId 1b000 commId 0x7be1d04c92a35f10 - Init COMPLETE
  gpu02:6912:6973 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno1
  gpu02:6912:6973 [0] NCCL INFO Bootstrap : Using eno1:10.0.0.12<0>
  gpu02:6912:6973 [0] NCCL INFO NCCL_IB_HCA set to =mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
  gpu02:6912:6973 [0] NCCL INFO NET/IB : No device found.
  gpu02:6912:6973 [0] NCCL INFO NET/Socket : Using [0]eno1:10.0.0.12<0>
  gpu02:6912:6973 [0] NCCL INFO Using network Socket
  gpu02:6912:6973 [0] NCCL INFO comm 0x55d0c3a11b00 rank 8 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  gpu02:6912:6973 [0] NCCL INFO Channel 00/0 : 7[7] -> 8[0] [receive] via NET/Socket/0
  gpu02:6912:6973 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a11b00 rank 8 nranks 32 cudaDev 0 nvmlDev 0 busId 1b000 commId 0x7be1d04c92a35f10 - Init COMPLETE

signs:
  rdma-resource-missing: The containers still get a fortieth of the bandwidth.
  shm-too-small: A data loader still dies of a bus error.
cause: The container may not open the adapters, and /dev/shm is tiny.
wrong_causes:
  The container has its own network, and too little memory.:
    It is on the host's network, with no limit on memory.
  The adapters have other names inside, and the disk is full.:
    Inside, /sys lists the same names.
  The settings stay outside, and the GPUs are not passed in.:
    The log shows both inside.
hints:
  - Seeing a device in /sys is not the same as being allowed to open it.
  - RDMA needs the files in /dev/infiniband, and must be able to pin much memory.
  - Docker also gives a container only 64 MiB of /dev/shm.
solutions:
  - edit: {"--network host": "--network host --device /dev/infiniband --ulimit memlock=-1 --ipc host"}
  - edit: {"--network host": "--network host --device=/dev/infiniband --cap-add IPC_LOCK --shm-size 16g"}
near_misses:
  - edit: {"--network host": "--network host --device /dev/infiniband --ipc host"}
    why: The devices open now. Next, NCCL registers its buffers with them, which counts as locked memory.
  - edit: {"--network host": "--network host -v /dev/infiniband:/dev/infiniband --ulimit memlock=-1 --ipc host"}
    why: A volume shows the files, but the container's device rules still forbid opening them.
  - edit: {"--network host": "--network host --device /dev/infiniband --ulimit memlock=-1 --shm-size=65m"}
    why: That is more than the default, and still far less than eight ranks and their data loaders need.
debrief: >-
  A container needs three things that a login has without asking: the device files, leave to lock memory, and a
  large /dev/shm. Each fault hides the next. Its image also needs libibverbs, which only a probe from inside can
  show.
