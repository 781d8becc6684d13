title: Five lines from a tuning guide
chapter: Inside the node
lesson: gpudirect
rules: [p2p-disabled, shm-disabled, algorithm-too-narrow, protocol-unsafe, tuning-forced]
log_rules: [p2p-disabled, shm-disabled]

symptom: >-
  These settings were gathered for a PCIe workstation, and moved with their owner to a cluster with NVLink.
  There the job was slow for months. Since NCCL was upgraded it does not get past its first all-gather.
nccl: 2.27.7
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
    export NCCL_IB_HCA==mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11

    # Tuning
    export NCCL_P2P_DISABLE=1
    export NCCL_SHM_DISABLE=1
    export NCCL_ALGO=Tree
    export NCCL_PROTO=LL128
    export NCCL_NTHREADS=64

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

log: |
  gpu01:7340:7401 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno1
  gpu01:7340:7401 [0] NCCL INFO Bootstrap: Using eno1:10.0.0.11<0>
  gpu01:7340:7401 [0] NCCL INFO NCCL version 2.27.7+cuda12.4
  gpu01:7340:7401 [0] NCCL INFO NCCL_IB_HCA set to =mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
  gpu01:7340:7401 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_3:1/IB [2]mlx5_4:1/IB [3]mlx5_5:1/IB [4]mlx5_6:1/IB [5]mlx5_9:1/IB [6]mlx5_10:1/IB [7]mlx5_11:1/IB [RO]; OOB eno1:10.0.0.11<0>
  gpu01:7340:7401 [0] NCCL INFO Using network IB
  gpu01:7340:7401 [0] NCCL INFO comm 0x55d0c3a11cac rank 0 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  gpu01:7340:7401 [0] NCCL INFO NCCL_P2P_DISABLE set by environment to 1
  gpu01:7340:7401 [0] NCCL INFO NCCL_SHM_DISABLE set by environment to 1.
  gpu01:7340:7401 [0] NCCL INFO NCCL_PROTO set by environment to LL128
  gpu01:7340:7401 [0] NCCL INFO NCCL_ALGO set by environment to Tree
  gpu01:7340:7401 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a11cac rank 0 nranks 32 cudaDev 0 nvmlDev 0 busId 1b000 commId 0x7be1d04c92a35f10 - Init COMPLETE

  [2026-04-20 16:03:11] gpu01:7340:7428 [0] enqueue.cc:1719 NCCL WARN Error : no algorithm/protocol available for function AllGather with datatype ncclInt8. NCCL_ALGO was set to Tree.

signs:
  algorithm-too-narrow: The job still fails at its first all-gather.
  p2p-disabled: Within a node it is still far below NVLink's speed.
  protocol-unsafe: Now and then its results may be wrong.
  tuning-forced: It is still slower than NCCL's own choices would be.
cause: Forced settings rule out NVLink, and all-gather's algorithms.
wrong_causes:
  The new NCCL is too new for these nodes' GPU driver.:
    It gets through its start-up.
  The list of adapters leaves half of the rails unused.:
    The log lists all eight.
  The NVLink switches are down, and have been for months.:
    The node's facts show their links active.
hints:
  - "`NCCL_ALGO` lists what is allowed. Which collectives can a tree do?"
  - Within a node NCCL tries peer-to-peer, then shared memory, then the network. What is left here?
  - None of the five was measured on this machine. Each only takes a choice away from NCCL.
solutions:
  - edit:
      "\n# Tuning\nexport NCCL_P2P_DISABLE=1\nexport NCCL_SHM_DISABLE=1\n": ""
      "export NCCL_ALGO=Tree\nexport NCCL_PROTO=LL128\nexport NCCL_NTHREADS=64\n": ""
near_misses:
  - edit: {NCCL_ALGO=Tree: NCCL_ALGO=Ring}
    why: The job runs again, as slowly as before. Its GPUs still may not use NVLink.
debrief: >-
  `NCCL_P2P_DISABLE=1` turns off NVLink as well as PCIe peer-to-peer, and without shared memory, neighbouring
  GPUs then talk through the NICs. From 2.24 `NCCL_ALGO=Tree` breaks every collective but all-reduce. Forcing
  LL128 skips a safety test, and 64 threads is merely the minimum. Measure a baseline, change one thing, and
  keep it only if it helps.
