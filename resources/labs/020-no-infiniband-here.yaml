title: "\"We have no InfiniBand\""
chapter: Getting onto RDMA
lesson: plugins
rules: [rdma-disabled]
log_rules: [rdma-disabled]

symptom: >-
  This cluster has four 200 Gb/s Ethernet rails in each node. Its first users found that all-reduce between
  nodes never passes 3 GB/s, which is about what the 25 Gb/s front-end port can carry.
nccl: 2.21.5
cluster: {demo: roce}

job:
  name: train.sbatch
  runs: train.py
  text: |
    #!/bin/bash
    #SBATCH --job-name=train
    #SBATCH --nodes=4
    #SBATCH --gpus-per-node=4
    #SBATCH --ntasks-per-node=4

    export NCCL_DEBUG=INFO
    export NCCL_SOCKET_IFNAME=eno1np0
    export NCCL_IB_HCA==mlx5_0,mlx5_1,mlx5_2,mlx5_3
    export NCCL_IB_TC=106
    export NCCL_IB_DISABLE=1  # Ethernet only

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

log: |
  gpu01:7340:7401 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno1np0
  gpu01:7340:7401 [0] NCCL INFO Bootstrap : Using eno1np0:10.0.0.11<0>
  NCCL version 2.21.5+cuda12.2
  gpu01:7340:7401 [0] NCCL INFO NCCL_IB_DISABLE set by environment to 1.
  gpu01:7340:7401 [0] NCCL INFO NET/Socket : Using [0]eno1np0:10.0.0.11<0>
  gpu01:7340:7401 [0] NCCL INFO Using network Socket
  gpu01:7340:7401 [0] NCCL INFO comm 0x55d0c3a11cac rank 0 nRanks 16 nNodes 4 localRanks 4 localRank 0 MNNVL 0
  gpu01:7340:7401 [0] NCCL INFO Channel 00/0 : 15[3] -> 0[0] [receive] via NET/Socket/0
  gpu01:7340:7401 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a11cac rank 0 nranks 16 cudaDev 0 nvmlDev 0 busId 17000 commId 0x7be1d04c92a35f10 - Init COMPLETE
  gpu02:6912:6973 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno1np0
  gpu02:6912:6973 [0] NCCL INFO Bootstrap : Using eno1np0:10.0.0.12<0>
  gpu02:6912:6973 [0] NCCL INFO NCCL_IB_DISABLE set by environment to 1.
  gpu02:6912:6973 [0] NCCL INFO NET/Socket : Using [0]eno1np0:10.0.0.12<0>
  gpu02:6912:6973 [0] NCCL INFO Using network Socket
  gpu02:6912:6973 [0] NCCL INFO comm 0x55d0c3a11b00 rank 4 nRanks 16 nNodes 4 localRanks 4 localRank 0 MNNVL 0
  gpu02:6912:6973 [0] NCCL INFO Channel 00/0 : 3[3] -> 4[0] [receive] via NET/Socket/0
  gpu02:6912:6973 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a11b00 rank 4 nranks 16 cudaDev 0 nvmlDev 0 busId 17000 commId 0x7be1d04c92a35f10 - Init COMPLETE

signs: All-reduce between nodes still stops at 3 GB/s.
cause: A setting turns off every verbs device, RoCE included.
wrong_causes:
  Ethernet rails need a network plugin, and none is loaded.:
    NCCL drives RoCE by itself.
  The list of adapters names devices that these nodes lack.:
    All four names are there, on every node.
  The rails have trained at 25 Gb/s instead of 200.:
    Each port reports 200 Gb/s.
hints:
  - The log names the network, and the interface that it sends on.
  - To NCCL, `IB` means every verbs device, whatever its cable.
solutions:
  - edit: {"export NCCL_IB_DISABLE=1  # Ethernet only\n": ""}
  - edit: {NCCL_IB_DISABLE=1: NCCL_IB_DISABLE=0}
near_misses:
  - edit: {NCCL_SOCKET_IFNAME=eno1np0: NCCL_SOCKET_IFNAME=ens}
    why: That moves TCP onto the fast ports. It is still TCP, with every byte copied by the CPU.
  - edit: {NCCL_IB_DISABLE=1: NCCL_NET=RoCE}
    why: NCCL has no network of that name. To it, RoCE is `IB`.
debrief: >-
  NCCL's `IB` network drives InfiniBand and RoCE alike, so `NCCL_IB_DISABLE=1` turns both off. Guides for single
  servers recommend the line, where it is harmless, and it then travels with the script.
