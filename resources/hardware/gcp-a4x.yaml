title: Google Cloud A4X and A4X Max
summary: An NVL72 tray with RoCE rails. Under GKE a job needs a ComputeDomain.
source: "GoogleCloudPlatform/container-engine-accelerators: gpudirect-rdma"
extends: gb300-nvl72
recognise: {cloud: gcp, gpu: "GB[23]00"}
rails: {count: [4, 8], fabric: roce, optional: true}
