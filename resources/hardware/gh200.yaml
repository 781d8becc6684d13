title: GH200
summary: One Grace Hopper superchip, or four with a NIC each. The GPU hangs on NVLink-C2C, so its PCIe link tells nothing.
source: "eth-cscs/cscs-docs: docs/alps/hardware.md; NVIDIA/nccl: docs/userguide/source/env.rst"
recognise: {gpu: GH200}
job:
  settings:
    - {set: NCCL_NET_GDR_C2C, value: "1", when: {nccl: ">=2.26", fabric: "!tcp|single-node"}, source: NCCL,
       reason: "GPUDirect RDMA through the Grace CPU. It is off by default in 2.26."}
