title: Google Cloud A4
summary: An HGX B200 with eight RoCE rails. Two GPUs and two NICs share each PCIe switch.
source: "GoogleCloudPlatform/container-engine-accelerators: gpudirect-rdma"
extends: hgx-b200
recognise: {cloud: gcp, gpu: B200, gpus: ">=5"}
rails: {count: 8, fabric: roce, optional: true}
