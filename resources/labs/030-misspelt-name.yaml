title: The setting that does nothing
chapter: Getting onto RDMA
lesson: rails
rules: [unknown-variable, hca-mixed-link-layer]

symptom: >-
  The script lists the eight InfiniBand rails, and the list is right. Yet NCCL opens the Ethernet storage ports
  as well, and the first collective fails. Someone has reordered the list twice, to no effect.
nccl: 2.27.7
cluster: {demo: infiniband}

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
    export NCCL_IB_HCAS==mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

signs: NCCL still opens the storage ports, and the first collective fails.
cause: NCCL never reads the list, whose variable has the wrong name.
wrong_causes:
  The list is read as prefixes, which match the storage ports.:
    Its value starts with `=`, which asks for whole names.
  "`srun` does not pass the list on to the other nodes.":
    "`srun` passes on the whole environment."
  The storage ports are in the list, under other numbers.:
    The eight names are the eight InfiniBand ports.
hints:
  - If changing a value has no effect, doubt that anything reads it.
  - Read the variable's name letter by letter. `weft explain` knows every name that NCCL does.
solutions:
  - edit: {NCCL_IB_HCAS: NCCL_IB_HCA}
near_misses:
  - edit: {"export NCCL_IB_HCAS": "# export NCCL_IB_HCAS"}
    why: The line did nothing, so removing it changes nothing. The job needs what it was meant to do.
  - edit: {"export NCCL_IB_HCAS": NCCL_IB_HCA}
    why: The name is right now, but without `export` it stays in the shell.
debrief: >-
  NCCL looks up the names that it knows, and never sees the rest, so a typo costs no warning. At INFO level it
  logs a setting when it reads it; a setting that you expect there and do not find deserves a second look.
