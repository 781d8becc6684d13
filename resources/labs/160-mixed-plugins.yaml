title: One rank speaks another language
chapter: Plugins
lesson: plugins
rules: [env-differs-across-ranks]
log_rules: [plugin-mismatch]

symptom: >-
  All four nodes have the HPC-X plugin, and each passes its own tests. Any job that includes `h100-03` hangs or
  crashes in its first broadcast. The script is the same on every node. Last month, someone ran a benchmark
  there without the plugin.
nccl: 2.23.4
cluster:
  demo: coreweave-ib-sharp
  faults:
    h100-03: {config_files: {/etc/nccl.conf: "NCCL_NET_PLUGIN=none\n"}}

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
  h100-02:2308:2369 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eth0
  h100-02:2308:2369 [0] NCCL INFO Bootstrap : Using eth0:10.0.0.12<0>
  h100-02:2308:2369 [0] NCCL INFO NCCL version 2.23.4+cuda12.4
  h100-02:2308:2369 [0] NCCL INFO Plugin Path : /opt/hpcx/nccl_rdma_sharp_plugin/lib/libnccl-net.so
  h100-02:2308:2369 [0] NCCL INFO NCCL_IB_HCA set to ibp
  h100-02:2308:2369 [0] NCCL INFO NET/IB : Using [0]ibp0:1/IB/SHARP [1]ibp1:1/IB/SHARP [2]ibp2:1/IB/SHARP [3]ibp3:1/IB/SHARP [4]ibp4:1/IB/SHARP [5]ibp5:1/IB/SHARP [6]ibp6:1/IB/SHARP [7]ibp7:1/IB/SHARP [RO]; OOB eth0:10.0.0.12<0>
  h100-02:2308:2369 [0] NCCL INFO Using network IBext_v8
  h100-02:2308:2369 [0] NCCL INFO comm 0x55d0c3a10904 rank 8 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0
  h100-03:2171:2232 [0] NCCL INFO NCCL_SOCKET_IFNAME set by environment to eth0
  h100-03:2171:2232 [0] NCCL INFO Bootstrap : Using eth0:10.0.0.13<0>
  h100-03:2171:2232 [0] NCCL INFO NCCL version 2.23.4+cuda12.4
  h100-03:2171:2232 [0] NCCL INFO NET/Plugin: Could not find: none libnccl-net-none.so. Using internal network plugin.
  h100-03:2171:2232 [0] NCCL INFO NCCL_IB_HCA set to ibp
  h100-03:2171:2232 [0] NCCL INFO NET/IB : Using [0]ibp0:1/IB [1]ibp1:1/IB [2]ibp2:1/IB [3]ibp3:1/IB [4]ibp4:1/IB [5]ibp5:1/IB [6]ibp6:1/IB [7]ibp7:1/IB [RO]; OOB eth0:10.0.0.13<0>
  h100-03:2171:2232 [0] NCCL INFO Using network IB
  h100-03:2171:2232 [0] NCCL INFO comm 0x55d0c3a1087b rank 16 nRanks 32 nNodes 4 localRanks 8 localRank 0 MNNVL 0

actions:
  remove-conf:
    text: Remove /etc/nccl.conf from h100-03
    changes: {h100-03: {config_files: {}}}
  reinstall-plugin: {text: Reinstall the HPC-X plugin on h100-03}
signs: Jobs that include `h100-03` still hang or crash in their first broadcast.
cause: A file on `h100-03` tells NCCL not to load the plugin.
wrong_causes:
  The plugin's library was deleted from `h100-03`.:
    The node lists it. See which name NCCL looked for there.
  "`h100-03` runs another version of NCCL than the rest.":
    Each host logs the same version.
  SHARP is switched off on the leaf that serves `h100-03`.:
    That would not change which network NCCL loads.
hints:
  - Compare the hosts' `Using network` lines.
  - The script is not the only place that NCCL takes settings from.
  - Either every rank loads the plugin, or none does. The environment beats a config file.
solutions:
  - edit: {"export NCCL_IB_HCA": "export NCCL_NET_PLUGIN=none\nexport NCCL_IB_HCA"}
  - actions: [remove-conf]
near_misses:
  - actions: [reinstall-plugin]
    why: The plugin was there all along. Something tells NCCL not to load it.
debrief: >-
  Each rank picks its network alone, and NCCL does not check that they agree; a plugin's handshake and the
  built-in one do not understand each other. NCCL reads `/etc/nccl.conf` and `~/.nccl.conf` for whatever the
  environment leaves unset. Without SHARP, `NCCL_NET_PLUGIN=none` on every rank is the simplest way to be alike.
