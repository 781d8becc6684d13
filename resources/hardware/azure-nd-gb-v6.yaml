title: Azure ND GB200 and GB300 v6
summary: An NVL72 tray in a guest. Unlike the earlier ND machines, it gets no topology file.
source: "Azure/azhpc-images: components/customizations/ndv6.sh; Azure/ai-infrastructure-on-azure: graceblackwell.conf"
extends: gb300-nvl72
recognise: {cloud: azure, gpu: "GB[23]00"}
rails: {count: 4, rate: 400, fabric: infiniband}
never:
  - {set: NCCL_TOPO_FILE, to: "*nd[v-]*[245]*", effect: "it is an earlier machine's file, and this one needs none"}
job:
  sources:
    Azure: Azure/azhpc-images and Azure/ai-infrastructure-on-azure
  questions:
    - {id: topology-file, open: ""}
  settings:
    - {set: NCCL_IB_SL, value: "1", source: Azure, reason: The service level in Azure's recipe for this machine.}
    - {set: NCCL_DMABUF_ENABLE, value: "1", source: Azure, reason: GPUDirect RDMA without a peer-memory module.}
