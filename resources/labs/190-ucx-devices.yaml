title: NCCL is well, MPI is not
chapter: Plugins
lesson: plugins
rules: [ucx-device-no-match]

symptom: >-
  The NCCL tests pass on these nodes. The real job also uses MPI, over UCX, to share out its data, and that part
  warns that its network devices are not available, and then fails to connect.
nccl: 2.27.7
cluster: {demo: coreweave-ib}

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
    export UCX_NET_DEVICES=ibp

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

signs: MPI still warns that its devices are not available, and fails to connect.
cause: UCX is given a prefix, and takes only whole names.
wrong_causes:
  NCCL holds the adapters, so UCX cannot open them.:
    Any number of programs can share a verbs device.
  UCX follows NCCL's bootstrap interface, which has no RDMA.:
    UCX reads none of NCCL's settings.
  The launcher does not pass UCX's setting to the ranks.:
    "`srun` passes it on, or UCX would not warn of it."
hints:
  - UCX is a library of its own. It shares no setting with NCCL, and no syntax either.
  - UCX takes whole names, such as an interface's, or a verbs device's with its port.
solutions:
  - edit: {UCX_NET_DEVICES=ibp: "UCX_NET_DEVICES=eth0\nexport UCX_TLS=tcp"}
  - edit: {UCX_NET_DEVICES=ibp: "UCX_NET_DEVICES=ibp0:1,ibp1:1"}
near_misses:
  - edit: {UCX_NET_DEVICES=ibp: UCX_NET_DEVICES=ib0}
    why: The form is right for an interface, but these nodes have none of that name.
debrief: >-
  NCCL and UCX take separate paths to the hardware, so one can work while the other fails. Where MPI carries
  only a little, `UCX_NET_DEVICES=eth0` and `UCX_TLS=tcp` keep it off the rails; where it needs RDMA, name each
  device with its port.
