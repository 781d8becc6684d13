title: SHARP makes no difference
chapter: Plugins
lesson: plugins
rules: [sharp-unavailable]

symptom: >-
  The provider has switched SHARP on for this fabric. To measure the gain, a user added `NCCL_COLLNET_ENABLE=1`
  to the site's standard script. The two runs agree to three digits.
nccl: 2.28.9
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

    export NCCL_DEBUG=WARN
    export NCCL_SOCKET_IFNAME=eth0
    export NCCL_IB_HCA=ibp
    export NCCL_NET_PLUGIN=none
    export NCCL_COLLNET_ENABLE=1

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

keep:
  NCCL_COLLNET_ENABLE: the aim is a run with SHARP
signs: The runs with and without SHARP still agree to three digits.
cause: The script keeps out the plugin that does SHARP.
wrong_causes:
  SHARP needs more than four nodes to switch itself on.:
    Two are enough.
  The variable that asks for SHARP has another name.:
    "`NCCL_COLLNET_ENABLE` is the one."
  The rails are RoCE, on which there is no SHARP.:
    Their link layer is InfiniBand.
hints:
  - SHARP needs three things. The fabric and the request are two of them.
  - NCCL's built-in `IB` network has no code for SHARP.
solutions:
  - edit: {"export NCCL_NET_PLUGIN=none\n": ""}
near_misses:
  - edit: {"export NCCL_COLLNET_ENABLE=1\n": ""}
    why: The settings agree with each other now, but the user wanted SHARP.
  - edit: {NCCL_NET_PLUGIN=none: NCCL_NET_PLUGIN=sharp}
    why: NCCL then looks for `libnccl-net-sharp.so`, and no longer for the plugin's real name.
  - edit: {NCCL_NET_PLUGIN=none: NCCL_NET=IB}
    why: >-
      `NCCL_NET=IB` allows only the network of that very name, and the plugin's is `IBext`.
debrief: >-
  SHARP needs the HPC-X plugin, `NCCL_COLLNET_ENABLE=1`, and an InfiniBand fabric on which it is switched on.
  Lacking any of them, the job runs without it. Compare with the same image, nodes and sizes, and keep the
  plugin only for a gain that repeats.
