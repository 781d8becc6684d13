title: Fine in one rack, hangs in two
chapter: On the wire
lesson: gids
rules: [gid-not-routable]
log_rules: [gid-not-routable, completion-error]

symptom: >-
  Jobs on `dgx01` and `dgx02` run at full speed, and so do jobs on `dgx03` and `dgx04`. A job on all four stalls
  as it starts, and dies with completion error 12. The network team has checked that every rail can ping its
  twin in the other rack.
nccl: 2.20.5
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
    export NCCL_SOCKET_IFNAME=eno3
    export NCCL_IB_HCA==mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
    export NCCL_IB_TC=106

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

log: |
  dgx01:4117:4178 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno3
  dgx01:4117:4178 [0] NCCL INFO Bootstrap : Using eno3:10.0.0.11<0>
  NCCL version 2.20.5+cuda12.2
  dgx01:4117:4178 [0] NCCL INFO NCCL_IB_HCA set to =mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
  dgx01:4117:4178 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/RoCE [1]mlx5_3:1/RoCE [2]mlx5_4:1/RoCE [3]mlx5_5:1/RoCE [4]mlx5_6:1/RoCE [5]mlx5_9:1/RoCE [6]mlx5_10:1/RoCE [7]mlx5_11:1/RoCE [RO]; OOB eno3:10.0.0.11<0>
  dgx01:4117:4178 [0] NCCL INFO Using network IB
  dgx01:4117:4178 [0] NCCL INFO comm 0x55d0c3a11015 rank 0 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  dgx01:4117:4178 [0] NCCL INFO Channel 00/0 : 31[7] -> 0[0] [receive] via NET/IB/0/GDRDMA
  dgx03:5203:5264 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno3
  dgx03:5203:5264 [0] NCCL INFO Bootstrap : Using eno3:10.0.0.13<0>
  dgx03:5203:5264 [0] NCCL INFO NCCL_IB_HCA set to =mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
  dgx03:5203:5264 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/RoCE [1]mlx5_3:1/RoCE [2]mlx5_4:1/RoCE [3]mlx5_5:1/RoCE [4]mlx5_6:1/RoCE [5]mlx5_9:1/RoCE [6]mlx5_10:1/RoCE [7]mlx5_11:1/RoCE [RO]; OOB eno3:10.0.0.13<0>
  dgx03:5203:5264 [0] NCCL INFO Using network IB
  dgx03:5203:5264 [0] NCCL INFO comm 0x55d0c3a11453 rank 16 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  dgx03:5203:5264 [0] NCCL INFO Channel 00/0 : 15[7] -> 16[0] [receive] via NET/IB/0/GDRDMA

  dgx03:5203:5291 [0] transport/net_ib.cc:1698 NCCL WARN NET/IB : Got completion from peer 10.0.0.12<41877> with status=12 opcode=0 len=0 vendor err 129 (Recv) localGid fe80::a288:c2ff:fe00:3 remoteGidsfe80::a288:c2ff:fe00:2

actions:
  upgrade-nccl: {text: Rebuild the job's environment with NCCL 2.27, nccl: 2.27.7}
  replace-uplinks: {text: Replace the cables between the racks}
signs: A job on both racks still stalls, and dies with completion error 12.
cause: NCCL uses a GID whose packets no router forwards.
wrong_causes:
  The cables between the two racks are faulty.:
    Every rail can ping its twin in the other rack.
  The two racks' ports are set to different MTUs.:
    The MTU is the same on every rail.
  The bootstrap interface cannot reach the other rack.:
    The log shows the ranks of both racks past the bootstrap.
hints:
  - Each rack is a subnet of its own, so this traffic crosses a router. Look at the two GIDs in the log's last line.
  - A port has four GIDs here. To cross a router, one must be RoCE v2 and hold a real IP address.
  - Before 2.21, NCCL uses index 0 unless `NCCL_IB_GID_INDEX` says otherwise.
solutions:
  - edit: {"export NCCL_IB_TC": "export NCCL_IB_GID_INDEX=3\nexport NCCL_IB_TC"}
  - actions: [upgrade-nccl]
near_misses:
  - edit: {"export NCCL_IB_TC": "export NCCL_IB_GID_INDEX=1\nexport NCCL_IB_TC"}
    why: Entry 1 is RoCE v2, but its address is link-local, and no router forwards that.
  - edit: {"export NCCL_IB_TC": "export NCCL_IB_GID_INDEX=2\nexport NCCL_IB_TC"}
    why: Entry 2 has the right address, but it is RoCE v1, which has no IP header to route by.
  - edit: {eno3: enp24s0np0}
    why: That interface carries only the bootstrap. It has no say in which GID is used.
  - edit: {"export NCCL_IB_TC": "export NCCL_IB_DISABLE=1\nexport NCCL_IB_TC"}
    why: The hang is gone, and so is the fabric. RoCE v2 crosses routers well.
debrief: >-
  Working within a rack and failing across racks is the mark of a GID that cannot be routed. Up to NCCL 2.20 the
  default is entry 0, link-local RoCE v1, so a routed fabric needs the index of the IPv4 RoCE v2 entry. From
  2.21 NCCL finds that entry by itself.
