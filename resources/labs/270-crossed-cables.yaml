title: Every node is well
chapter: Switches and cables
lesson: rails
rules: [rails-swapped]

symptom: >-
  The cluster is new. Every port is up at its full rate, and any two nodes pass their tests. Yet a job on all
  four is slower than the builder promised, and the spines carry traffic that should never leave the leaves.
nccl: 2.27.7
cluster:
  demo: superpod
  hosts: gpu[01-04]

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
    export NCCL_SOCKET_IFNAME=eno1
    export NCCL_IB_HCA==mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

actions:
  exchange-gpu03:
    text: Exchange the cables of mlx5_3 and mlx5_4 on gpu03
    changes: {gpu03: {mlx5_3: {leaf: leaf-1-1}, mlx5_4: {leaf: leaf-1-2}}}
  exchange-gpu02:
    text: Exchange the cables of mlx5_5 and mlx5_6 on gpu02
    changes: {gpu02: {mlx5_5: {leaf: leaf-1-4}, mlx5_6: {leaf: leaf-1-3}}}
  replace-gpu03: {text: Replace the cable of mlx5_3 on gpu03}
  restart-switches: {text: Restart the leaf switches}
signs: The spines still carry traffic between nodes of one unit.
cause: Two cables of one node are in each other's leaves.
wrong_causes:
  A cable between a leaf and a spine has lost lanes.:
    That would not send more traffic to the spines, and all those links have four lanes.
  One node has a slow port.:
    Every port runs at 400 Gb/s.
  The job names the wrong adapters.:
    Its list has exactly the eight rails.
hints:
  - Nothing on the nodes is wrong. Look at the switch that each port is cabled to.
  - The same rail of all nodes should end in the same leaf. Find the node that differs.
solutions:
  - actions: [exchange-gpu03]
near_misses:
  - actions: [replace-gpu03]
    why: The new cable leads where the old one did.
  - actions: [exchange-gpu02]
    why: That node was cabled rightly. Now two are not.
debrief: >-
  NCCL sends from each adapter to the same adapter of the next node, and a rail-optimised fabric puts those in one
  leaf. A swapped pair still links up, and still reaches everyone through the spines, so no test of a node finds
  it. One scan of the fabric does: the other nodes show what the design is.
