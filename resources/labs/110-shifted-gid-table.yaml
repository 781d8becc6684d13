title: Index 3, except on one node
chapter: On the wire
lesson: gids
rules: [gid-differs-across-nodes]
related_rules: [gid-empty, qp-connect-failed]

symptom: >-
  This script has run for a year. Since `dgx03` was used for an IPv6 trial, every job that includes it fails
  while connecting its queue pairs. The trial's address has to stay, and the job needs all four nodes.
nccl: 2.27.7
cluster:
  demo: dgx-roce
  faults:
    dgx03: {mlx5_5: {extra_gid: "fd00:5::{host}/64"}}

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
    export NCCL_SOCKET_IFNAME=eno3
    export NCCL_IB_HCA==mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
    export NCCL_IB_GID_INDEX=3
    export NCCL_IB_TC=106

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

signs: Jobs that include `dgx03` still fail while connecting their queue pairs.
cause: The fixed GID index means another address on one port.
wrong_causes:
  One port of `dgx03` has lost its IPv4 address.:
    It is still in that port's table.
  NCCL prefers IPv6 wherever a port has such an address.:
    It prefers IPv4, and this job leaves it no choice.
  The trial left one port of `dgx03` with a smaller MTU.:
    The MTU is the same on every rail.
hints:
  - Compare the GID tables of `dgx03` with those of another node, rail by rail.
  - One index serves every port of every node. Does this version of NCCL need it at all?
solutions:
  - edit: {"export NCCL_IB_GID_INDEX=3\n": ""}
  - edit: {NCCL_IB_GID_INDEX=3: NCCL_IB_GID_INDEX=-1}
near_misses:
  - edit: {NCCL_IB_GID_INDEX=3: NCCL_IB_GID_INDEX=5}
    why: That suits one port, and is an empty slot on the other thirty-one.
  - edit: {NCCL_IB_GID_INDEX=3: NCCL_IB_GID_INDEX=auto}
    why: NCCL reads text as 0, so `auto` forces entry 0.
  - edit: {"mlx5_5,": ""}
    why: That gives up a rail on every node, for the sake of one port.
debrief: >-
  Each address takes the next two free slots of a GID table, so an index depends on the order in which addresses
  arrived. From NCCL 2.21, leave `NCCL_IB_GID_INDEX` unset: NCCL then chooses for each port.
