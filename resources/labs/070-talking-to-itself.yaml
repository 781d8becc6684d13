title: Anything but docker0
chapter: Finding each other
lesson: containers
rules: [ifname-virtual]
log_rules: [ifname-virtual, bootstrap-unreachable]

symptom: >-
  These nodes have plain Ethernet, and no RDMA. To keep NCCL off Docker's bridge, someone excluded it. Jobs on
  one node still run; jobs on several wait for twenty seconds and fail to connect.
nccl: 2.21.5
cluster: {demo: tcp}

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
    export NCCL_SOCKET_IFNAME=^docker0

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

log: |
  node1:911:972 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to ^docker0
  node1:911:972 [0] NCCL INFO Bootstrap : Using lo:127.0.0.1<0>
  NCCL version 2.21.5+cuda12.4
  node2:874:935 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to ^docker0
  node2:874:935 [0] NCCL INFO Bootstrap : Using lo:127.0.0.1<0>

  node2:874:962 [0] misc/socket.cc:467 NCCL WARN socketStartConnect: exceeded retries (20000)

signs: Jobs on several nodes still fail to connect.
cause: Each rank offers the others its loopback address.
wrong_causes:
  Each rank offers the others the address of Docker's bridge.:
    Read the address in the log's `Bootstrap` lines.
  NCCL cannot join nodes that have no RDMA device.:
    It falls back on TCP.
  The nodes are on subnets with no route between them.:
    Their addresses are in one subnet.
hints:
  - Which address does each rank tell the others to connect to?
  - NCCL has exclusions of its own, and a list of yours replaces them.
solutions:
  - edit: {"^docker0": ens5}
  - edit: {"^docker0": "^docker0,lo"}
  - edit: {"export NCCL_SOCKET_IFNAME=^docker0\n": ""}
near_misses:
  - edit: {"^docker0": "^lo"}
    why: The bootstrap is right now. But TCP sends data on every interface that matches, and the bridge matches.
  - edit: {"^docker0": "^docker0,^lo"}
    why: Only the first `^` counts. The second is part of a name.
debrief: >-
  Left alone, NCCL already passes over `docker*` and `lo*`. With `^docker0` it takes the first interface that
  remains, the loopback, and it never tests whether that leads anywhere. Naming what you want is safer than
  excluding what you do not.
