title: On RDMA, at a third of the speed
chapter: Inside the node
lesson: gpudirect
rules: [gdr-off]
log_rules: [gdr-off]

symptom: >-
  After a kernel update the job still says `Using network IB`, on all eight rails, and the network tests between
  hosts reach line rate. Between GPUs, the bandwidth is a third of last week's.
nccl: 2.23.4
cluster:
  demo: infiniband
  faults:
    all: {modules: [nvidia, mlx5_core, mlx5_ib], dmabuf: false}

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
    export NCCL_DEBUG_SUBSYS=INIT,BOOTSTRAP,ENV,NET
    export NCCL_SOCKET_IFNAME=eno1
    export NCCL_IB_HCA==mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

log: |
  gpu01:7340:7401 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno1
  gpu01:7340:7401 [0] NCCL INFO Bootstrap : Using eno1:10.0.0.11<0>
  gpu01:7340:7401 [0] NCCL INFO NCCL version 2.23.4+cuda12.4
  gpu01:7340:7401 [0] NCCL INFO NCCL_IB_HCA set to =mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
  gpu01:7340:7401 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_3:1/IB [2]mlx5_4:1/IB [3]mlx5_5:1/IB [4]mlx5_6:1/IB [5]mlx5_9:1/IB [6]mlx5_10:1/IB [7]mlx5_11:1/IB [RO]; OOB eno1:10.0.0.11<0>
  gpu01:7340:7401 [0] NCCL INFO Using network IB
  gpu01:7340:7401 [0] NCCL INFO comm 0x55d0c3a11cac rank 0 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  gpu01:7340:7401 [0] NCCL INFO NET/IB : GPU Direct RDMA Disabled for HCA 0 'mlx5_0'
  gpu01:7340:7401 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a11cac rank 0 nranks 32 cudaDev 0 nvmlDev 0 busId 1b000 commId 0x7be1d04c92a35f10 - Init COMPLETE
  gpu01:7340:7401 [0] NCCL INFO Channel 00/0 : 31[7] -> 0[0] [receive] via NET/IB/0
  gpu02:6912:6973 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno1
  gpu02:6912:6973 [0] NCCL INFO Bootstrap : Using eno1:10.0.0.12<0>
  gpu02:6912:6973 [0] NCCL INFO NCCL version 2.23.4+cuda12.4
  gpu02:6912:6973 [0] NCCL INFO NCCL_IB_HCA set to =mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
  gpu02:6912:6973 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_3:1/IB [2]mlx5_4:1/IB [3]mlx5_5:1/IB [4]mlx5_6:1/IB [5]mlx5_9:1/IB [6]mlx5_10:1/IB [7]mlx5_11:1/IB [RO]; OOB eno1:10.0.0.12<0>
  gpu02:6912:6973 [0] NCCL INFO Using network IB
  gpu02:6912:6973 [0] NCCL INFO comm 0x55d0c3a11b00 rank 8 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  gpu02:6912:6973 [0] NCCL INFO NET/IB : GPU Direct RDMA Disabled for HCA 0 'mlx5_0'
  gpu02:6912:6973 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a11b00 rank 8 nranks 32 cudaDev 0 nvmlDev 0 busId 1b000 commId 0x7be1d04c92a35f10 - Init COMPLETE
  gpu02:6912:6973 [0] NCCL INFO Channel 00/0 : 7[7] -> 8[0] [receive] via NET/IB/0
  gpu03:7055:7116 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno1
  gpu03:7055:7116 [0] NCCL INFO Bootstrap : Using eno1:10.0.0.13<0>
  gpu03:7055:7116 [0] NCCL INFO NCCL version 2.23.4+cuda12.4
  gpu03:7055:7116 [0] NCCL INFO NCCL_IB_HCA set to =mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
  gpu03:7055:7116 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_3:1/IB [2]mlx5_4:1/IB [3]mlx5_5:1/IB [4]mlx5_6:1/IB [5]mlx5_9:1/IB [6]mlx5_10:1/IB [7]mlx5_11:1/IB [RO]; OOB eno1:10.0.0.13<0>
  gpu03:7055:7116 [0] NCCL INFO Using network IB
  gpu03:7055:7116 [0] NCCL INFO comm 0x55d0c3a11b8f rank 16 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  gpu03:7055:7116 [0] NCCL INFO NET/IB : GPU Direct RDMA Disabled for HCA 0 'mlx5_0'
  gpu03:7055:7116 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a11b8f rank 16 nranks 32 cudaDev 0 nvmlDev 0 busId 1b000 commId 0x7be1d04c92a35f10 - Init COMPLETE
  gpu03:7055:7116 [0] NCCL INFO Channel 00/0 : 15[7] -> 16[0] [receive] via NET/IB/0
  gpu04:7128:7189 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno1
  gpu04:7128:7189 [0] NCCL INFO Bootstrap : Using eno1:10.0.0.14<0>
  gpu04:7128:7189 [0] NCCL INFO NCCL version 2.23.4+cuda12.4
  gpu04:7128:7189 [0] NCCL INFO NCCL_IB_HCA set to =mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
  gpu04:7128:7189 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_3:1/IB [2]mlx5_4:1/IB [3]mlx5_5:1/IB [4]mlx5_6:1/IB [5]mlx5_9:1/IB [6]mlx5_10:1/IB [7]mlx5_11:1/IB [RO]; OOB eno1:10.0.0.14<0>
  gpu04:7128:7189 [0] NCCL INFO Using network IB
  gpu04:7128:7189 [0] NCCL INFO comm 0x55d0c3a11bd8 rank 24 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  gpu04:7128:7189 [0] NCCL INFO NET/IB : GPU Direct RDMA Disabled for HCA 0 'mlx5_0'
  gpu04:7128:7189 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a11bd8 rank 24 nranks 32 cudaDev 0 nvmlDev 0 busId 1b000 commId 0x7be1d04c92a35f10 - Init COMPLETE
  gpu04:7128:7189 [0] NCCL INFO Channel 00/0 : 23[7] -> 24[0] [receive] via NET/IB/0

actions:
  update-firmware:
    text: Update the firmware of the adapters
  load-peermem:
    text: Rebuild and load the nvidia_peermem module
    changes: {all: {modules: [nvidia, nvidia_peermem, mlx5_core, mlx5_ib]}}
  open-driver:
    text: Change to the open GPU driver, which offers DMA-BUF
    changes: {all: {dmabuf: true}}
signs: Between GPUs, the bandwidth is still a third of last week's.
cause: The kernel gives the adapters no way to reach GPU memory.
wrong_causes:
  The adapters are too far from the GPUs for NCCL's default.:
    Each shares a PCIe switch with its GPU.
  The rails have come up at a third of their rate.:
    Tests between hosts reach line rate.
  The update renamed the adapters, and the list misses most.:
    The log lists all eight.
hints:
  - A healthy channel reads `via NET/IB/0/GDRDMA`. Compare the log's.
  - For a NIC to reach GPU memory, the kernel needs one of two mechanisms. Look at what these nodes have.
solutions:
  - actions: [load-peermem]
  - actions: [open-driver]
near_misses:
  - edit: {"export NCCL_IB_HCA": "export NCCL_NET_GDR_LEVEL=SYS\nexport NCCL_IB_HCA"}
    why: The level only limits the distance at which GPUDirect RDMA is used. It cannot supply it.
debrief: >-
  GPUDirect RDMA needs a peer-memory module or DMA-BUF. With neither, NCCL stages every byte through host
  memory, and gives no warning. A module that was built for the old kernel does not load on the new one.
