title: HGX A800, H800 and H20
summary: The export versions of the A100 and H100 boards. No source confirms their links, so each GPU is held to its peers.
source: NVIDIA's Fabric Manager user guide
recognise:
  - {gpu: "A800|H800|H20", baseboard: "yes", gpus: ">=5"}
  - {gpu: "A800|H800|H20", card: NVSwitch}
gpus: 8
services:
  - {name: nvidia-fabricmanager, drives-nvswitches: true, without: "CUDA does not start, and reports error 802"}
