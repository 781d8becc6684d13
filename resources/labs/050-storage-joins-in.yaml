title: The port that was excluded
chapter: Getting onto RDMA
lesson: rails
rules: [value-invalid, hca-mixed-link-layer]
log_rules: [hca-mixed-link-layer]

symptom: >-
  These InfiniBand nodes have two active Ethernet ports for storage, and the script excludes both. The job still
  dies at its first collective, complaining of incompatible devices.
nccl: 2.26.2
cluster: {demo: infiniband}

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
    export NCCL_SOCKET_IFNAME=eno1
    export NCCL_IB_HCA=^=mlx5_1,^=mlx5_7

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

log: |
  gpu01:7340:7401 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno1
  gpu01:7340:7401 [0] NCCL INFO Bootstrap: Using eno1:10.0.0.11<0>
  gpu01:7340:7401 [0] NCCL INFO NCCL version 2.26.2+cuda12.4
  gpu01:7340:7401 [0] NCCL INFO NCCL_IB_HCA set to ^=mlx5_1,^=mlx5_7
  gpu01:7340:7401 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_3:1/IB [2]mlx5_4:1/IB [3]mlx5_5:1/IB [4]mlx5_6:1/IB [5]mlx5_7:1/RoCE [6]mlx5_9:1/IB [7]mlx5_10:1/IB [8]mlx5_11:1/IB [RO]; OOB eno1:10.0.0.11<0>
  gpu01:7340:7401 [0] NCCL INFO Using network IB
  gpu01:7340:7401 [0] NCCL INFO comm 0x55d0c3a11cac rank 0 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  gpu01:7340:7401 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a11cac rank 0 nranks 32 cudaDev 0 nvmlDev 0 busId 1b000 commId 0x7be1d04c92a35f10 - Init COMPLETE
  gpu02:6912:6973 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno1
  gpu02:6912:6973 [0] NCCL INFO Bootstrap: Using eno1:10.0.0.12<0>
  gpu02:6912:6973 [0] NCCL INFO NCCL version 2.26.2+cuda12.4
  gpu02:6912:6973 [0] NCCL INFO NCCL_IB_HCA set to ^=mlx5_1,^=mlx5_7
  gpu02:6912:6973 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_3:1/IB [2]mlx5_4:1/IB [3]mlx5_5:1/IB [4]mlx5_6:1/IB [5]mlx5_7:1/RoCE [6]mlx5_9:1/IB [7]mlx5_10:1/IB [8]mlx5_11:1/IB [RO]; OOB eno1:10.0.0.12<0>
  gpu02:6912:6973 [0] NCCL INFO Using network IB
  gpu02:6912:6973 [0] NCCL INFO comm 0x55d0c3a11b00 rank 8 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  gpu02:6912:6973 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a11b00 rank 8 nranks 32 cudaDev 0 nvmlDev 0 busId 1b000 commId 0x7be1d04c92a35f10 - Init COMPLETE

  [2026-03-02 09:14:52] gpu02:6912:7000 [0] transport/net_ib.cc:1459 NCCL WARN NET/IB : Remote IB device is incompatible with the local [5]mlx5_7:1/RoCE. Try selecting NICs of only one link type using NCCL_IB_HCA

signs: The job still dies at its first collective, on incompatible devices.
cause: The second exclusion is read as a name, and matches nothing.
wrong_causes:
  NCCL honours exclusions only for InfiniBand ports.:
    "`mlx5_1` is Ethernet, and the log does not list it."
  One compute rail has come up as Ethernet on one node.:
    The Ethernet port in the log is the same on both hosts, and is no rail.
  The nodes' adapters run firmware that does not match.:
    The firmware is the same everywhere.
hints:
  - In the log's list of devices, one is not like the others.
  - The signs `^` and `=` belong to the whole list, not to an entry.
solutions:
  - edit: {",^=mlx5_7": ",mlx5_7"}
  - edit: {"^=mlx5_1,^=mlx5_7": "=mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11"}
near_misses:
  - edit: {"^=mlx5_1,^=mlx5_7": "^mlx5_1,mlx5_7"}
    why: Without the `=`, `mlx5_1` also excludes `mlx5_10` and `mlx5_11`.
debrief: >-
  NCCL reads `^` and then `=` only at the very start of a list. Later on they are part of a name, which matches
  nothing. It takes InfiniBand and RoCE ports together, and fails only when a connection pairs one of each.
