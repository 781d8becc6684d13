title: HGX A100
summary: Eight A100 on a board with six NVSwitches. Makers fit from one NIC to eight.
source: "facebookresearch/gcm: gcm/tests/data/health_checks/DGX_A100.json; NVIDIA's Fabric Manager user guide"
recognise:
  - {gpu: A100, baseboard: "yes", gpus: ">=5"}
  - {gpu: A100, card: NVSwitch}
gpus: 8
gpu-links: 12
nvswitches: 6
services:
  - {name: nvidia-fabricmanager, drives-nvswitches: true, without: "CUDA does not start, and reports error 802"}
