title: One slow link
lesson: rails
rules: [hca-rate-mismatch]
symptom: Jobs that include gpu03 run at half speed.
nccl: 2.27.7
cluster:
  demo: infiniband
  faults:
    gpu03: {mlx5_4: {rate: 200}}
job:
  name: train.sbatch
  runs: train.py
  text: |
    #!/bin/bash
    #SBATCH --nodes=4
    export NCCL_SOCKET_IFNAME=eno1
    export NCCL_IB_HCA==mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
    srun python train.py
actions:
  recable:
    text: Replace the cable of mlx5_4 on gpu03
    changes: {gpu03: {mlx5_4: {rate: 400}}}
hints:
  - Compare the rates along each rail.
solutions:
  - actions: [recable]
near_misses:
  - edit: {"mlx5_4,": ""}
    why: That gives up a rail on every node.
debrief: A ring runs at the speed of its slowest link.
