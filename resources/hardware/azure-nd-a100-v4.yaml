title: Azure ND A100 v4
summary: An HGX A100 in a guest that hides the PCIe tree, so NCCL needs the image's topology file.
source: "Azure/azurehpc-health-checks: conf; Azure/azhpc-images: components/customizations"
extends: hgx-a100
recognise: {cloud: azure, gpu: A100, gpus: ">=5"}
rails: {count: 8, rate: 200, fabric: infiniband}
job:
  questions:
    - id: topology-file
      default:
        - {when: {seen.conf.NCCL_TOPO_FILE: ""}, answer: /opt/microsoft/ndv4/topo.xml, reason: Its place on this machine.}
