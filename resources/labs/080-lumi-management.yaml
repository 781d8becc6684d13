title: Stuck at start on Slingshot
chapter: Finding each other
lesson: plugins
rules: [ifname-management, unknown-variable]

symptom: >-
  On a LUMI-style system, RCCL finds its libfabric plugin and a job on one node runs well. On four nodes it
  hangs before the first step. Its author also wonders why asking for 32 channels has never made any difference.
nccl: 2.21.5
cluster: {demo: lumi-slingshot}

job:
  name: train.sbatch
  runs: train.py
  text: |
    #!/bin/bash
    #SBATCH --job-name=train
    #SBATCH --nodes=4
    #SBATCH --gpus-per-node=8
    #SBATCH --ntasks-per-node=8

    export NCCL_DEBUG=WARN
    export NCCL_NET_GDR_LEVEL=PHB
    export NCCL_MIN_CHANNELS=32

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

keep:
  NCCL_NET_GDR_LEVEL: GPUDirect RDMA needs it on these nodes
signs:
  ifname-management: On four nodes the job still hangs before its first step.
  unknown-variable: Asking for 32 channels still makes no difference.
cause: The ranks try to meet on the management network.
wrong_causes:
  The libfabric plugin is missing on three of the nodes.:
    The nodes have the same libraries.
  Thirty-two channels are more than the adapters can open.:
    That request has never made any difference.
  The GPUDirect level is too strict for these nodes.:
    That could slow the job, but not hang its start.
hints:
  - The plugin carries the data, but the ranks still meet over TCP. See which interface RCCL will pick for that.
  - The Slingshot interfaces are `hsn0` to `hsn3`, and the management port comes before them.
  - RCCL reads NCCL's names. One in this script is a letter short.
solutions:
  - edit: {"export NCCL_MIN_CHANNELS": "export NCCL_SOCKET_IFNAME=hsn\nexport NCCL_MIN_NCHANNELS"}
  - edit: {"export NCCL_MIN_CHANNELS=32": "export NCCL_SOCKET_IFNAME=hsn0,hsn1,hsn2,hsn3"}
near_misses:
  - edit: {"export NCCL_MIN_CHANNELS": "export NCCL_IB_HCA=hsn\nexport NCCL_MIN_NCHANNELS"}
    why: Slingshot is not a verbs network, so nothing reads `NCCL_IB_HCA` here.
  - edit: {"export NCCL_MIN_CHANNELS": "export NCCL_SOCKET_IFNAME==hsn\nexport NCCL_MIN_NCHANNELS"}
    why: The second `=` asks for whole names, and no interface is called just `hsn`.
debrief: >-
  RCCL, like NCCL, prefers interfaces named `ib*` and otherwise takes the first ordinary one. Here that is the
  management network, which is not meant to join compute nodes, so `NCCL_SOCKET_IFNAME=hsn` is essential. The
  variable for channels is `NCCL_MIN_NCHANNELS`. Keep `NCCL_NET_GDR_LEVEL=PHB`, which GPUDirect RDMA needs on
  these nodes.
