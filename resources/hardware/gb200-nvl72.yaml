title: GB200 NVL72 tray
summary: >-
  Two Grace CPUs and four GPUs, whose NVLinks lead to the rack's switch trays. No NIC shares a PCIe switch with a GPU.
  Fabric Manager runs on the switch trays, and IMEX on each compute tray.
source: "NVIDIA/k8s-launch-kit: presets; NVIDIA/nccl: src/mnnvl.cc; NVIDIA's IMEX guide"
recognise: {gpu: GB200}
gpus: 4
gpu-links: 18
nvlink-fabric: rack
rails:
  at: ["0000:03:00.*", "0002:03:00.*", "0010:03:00.*", "0012:03:00.*"]
not-rails:
  - {role: front-end, at: ["0006:*:*", "0016:*:*"], cards: [BlueField-3], why: "the tray's BlueField-3, for storage and the front end"}
services:
  - {name: nvidia-imex, started-by-kubernetes: true,
     without: "NCCL stops with `MNNVL is available but not working` when a job spans trays"}
never:
  - {set: NCCL_CUMEM_ENABLE, to: "0", error: true,
     effect: "NVLink between nodes needs that allocator, so NCCL takes the NICs instead, and says nothing"}
  - {set: NCCL_MNNVL_ENABLE, to: "0", effect: "NVLink between nodes is off, so the trays of one rack talk over their NICs"}
job:
  questions:
    - {id: gpus-per-node, default: [{answer: "4", reason: A compute tray has four.}]}
    - {id: compute-domain, default: [{when: {claim-template: ""}, answer: "yes", reason: NVLink spans the trays of a rack.}]}
  settings:
    - {set: NCCL_CUMEM_ENABLE, value: "1", source: NCCL,
       reason: "NVLink between nodes needs this allocator, which an image may have switched off."}
    - {set: NCCL_MNNVL_ENABLE, value: "1", when: {nccl: ">=2.21", nodes: "!1"}, source: NCCL,
       reason: "Keeps NVLink between the nodes of a rack on, whatever an image says."}
    - {set: NCCL_NET_GDR_C2C, value: "1", when: {nccl: ">=2.26"}, source: NCCL,
       reason: "GPUDirect RDMA through the Grace CPU."}
    - {set: NVIDIA_IMEX_CHANNELS, value: "0", early: true, source: CoreWeave,
       when: {target: "!env|nccl-conf", container: "!none", claim-template: "", compute-domain: "!yes"},
       reason: "Has the container runtime pass in the channel through which nodes share GPU memory."}
