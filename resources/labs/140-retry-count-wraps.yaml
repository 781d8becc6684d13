title: More retries, more failures
chapter: On the wire
lesson: rails
rules: [value-out-of-range]
log_rules: [value-out-of-range, completion-error]
related_rules: [retries-too-few]

symptom: >-
  A long job used to die about once a week with completion error 12. Its owner raised the retry count by one, to
  be safe. Now it dies within the hour, on a different pair of nodes each time, while other jobs on the same
  fabric run on.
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

    export NCCL_DEBUG=INFO
    export NCCL_SOCKET_IFNAME=eno1
    export NCCL_IB_HCA==mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
    export NCCL_IB_RETRY_CNT=8

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

log: |
  gpu01:7340:7401 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno1
  gpu01:7340:7401 [0] NCCL INFO Bootstrap: Using eno1:10.0.0.11<0>
  gpu01:7340:7401 [0] NCCL INFO NCCL version 2.27.7+cuda12.4
  gpu01:7340:7401 [0] NCCL INFO NCCL_IB_HCA set to =mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
  gpu01:7340:7401 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_3:1/IB [2]mlx5_4:1/IB [3]mlx5_5:1/IB [4]mlx5_6:1/IB [5]mlx5_9:1/IB [6]mlx5_10:1/IB [7]mlx5_11:1/IB [RO]; OOB eno1:10.0.0.11<0>
  gpu01:7340:7401 [0] NCCL INFO Using network IB
  gpu01:7340:7401 [0] NCCL INFO comm 0x55d0c3a11cac rank 0 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  gpu01:7340:7401 [0] NCCL INFO NCCL_IB_RETRY_CNT set by environment to 8.
  gpu01:7340:7401 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a11cac rank 0 nranks 32 cudaDev 0 nvmlDev 0 busId 1b000 commId 0x7be1d04c92a35f10 - Init COMPLETE
  gpu01:7340:7401 [0] NCCL INFO Channel 00/0 : 31[7] -> 0[0] [receive] via NET/IB/0/GDRDMA
  gpu02:6912:6973 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eno1
  gpu02:6912:6973 [0] NCCL INFO Bootstrap: Using eno1:10.0.0.12<0>
  gpu02:6912:6973 [0] NCCL INFO NCCL version 2.27.7+cuda12.4
  gpu02:6912:6973 [0] NCCL INFO NCCL_IB_HCA set to =mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11
  gpu02:6912:6973 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_3:1/IB [2]mlx5_4:1/IB [3]mlx5_5:1/IB [4]mlx5_6:1/IB [5]mlx5_9:1/IB [6]mlx5_10:1/IB [7]mlx5_11:1/IB [RO]; OOB eno1:10.0.0.12<0>
  gpu02:6912:6973 [0] NCCL INFO Using network IB
  gpu02:6912:6973 [0] NCCL INFO comm 0x55d0c3a11b00 rank 8 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  gpu02:6912:6973 [0] NCCL INFO NCCL_IB_RETRY_CNT set by environment to 8.
  gpu02:6912:6973 [0] NCCL INFO ncclCommInitRank comm 0x55d0c3a11b00 rank 8 nranks 32 cudaDev 0 nvmlDev 0 busId 1b000 commId 0x7be1d04c92a35f10 - Init COMPLETE
  gpu02:6912:6973 [0] NCCL INFO Channel 00/0 : 7[7] -> 8[0] [receive] via NET/IB/0/GDRDMA

  [2026-03-09 02:41:07] gpu02:6912:7000 [0] transport/net_ib.cc:2453 NCCL WARN NET/IB: Got completion from peer 10.0.0.11<52210> with status=12 opcode=0 len=0 vendor err 129 (Recv) hca mlx5_0

keep:
  NCCL_IB_RETRY_CNT: with fewer than seven retries it would die more often than it used to
  NCCL_IB_TIMEOUT: with a shorter wait it would die more often than it used to
actions:
  replace-cables: {text: Replace the cables of gpu01 and gpu02}
signs: The job still dies within the hour, with completion error 12.
cause: The adapter reads the new count as no retry at all.
wrong_causes:
  The extra retries flood the fabric, and congest it.:
    Other jobs on the same fabric run on.
  A cable between `gpu01` and `gpu02` is failing.:
    It is a different pair of nodes each time.
  Setting the count has reset the timeout to zero.:
    The two are separate, and the log shows only the count.
hints:
  - A fault of the fabric would hit other jobs at the same moment. This one follows the script.
  - The adapter has three bits for the retry count. Write 8 in binary.
solutions:
  - edit: {NCCL_IB_RETRY_CNT=8: NCCL_IB_RETRY_CNT=7}
  - edit: {NCCL_IB_RETRY_CNT=8: NCCL_IB_TIMEOUT=22}
near_misses:
  - edit: {NCCL_IB_RETRY_CNT=8: NCCL_IB_RETRY_CNT=20}
    why: The adapter keeps the low three bits of any value, so 20 is 4.
  - edit: {NCCL_IB_RETRY_CNT=8: NCCL_IB_RETRY_CNT=1}
    why: That is within range, and better than none. But the aim was more patience than the default.
  - edit: {NCCL_IB_RETRY_CNT=8: NCCL_IB_TIMEOUT=60}
    why: The timeout is the right knob, but it is an exponent, not a number of seconds.
debrief: >-
  NCCL hands the count to the adapter unchecked, and an mlx5 keeps it modulo 8, so 8 means no retry at all. The
  default, 7, is already the most. For more patience raise `NCCL_IB_TIMEOUT`: each step doubles the wait, and 22
  is 17 seconds a try.
