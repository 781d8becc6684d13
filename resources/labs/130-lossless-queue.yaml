title: Drops under load
chapter: On the wire
lesson: gids
rules: [traffic-class-is-dscp]
related_rules: [traffic-class-without-pfc]

symptom: >-
  Small tests pass. Under full load the job stalls for seconds at a time, and the switches count drops in their
  default queue. The network team says: "RoCE must carry DSCP 26, which is priority 3, the lossless one." The
  script seems to agree.
nccl: 2.27.7
cluster: {demo: roce}

job:
  name: train.sbatch
  runs: train.py
  text: |
    #!/bin/bash
    #SBATCH --job-name=train
    #SBATCH --nodes=4
    #SBATCH --gpus-per-node=4
    #SBATCH --ntasks-per-node=4

    export NCCL_DEBUG=WARN
    export NCCL_SOCKET_IFNAME=eno1np0
    export NCCL_IB_HCA==mlx5_0,mlx5_1,mlx5_2,mlx5_3
    export NCCL_IB_TC=26

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

signs: Under load the job still stalls, and the default queue still drops.
cause: The job's packets carry another DSCP than 26.
wrong_causes:
  The job has fallen back on TCP, which carries no DSCP.:
    Its list names the four RoCE ports, and they are active.
  The job's packets are larger than the switches allow.:
    They would then be dropped at any load.
  One rail runs below its rate, and holds up the rest.:
    Every port reports 200 Gb/s.
hints:
  - A traffic class and a DSCP are not the same number.
  - The class is a whole byte. The DSCP is its upper six bits.
solutions:
  - edit: {NCCL_IB_TC=26: NCCL_IB_TC=104}
  - edit: {NCCL_IB_TC=26: NCCL_IB_TC=106}
near_misses:
  - edit: {NCCL_IB_TC=26: NCCL_IB_SL=3}
    why: These ports trust the DSCP, not the Ethernet priority, and the class is 0 now.
  - edit: {NCCL_IB_TC=26: NCCL_IB_TC=52}
    why: ECN takes two bits, so the factor is four.
debrief: >-
  `NCCL_IB_TC` is four times the DSCP, plus two bits for ECN: DSCP 26 is 104 or 106, and DSCP 24 is 96. The
  value 26 gives DSCP 6. Weft sees the adapters' side only, where any DSCP from 24 to 31 is priority 3 here; the
  switches may be stricter, so use the one that you were given.
