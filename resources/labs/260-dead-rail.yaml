title: Slow on some days
chapter: Inside the node
lesson: rails
rules: [hca-port-down, hca-rate-mismatch]

symptom: >-
  The same four-node job is fast on some days, and on others runs at half speed or stalls. The script never
  changes; Slurm's choice among the six nodes does. Tonight's run must be a fast one.
nccl: 2.27.7
cluster:
  demo: infiniband
  hosts: gpu[01-06]
  faults:
    gpu02: {mlx5_4: {state: DOWN}}
    gpu05: {mlx5_9: {rate: 200}}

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
  recable-gpu02:
    text: Replace the cable of mlx5_4 on gpu02
    changes: {gpu02: {mlx5_4: {state: ACTIVE}}}
  recable-gpu03: {text: Replace the cable of mlx5_4 on gpu03}
  recable-gpu05:
    text: Replace the cable of mlx5_9 on gpu05
    changes: {gpu05: {mlx5_9: {rate: 400}}}
  restart-switches: {text: Restart the leaf switches}
signs:
  hca-port-down: On some days the job still stalls.
  hca-rate-mismatch: On some days it still runs at half speed.
cause: One node has a port down, and another has a slow one.
wrong_causes:
  One node has two ports down, and the others are sound.:
    Count the nodes that differ from the rest.
  A leaf switch is congested, which slows one whole rail.:
    That would strike whichever nodes Slurm chose.
  Two nodes number their adapters in another order.:
    The names are the same on all six.
hints:
  - Look at the nodes rail by rail, for ports that differ from the rest of their column.
  - There are two faults, on two nodes. You can fix them, or keep the job away from them.
solutions:
  - actions: [recable-gpu02, recable-gpu05]
  - edit: {"#SBATCH --nodes=4": "#SBATCH --nodes=4\n#SBATCH --exclude=gpu02,gpu05"}
  - edit: {"#SBATCH --nodes=4": "#SBATCH --nodes=4\n#SBATCH --exclude=gpu05"}
    actions: [recable-gpu02]
near_misses:
  - actions: [recable-gpu02]
    why: That port is back. Another is up, but not at its full rate.
  - edit: {"mlx5_4,": "", "mlx5_9,": ""}
    why: All nodes are alike now, each with two rails fewer.
debrief: >-
  NCCL skips a port that is down, and uses one that is slow, and says nothing of either; a ring runs at the pace
  of its slowest link. Trouble that follows a node is that node's. Trouble that strikes many nodes at once is
  the fabric's, and trouble that follows a job is in its settings or its image.
