title: Small messages pass, large ones fail
chapter: On the wire
lesson: rails
rules: [mtu-mismatch]

symptom: >-
  `gpu03` was reinstalled yesterday. Since then the bandwidth test gets through its smallest sizes, and fails
  with a completion error as soon as the messages grow. Ping works on every rail. The job needs all four nodes.
nccl: 2.23.4
cluster:
  demo: roce
  faults:
    gpu03: {mlx5_2: {mtu: 1500}}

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
    export NCCL_IB_TC=106

    head=$(scontrol show hostnames | head -n 1)
    export MASTER_ADDR=$head MASTER_PORT=29500
    srun python train.py

actions:
  mtu-ens1np0:
    text: Set the MTU of ens1np0 on gpu03 to 9000
    changes: {gpu03: {mlx5_0: {mtu: 9000}}}
  mtu-ens3np0:
    text: Set the MTU of ens3np0 on gpu03 to 9000
    changes: {gpu03: {mlx5_2: {mtu: 9000}}}
  upgrade-nccl: {text: Rebuild the job's environment with NCCL 2.28, nccl: 2.28.9}
  reboot: {text: Reboot gpu03}
signs: Small messages pass, and large ones still fail.
cause: One interface of `gpu03` has a smaller MTU than its rail.
wrong_causes:
  "`gpu03` may lock too little memory for large buffers.":
    Its limit is the same as the other nodes'.
  One port of `gpu03` has its GIDs in another order.:
    That would stop small messages too.
  "`gpu03` has lost the module that GPUDirect RDMA needs.":
    Its modules are the same as the other nodes'.
hints:
  - Nothing in the script has changed. Compare the rails of `gpu03` with the other nodes', fact by fact.
  - RoCE takes its packet size from the IP interface behind each port. Find the odd port's interface.
solutions:
  - actions: [mtu-ens3np0]
near_misses:
  - actions: [upgrade-nccl]
    why: From 2.28 both ends agree on the smaller size. The job runs, with one rail on quarter-size packets.
  - edit: {"mlx5_2,": ""}
    why: That gives up a quarter of every node's bandwidth.
debrief: >-
  An interface MTU of 1500 gives RoCE packets of 1024 bytes, and 9000 gives 4096. Some faults have no fix in the
  job, and the quickest way to find them is to look for the one port that differs from its rail.
