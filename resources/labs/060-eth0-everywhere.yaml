title: It worked in Kubernetes
chapter: Finding each other
lesson: containers
rules: [ifname-no-match]
log_rules: [ifname-no-match]

symptom: >-
  A team has moved its job from Kubernetes to Slurm, keeping its settings. Every rank now fails within a second
  of starting, before any RDMA device is opened.
nccl: 2.22.3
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
    export NCCL_SOCKET_IFNAME=eth0
    export NCCL_IB_HCA==mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
    export NCCL_IB_TC=106

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

log: |
  dgx01:4117:4178 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eth0

  dgx01:4117:4205 [0] bootstrap.cc:45 NCCL WARN Bootstrap : no socket interface found
  dgx02:3860:3921 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eth0

  dgx02:3860:3948 [0] bootstrap.cc:45 NCCL WARN Bootstrap : no socket interface found

signs: Every rank still fails within a second of starting.
cause: The interface named for the bootstrap is not on these hosts.
wrong_causes:
  The list of adapters names devices that these hosts lack.:
    The job fails before it opens any, and the names are right.
  A firewall blocks the port on which the ranks meet.:
    A blocked port makes a rank wait. These fail at once.
  Slurm gives the ranks no access to the RDMA devices.:
    The job fails before it asks for one.
hints:
  - Before any RDMA, the ranks find each other over TCP. That step is called the bootstrap.
  - Every Pod has an `eth0`. Look at what these hosts call their interfaces.
solutions:
  - edit: {eth0: eno3}
  - edit: {"export NCCL_SOCKET_IFNAME=eth0\n": ""}
near_misses:
  - edit: {eth0: mlx5_0}
    why: That is a verbs device. This variable takes the names that `ip address` shows.
  - edit: {eth0: lo}
    why: NCCL starts now, but each node can reach only itself.
debrief: >-
  A value of `NCCL_SOCKET_IFNAME` replaces NCCL's own search, with no fallback. Any interface on which all ranks
  can reach each other will do, and the choice has no say in which RDMA port or GID is used. The management
  network is the usual one.
