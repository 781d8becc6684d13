title: HGX H100 and H200
summary: Eight GPUs on a board with four NVSwitches, commonly with a ConnectX-7 on each GPU's PCIe switch.
source: NVIDIA/nccl issue 1182; NVIDIA's Fabric Manager user guide
recognise:
  - {gpu: "H100|H200", baseboard: "yes", gpus: ">=5"}
  - {gpu: "H100|H200", card: NVSwitch}
gpus: 8
gpu-links: 18
nvswitches: 4
nvlink-fabric: node
services:
  - {name: nvidia-fabricmanager, drives-nvswitches: true, without: "CUDA does not start, and reports error 802"}
