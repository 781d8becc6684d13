title: Google Cloud A3 Ultra
summary: An HGX H200 with eight RoCE rails. Two GPUs and two NICs share each PCIe switch.
source: "GoogleCloudPlatform/container-engine-accelerators: gpudirect-rdma"
extends: hgx-h100
recognise: {cloud: gcp, gpu: H200, gpus: ">=5"}
rails: {count: 8, fabric: roce, optional: true}
