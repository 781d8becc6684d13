title: An ERROR in the log
chapter: Plugins
lesson: plugins
related_rules: [sharp-unavailable]

symptom: >-
  A user has opened an urgent ticket. Each run prints an ERROR about a missing Aggregation Manager, and they
  fear that training has fallen off InfiniBand. They ask you to put it right before tonight's long run.
nccl: 2.23.4
cluster: {demo: coreweave-ib-sharp}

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
    export NCCL_IB_HCA=ibp

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

log: |
  h100-01:2214:2275 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eth0
  h100-01:2214:2275 [0] NCCL INFO Bootstrap : Using eth0:10.0.0.11<0>
  h100-01:2214:2275 [0] NCCL INFO NCCL version 2.23.4+cuda12.4
  h100-01:2214:2275 [0] NCCL INFO Plugin Path : /opt/hpcx/nccl_rdma_sharp_plugin/lib/libnccl-net.so
  h100-01:2214:2275 [0] NCCL INFO NCCL_IB_HCA set to ibp
  h100-01:2214:2275 [0] NCCL INFO NET/IB : Using [0]ibp0:1/IB/SHARP [1]ibp1:1/IB/SHARP [2]ibp2:1/IB/SHARP [3]ibp3:1/IB/SHARP [4]ibp4:1/IB/SHARP [5]ibp5:1/IB/SHARP [6]ibp6:1/IB/SHARP [7]ibp7:1/IB/SHARP [RO]; OOB eth0:10.0.0.11<0>
  h100-01:2214:2275 [0] NCCL INFO Using network IBext_v8
  h100-01:2214:2275 [0] NCCL INFO comm 0x55d0c3a108a6 rank 0 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  [h100-01:0:2214 - context.c:709] ERROR sharp_create_job failed: No Aggregation Manager (sharp_am) detected(-52)
  h100-01:2214:2275 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a108a6 rank 0 nranks 32 cudaDev 0 nvmlDev 0 busId 17000 commId 0x7be1d04c92a35f10 - Init COMPLETE
  h100-01:2214:2275 [0] NCCL INFO Channel 00/0 : 31[7] -> 0[0] [receive] via NET/IBext_v8/0/GDRDMA
  h100-02:2308:2369 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eth0
  h100-02:2308:2369 [0] NCCL INFO Bootstrap : Using eth0:10.0.0.12<0>
  h100-02:2308:2369 [0] NCCL INFO NCCL version 2.23.4+cuda12.4
  h100-02:2308:2369 [0] NCCL INFO Plugin Path : /opt/hpcx/nccl_rdma_sharp_plugin/lib/libnccl-net.so
  h100-02:2308:2369 [0] NCCL INFO NCCL_IB_HCA set to ibp
  h100-02:2308:2369 [0] NCCL INFO NET/IB : Using [0]ibp0:1/IB/SHARP [1]ibp1:1/IB/SHARP [2]ibp2:1/IB/SHARP [3]ibp3:1/IB/SHARP [4]ibp4:1/IB/SHARP [5]ibp5:1/IB/SHARP [6]ibp6:1/IB/SHARP [7]ibp7:1/IB/SHARP [RO]; OOB eth0:10.0.0.12<0>
  h100-02:2308:2369 [0] NCCL INFO Using network IBext_v8
  h100-02:2308:2369 [0] NCCL INFO comm 0x55d0c3a10904 rank 8 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  h100-02:2308:2369 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a10904 rank 8 nranks 32 cudaDev 0 nvmlDev 0 busId 17000 commId 0x7be1d04c92a35f10 - Init COMPLETE
  h100-02:2308:2369 [0] NCCL INFO Channel 00/0 : 7[7] -> 8[0] [receive] via NET/IBext_v8/0/GDRDMA
  h100-03:2171:2232 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eth0
  h100-03:2171:2232 [0] NCCL INFO Bootstrap : Using eth0:10.0.0.13<0>
  h100-03:2171:2232 [0] NCCL INFO NCCL version 2.23.4+cuda12.4
  h100-03:2171:2232 [0] NCCL INFO Plugin Path : /opt/hpcx/nccl_rdma_sharp_plugin/lib/libnccl-net.so
  h100-03:2171:2232 [0] NCCL INFO NCCL_IB_HCA set to ibp
  h100-03:2171:2232 [0] NCCL INFO NET/IB : Using [0]ibp0:1/IB/SHARP [1]ibp1:1/IB/SHARP [2]ibp2:1/IB/SHARP [3]ibp3:1/IB/SHARP [4]ibp4:1/IB/SHARP [5]ibp5:1/IB/SHARP [6]ibp6:1/IB/SHARP [7]ibp7:1/IB/SHARP [RO]; OOB eth0:10.0.0.13<0>
  h100-03:2171:2232 [0] NCCL INFO Using network IBext_v8
  h100-03:2171:2232 [0] NCCL INFO comm 0x55d0c3a1087b rank 16 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  h100-03:2171:2232 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a1087b rank 16 nranks 32 cudaDev 0 nvmlDev 0 busId 17000 commId 0x7be1d04c92a35f10 - Init COMPLETE
  h100-03:2171:2232 [0] NCCL INFO Channel 00/0 : 15[7] -> 16[0] [receive] via NET/IBext_v8/0/GDRDMA
  h100-04:2250:2311 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eth0
  h100-04:2250:2311 [0] NCCL INFO Bootstrap : Using eth0:10.0.0.14<0>
  h100-04:2250:2311 [0] NCCL INFO NCCL version 2.23.4+cuda12.4
  h100-04:2250:2311 [0] NCCL INFO Plugin Path : /opt/hpcx/nccl_rdma_sharp_plugin/lib/libnccl-net.so
  h100-04:2250:2311 [0] NCCL INFO NCCL_IB_HCA set to ibp
  h100-04:2250:2311 [0] NCCL INFO NET/IB : Using [0]ibp0:1/IB/SHARP [1]ibp1:1/IB/SHARP [2]ibp2:1/IB/SHARP [3]ibp3:1/IB/SHARP [4]ibp4:1/IB/SHARP [5]ibp5:1/IB/SHARP [6]ibp6:1/IB/SHARP [7]ibp7:1/IB/SHARP [RO]; OOB eth0:10.0.0.14<0>
  h100-04:2250:2311 [0] NCCL INFO Using network IBext_v8
  h100-04:2250:2311 [0] NCCL INFO comm 0x55d0c3a108ca rank 24 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  h100-04:2250:2311 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a108ca rank 24 nranks 32 cudaDev 0 nvmlDev 0 busId 17000 commId 0x7be1d04c92a35f10 - Init COMPLETE
  h100-04:2250:2311 [0] NCCL INFO Channel 00/0 : 23[7] -> 24[0] [receive] via NET/IBext_v8/0/GDRDMA
  step 100: loss 4.112, 1.92 s/step
  step 200: loss 3.487, 1.91 s/step

