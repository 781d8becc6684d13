title: Eight NICs, numbered 0 to 7
chapter: Getting onto RDMA
lesson: rails
rules: [hca-prefix-overmatch, hca-rail-unused, hca-not-a-rail]
log_rules: [hca-prefix-overmatch]

symptom: >-
  A DGX H100 has eight compute NICs, so the script names `mlx5_0` to `mlx5_7`, as a tutorial does. The job is on
  RDMA, but it reaches half of the expected bandwidth, and the storage team sees its traffic on their switches.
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
    export NCCL_IB_HCA=mlx5_0:1,mlx5_1:1,mlx5_2:1,mlx5_3:1,mlx5_4:1,mlx5_5:1,mlx5_6:1,mlx5_7:1
    export NCCL_IB_TC=106

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

log: |
  dgx01:4117:4178 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno3
  dgx01:4117:4178 [0] NCCL INFO Bootstrap: Using eno3:10.0.0.11<0>
  dgx01:4117:4178 [0] NCCL INFO NCCL version 2.27.7+cuda12.4
  dgx01:4117:4178 [0] NCCL INFO NCCL_IB_HCA set to mlx5_0:1,mlx5_1:1,mlx5_2:1,mlx5_3:1,mlx5_4:1,mlx5_5:1,mlx5_6:1,mlx5_7:1
  dgx01:4117:4178 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/RoCE [1]mlx5_1:1/RoCE [2]mlx5_3:1/RoCE [3]mlx5_4:1/RoCE [4]mlx5_5:1/RoCE [5]mlx5_6:1/RoCE [6]mlx5_7:1/RoCE [7]mlx5_10:1/RoCE [8]mlx5_11:1/RoCE [RO]; OOB eno3:10.0.0.11<0>
  dgx01:4117:4178 [0] NCCL INFO Using network IB
  dgx01:4117:4178 [0] NCCL INFO comm 0x55d0c3a11015 rank 0 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  dgx01:4117:4178 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a11015 rank 0 nranks 32 cudaDev 0 nvmlDev 0 busId 1b000 commId 0x7be1d04c92a35f10 - Init COMPLETE
  dgx01:4117:4178 [0] NCCL INFO Channel 00/0 : 31[7] -> 0[0] [receive] via NET/IB/0/GDRDMA
  dgx02:3860:3921 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno3
  dgx02:3860:3921 [0] NCCL INFO Bootstrap: Using eno3:10.0.0.12<0>
  dgx02:3860:3921 [0] NCCL INFO NCCL version 2.27.7+cuda12.4
  dgx02:3860:3921 [0] NCCL INFO NCCL_IB_HCA set to mlx5_0:1,mlx5_1:1,mlx5_2:1,mlx5_3:1,mlx5_4:1,mlx5_5:1,mlx5_6:1,mlx5_7:1
  dgx02:3860:3921 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/RoCE [1]mlx5_1:1/RoCE [2]mlx5_3:1/RoCE [3]mlx5_4:1/RoCE [4]mlx5_5:1/RoCE [5]mlx5_6:1/RoCE [6]mlx5_7:1/RoCE [7]mlx5_10:1/RoCE [8]mlx5_11:1/RoCE [RO]; OOB eno3:10.0.0.12<0>
  dgx02:3860:3921 [0] NCCL INFO Using network IB
  dgx02:3860:3921 [0] NCCL INFO comm 0x55d0c3a10f14 rank 8 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  dgx02:3860:3921 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a10f14 rank 8 nranks 32 cudaDev 0 nvmlDev 0 busId 1b000 commId 0x7be1d04c92a35f10 - Init COMPLETE
  dgx02:3860:3921 [0] NCCL INFO Channel 00/0 : 7[7] -> 8[0] [receive] via NET/IB/0/GDRDMA

signs: The job still reaches half its bandwidth, or is seen on the storage switches.
cause: The list takes in storage ports, and misses a compute rail.
wrong_causes:
  "The suffix `:1` limits each adapter to half of its lanes.":
    It names port 1, which is the only one.
  The bootstrap interface is on the storage network.:
    "`eno3` is the management port, and carries no data."
  GPUDirect RDMA is off, so data goes through host memory.:
    The log's channels end in `GDRDMA`.
hints:
  - The list has eight entries. Count the devices in the log's `NET/IB` line.
  - Each entry is a prefix, and `:1` does not change that.
  - Look at one node. The rails are the NICs that share a PCIe switch with a GPU.
solutions:
  - edit: {"mlx5_0:1,mlx5_1:1,mlx5_2:1,mlx5_3:1,mlx5_4:1,mlx5_5:1,mlx5_6:1,mlx5_7:1": "=mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11"}
near_misses:
  - edit: {"NCCL_IB_HCA=": "NCCL_IB_HCA=="}
    why: The names are exact now, but they are not this machine's rails.
  - edit: {"mlx5_0:1,mlx5_1:1,mlx5_2:1,mlx5_3:1,mlx5_4:1,mlx5_5:1,mlx5_6:1,mlx5_7:1": "^mlx5_1,mlx5_7"}
    why: An exclusion is a prefix too, so `^mlx5_1` takes two rails with it.
debrief: >-
  The driver numbers all of a server's ports in PCI order, storage cards included, so the rails of a DGX H100
  are 0, 3, 4, 5, 6, 9, 10 and 11. Read the names off the node, and start the list with `=`.
