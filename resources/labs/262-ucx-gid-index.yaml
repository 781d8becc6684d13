title: The solver that got no faster
chapter: UCX
lesson: plugins
rules: [ucx-gid-unusable]

symptom: >-
  A simulation moved here from an Ethernet cluster, with its script. It runs to the end and prints no warning, but on
  four nodes it is slower than on one. The InfiniBand ports' counters hardly move while it runs.
cluster: {demo: infiniband}

job:
  name: md.sbatch
  runs: gmx_mpi
  text: |
    #!/bin/bash
    #SBATCH --job-name=md
    #SBATCH --nodes=4
    #SBATCH --gpus-per-node=4
    #SBATCH --ntasks-per-node=4

    export NCCL_IB_HCA==mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
    export OMPI_MCA_pml=ucx
    export UCX_RNDV_THRESH=16k
    export UCX_IB_GID_INDEX=3

    srun --mpi=pmix gmx_mpi mdrun -s topol.tpr

signs: The run is as slow as before, and the InfiniBand counters still stand still.
cause: UCX drops the ports that lack GID entry 3.
wrong_causes:
  "`NCCL_IB_HCA` names the wrong devices.":
    It names the eight rails. Besides, UCX reads none of NCCL's settings.
  The threshold sends large messages over TCP.:
    It chooses between two protocols, on whichever transport is in use.
  "`UCX_TLS` is not set, and its default is TCP.":
    The default is every transport, and UCX takes the fastest that it can open.
hints:
  - Which of the script's lines describes the old cluster rather than the program?
  - Look at a port's GID table on the Node page, or with `weft show cluster.json --node NAME`. How many entries has it?
solutions:
  - edit: {"export UCX_IB_GID_INDEX=3\n": ""}
  - edit: {UCX_IB_GID_INDEX=3: UCX_IB_GID_INDEX=auto}
near_misses:
  - edit: {UCX_IB_GID_INDEX=3: "UCX_IB_GID_INDEX=3\nexport UCX_TLS=rc,sm,self"}
    why: The rails are still dropped, and the Ethernet ports speak `rc` as well.
  - edit: {UCX_IB_GID_INDEX=3: UCX_TLS=tcp}
    why: That asks for the slow path outright.
debrief: >-
  Index 3 is where a RoCE port usually has its routable address. An InfiniBand port has only entry 0. NCCL ignores the
  index on InfiniBand from 2.22, but UCX tests it on every port, drops those that fail, and goes on with what is
  left, without a word: here the Ethernet ports, and elsewhere TCP. Leave the index to UCX, and name the rails in
  `UCX_NET_DEVICES` where a slow run would be worse than a failed one.
