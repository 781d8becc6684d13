title: Right on the first node only
chapter: Finding each other
lesson: containers
rules: [variable-not-exported]

symptom: >-
  The bandwidth test is started from `gpu01` with `mpirun`. Its ranks there use the eight InfiniBand rails, as
  the script asks. The ranks on the other three nodes open the storage ports too, and the test fails.
nccl: 2.27.7
cluster: {demo: infiniband}

job:
  name: bandwidth.sh
  runs: all_reduce_perf
  text: |
    #!/bin/bash
    export NCCL_SOCKET_IFNAME=eno1
    export NCCL_IB_HCA==mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11

    mpirun -np 32 -H gpu01:8,gpu02:8,gpu03:8,gpu04:8 \
      -x NCCL_SOCKET_IFNAME \
      all_reduce_perf -b 8 -e 8G -f 2 -g 1

signs: The ranks on three nodes still open the storage ports, and the test fails.
cause: The launcher does not hand the list to the remote ranks.
wrong_causes:
  The other three nodes number their adapters differently.:
    All four have the same rails, under the same names.
  A config file on the other nodes overrides the list.:
    They have none, and the environment would beat it.
  The list is read as prefixes, which match the storage ports.:
    It would then fail on the first node too.
hints:
  - The ranks on the first node inherit the shell's environment. How do the others get theirs?
  - Open MPI forwards only the variables that it is told to.
solutions:
  - edit: {"-x NCCL_SOCKET_IFNAME": "-x NCCL_SOCKET_IFNAME -x NCCL_IB_HCA"}
near_misses:
  - edit: {"export NCCL_IB_HCA": "# export NCCL_IB_HCA"}
    why: All nodes agree now, on the wrong ports.
debrief: >-
  A setting counts only in the environment of a rank. `srun` passes on the whole environment; `mpirun` passes
  what `-x` names, and a container what `-e` does. An `/etc/nccl.conf` on every node needs no launcher's help.
