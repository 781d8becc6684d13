title: A fabric with no IPv4
chapter: On the wire
lesson: gids
rules: [gid-not-routable, library-path-replaced]

symptom: >-
  On these GB300 nodes the RoCE rails have only IPv6 addresses. The job follows the usual advice, and leaves the
  GID to NCCL, yet connections between rails time out. Nor does the log mention the Spectrum-X plugin, which the
  site's environment has on its library path.
nccl: 2.28.9
cluster: {demo: coreweave-roce}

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
    export NCCL_SOCKET_IFNAME=eth0
    export NCCL_IB_HCA=ibp
    export NCCL_IB_TC=96
    export LD_LIBRARY_PATH=/opt/trainer/lib

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

keep:
  LD_LIBRARY_PATH: the trainer's own libraries are in /opt/trainer/lib
signs:
  gid-not-routable: Connections between rails still time out.
  library-path-replaced: The log still does not mention the plugin.
cause: NCCL seeks an IPv4 GID, and the plugin's path is overwritten.
wrong_causes:
  NCCL has no IPv6 support, and the plugin is not installed.:
    NCCL can use IPv6, and the site's environment has the plugin.
  The traffic class is wrong, and the plugin is switched off.:
    Nothing in the script switches a plugin off.
  The prefix `ibp` matches no device, so no plugin is tried.:
    The rails' names all start with it.
hints:
  - See which entry of a rail's GID table NCCL takes, and what kind of address that holds.
  - NCCL looks for one address family only, IPv4 unless `NCCL_IB_ADDR_FAMILY` names the other.
  - The plugin is found on the library path. What does the script do to that path?
solutions:
  - edit:
      "export NCCL_IB_TC": "export NCCL_IB_ADDR_FAMILY=AF_INET6\nexport NCCL_IB_TC"
      /opt/trainer/lib: "/opt/trainer/lib:$LD_LIBRARY_PATH"
  - edit:
      "export NCCL_IB_TC": "export NCCL_IB_GID_INDEX=3\nexport NCCL_IB_TC"
      /opt/trainer/lib: "$LD_LIBRARY_PATH:/opt/trainer/lib"
near_misses:
  - edit:
      "export NCCL_IB_TC": "export NCCL_IB_ADDR_FAMILY=inet6\nexport NCCL_IB_TC"
      /opt/trainer/lib: "/opt/trainer/lib:$LD_LIBRARY_PATH"
    why: NCCL knows only the exact text `AF_INET6`. Anything else means IPv4.
  - edit: {"export NCCL_IB_TC": "export NCCL_IB_ADDR_FAMILY=AF_INET6\nexport NCCL_IB_TC"}
    why: The GID is right now. The plugin is still lost.
debrief: >-
  When no GID has the family that NCCL wants, it settles for entry 0 in silence. `AF_INET6` is right for this
  fabric, and would do the same harm on an IPv4 one. A plugin that drops off the library path is just as quiet,
  so extend the path and never replace it.
