title: Fast within a rack
chapter: UCX
lesson: plugins
rules: [ucx-no-route]

symptom: >-
  An MPI bandwidth test reaches line rate between two nodes of one rack. Between the racks it reaches a few
  percent of that, with no error. NCCL's tests are fast across the same racks.
cluster: {demo: dgx-roce}

job:
  name: alltoall.sbatch
  runs: osu_alltoall
  text: |
    #!/bin/bash
    #SBATCH --job-name=alltoall
    #SBATCH --nodes=4
    #SBATCH --gpus-per-node=8
    #SBATCH --ntasks-per-node=8

    export NCCL_IB_HCA==mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
    export NCCL_IB_TC=106
    export UCX_TLS=rc,tcp,sm,self,cuda
    export UCX_NET_DEVICES=mlx5_0:1,mlx5_3:1,mlx5_4:1,mlx5_5:1,mlx5_6:1,mlx5_9:1,mlx5_10:1,mlx5_11:1,eno3
    export UCX_IB_TRAFFIC_CLASS=106
    export UCX_IB_ROCE_LOCAL_SUBNET=y

    srun --mpi=pmix osu_alltoall -d cuda

signs: Between the racks, the test is as slow as before.
cause: UCX is told to pair only ports of one subnet.
wrong_causes:
  The links between the racks are too few.:
    NCCL crosses the same links at full speed.
  UCX takes a RoCE v1 GID, which crosses no router.:
    That would time out, not slow down. Left alone, UCX takes the RoCE v2 entry with an IPv4 address.
  "`tcp` comes before `sm` in `UCX_TLS`, and so wins.":
    The order of that list means nothing.
hints:
  - Compare the address of one rail on a node of each rack.
  - UCX tests each peer before it connects. One of the settings chooses the test.
solutions:
  - edit: {"export UCX_IB_ROCE_LOCAL_SUBNET=y\n": ""}
  - edit: {LOCAL_SUBNET=y: "LOCAL_SUBNET=y\nexport UCX_IB_ROCE_SUBNET_PREFIX_LEN=16"}
near_misses:
  - edit: {"rc,tcp,sm": "rc,sm"}
    why: The peers in the other rack still fail the test, and now nothing reaches them.
debrief: >-
  `UCX_IB_ROCE_LOCAL_SUBNET=y` suits rails that are separate layer-2 networks, where it keeps UCX from pairing ports
  that cannot meet. On routed rails it rules out every other rack, and UCX takes whatever transport is left. Remove
  it, or give a prefix length that covers a whole rail. A test on two neighbours would never have shown this.
