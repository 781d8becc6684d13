title: A hundred times too slow
chapter: Getting onto RDMA
lesson: rails
rules: [hca-no-match, socket-fallback]
log_rules: [socket-fallback]

symptom: >-
  The first job on four new DGX H100 starts, trains and reports no error. A step takes minutes, though, and the
  counters of the 400 Gb/s ports barely move. The script worked well on the previous cluster.
nccl: 2.27.7
cluster: {demo: dgx-roce}

job:
  name: train.sbatch
  runs: train.py
  text: |
    #!/bin/bash
    #SBATCH --job-name=train
    #SBATCH --nodes=4
    #SBATCH --gpus-per-node=8
    #SBATCH --ntasks-per-node=8

    export NCCL_DEBUG=INFO
    export NCCL_SOCKET_IFNAME=eno3
    export NCCL_IB_HCA=mlx5_bond_0
    export NCCL_IB_TC=106

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

log: |
  dgx01:4117:4178 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno3
  dgx01:4117:4178 [0] NCCL INFO Bootstrap: Using eno3:10.0.0.11<0>
  dgx01:4117:4178 [0] NCCL INFO NCCL version 2.27.7+cuda12.4
  dgx01:4117:4178 [0] NCCL INFO NCCL_IB_HCA set to mlx5_bond_0
  dgx01:4117:4178 [0] NCCL INFO NET/IB : No device found.
  dgx01:4117:4178 [0] NCCL INFO NET/IB : Using [RO]; OOB eno3:10.0.0.11<0>
  dgx01:4117:4178 [0] NCCL INFO NET/Socket : Using [0]eno3:10.0.0.11<0>
  dgx01:4117:4178 [0] NCCL INFO Using network Socket
  dgx01:4117:4178 [0] NCCL INFO comm 0x55d0c3a11015 rank 0 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  dgx01:4117:4178 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a11015 rank 0 nranks 32 cudaDev 0 nvmlDev 0 busId 1b000 commId 0x7be1d04c92a35f10 - Init COMPLETE
  dgx01:4117:4178 [0] NCCL INFO Channel 00/0 : 31[7] -> 0[0] [receive] via NET/Socket/0
  dgx02:3860:3921 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno3
  dgx02:3860:3921 [0] NCCL INFO Bootstrap: Using eno3:10.0.0.12<0>
  dgx02:3860:3921 [0] NCCL INFO NCCL version 2.27.7+cuda12.4
  dgx02:3860:3921 [0] NCCL INFO NCCL_IB_HCA set to mlx5_bond_0
  dgx02:3860:3921 [0] NCCL INFO NET/IB : No device found.
  dgx02:3860:3921 [0] NCCL INFO NET/IB : Using [RO]; OOB eno3:10.0.0.12<0>
  dgx02:3860:3921 [0] NCCL INFO NET/Socket : Using [0]eno3:10.0.0.12<0>
  dgx02:3860:3921 [0] NCCL INFO Using network Socket
  dgx02:3860:3921 [0] NCCL INFO comm 0x55d0c3a10f14 rank 8 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  dgx02:3860:3921 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a10f14 rank 8 nranks 32 cudaDev 0 nvmlDev 0 busId 1b000 commId 0x7be1d04c92a35f10 - Init COMPLETE
  dgx02:3860:3921 [0] NCCL INFO Channel 00/0 : 7[7] -> 8[0] [receive] via NET/Socket/0

signs: The job trains, and a step still takes minutes.
cause: The list of adapters names a device that these nodes lack.
wrong_causes:
  The bootstrap interface is the slow management port.:
    It is, and should be. With RDMA in use, it carries no data.
  The traffic class keeps the job out of the lossless queue.:
    A queue matters only to traffic that is on the rails.
  The ports of the compute rails are not active on any node.:
    All eight are up, at 400 Gb/s.
hints:
  - One line of the log settles which network is in use. It starts with `Using network`.
  - Compare the name in `NCCL_IB_HCA` with the RDMA devices that these nodes have.
  - Eight of the twelve devices are compute rails, each beside a GPU. Name exactly those, after a leading `=`.
solutions:
  - edit: {mlx5_bond_0: "=mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11"}
  - edit: {mlx5_bond_0: "^=mlx5_1,mlx5_2,mlx5_7,mlx5_8"}
near_misses:
  - edit: {"export NCCL_IB_HCA=mlx5_bond_0\n": ""}
    why: The job is on RDMA now, but with no list NCCL takes every active port, the storage cards too.
  - edit: {"export NCCL_IB_TC": "export NCCL_NET=IB\nexport NCCL_IB_TC"}
    why: >-
      `NCCL_NET=IB` is worth keeping, since it turns the silent fallback into an error. It does not find the
      devices.
debrief: >-
  `NCCL_IB_HCA` is a filter on the names of verbs devices. When nothing passes it, NCCL moves on to TCP, and
  says so only at INFO level. On a new cluster, run once with `NCCL_DEBUG=INFO` and look for `Using network IB`;
  then go back to `WARN`, and set `NCCL_NET=IB` so that a fallback stops the job.