actions:
  restart-subnet-manager: {text: Restart the fabric's subnet manager}
  drain-node: {text: Take h100-01 out of service for tests}
signs: The job runs, and the ERROR is still in its log.
wrong_causes:
  The job has fallen back from InfiniBand to TCP.:
    Read the log's `Using network` lines.
  The subnet manager has stopped on this fabric.:
    No port would be active without it.
  "`h100-01` loads another plugin than the other nodes.":
    All four log the same path and the same network.
  The job asks for SHARP, and cannot run without it.:
    It asks for none, and its steps go on.
hints:
  - Read on past the ERROR. Which network carries the channels, and does the job get anywhere?
  - SHARP is an extra, which lets the switches do reductions. Does this job ask for it?
  - Not every ticket has a fault behind it, and saying so is an answer.
solutions:
  - nothing_broken: true
near_misses:
  - edit: {"export NCCL_IB_HCA": "export NCCL_COLLNET_ENABLE=1\nexport NCCL_IB_HCA"}
    why: That asks for SHARP, which only the fabric's operator can switch on. The line would stay.
  - edit: {"export NCCL_IB_HCA": "export NCCL_NET_PLUGIN=none\nexport NCCL_IB_HCA"}
    why: That does no harm, and the line goes away with the plugin. But what would you tell the user was wrong?
  - edit: {"export NCCL_IB_HCA": "export NCCL_NET=Socket\nexport NCCL_IB_HCA"}
    why: That brings about the very thing that the user feared.
  - actions: [restart-subnet-manager]
    why: The subnet manager is well, or no port would be active. Restarting it disturbs every job on the fabric.
debrief: >-
  The line says only that SHARP is not on for this fabric, so NCCL uses its ordinary collectives. It is normal
  on most InfiniBand clusters, and on all RoCE ones. The lines that matter are `Using network`, which is not
  `Socket`, and the channels, which end in `GDRDMA`.
