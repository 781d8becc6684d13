title: PCIe workstation or server
summary: GPUs in slots, with no NVLink or with bridges between pairs. An RDMA card may have no cable, or one may serve all GPUs.
source: "Panlichen/nccl-tests: topo.xml; luigifcruz/stelline: hardware"
recognise: {gpu: "*GeForce*|*RTX*"}
rails: {optional: true}
