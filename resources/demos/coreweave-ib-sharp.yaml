description: The CoreWeave-style InfiniBand nodes with the HPC-X plugin, for a fabric that has SHARP on
extends: coreweave-ib
libraries:
  - {name: plugin, path: /opt/hpcx/nccl_rdma_sharp_plugin/lib/libnccl-net.so}
