title: HGX B200
summary: Eight B200. The NVSwitches are not on the PCI bus, and are managed through four InfiniBand ports that are no rails.
source: "siderolabs/extensions issue 893; crusoecloud/solutions-library: cmk-nccltests; NVIDIA's Fabric Manager user guide"
recognise: {gpu: B200, gpus: ">=5"}
gpus: 8
gpu-links: 18
nvlink-fabric: node
not-rails:
  - {role: nvswitch-management, fabric: infiniband, rate-at-most: 100, functions: 4,
     why: one of the four InfiniBand ports that manage the board's NVSwitches}
services:
  - {name: nvidia-fabricmanager, drives-nvswitches: true, without: "CUDA does not start, and reports error 802"}
  - {name: nvlsm, drives-nvswitches: true, without: "nothing routes the NVSwitches, so the GPUs cannot join their fabric"}
