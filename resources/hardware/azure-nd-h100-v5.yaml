title: Azure ND H100 and H200 v5
summary: An HGX board in a guest that hides the PCIe tree, so NCCL needs the image's topology file.
source: "Azure/azurehpc-health-checks: conf; Azure/azhpc-images: components/customizations"
extends: hgx-h100
recognise: {cloud: azure, gpu: "H100|H200", gpus: ">=5"}
rails: {count: 8, rate: 400, fabric: infiniband}
job:
  questions:
    - id: topology-file
      default:
        - {when: {seen.conf.NCCL_TOPO_FILE: ""}, answer: /opt/microsoft/ndv5/topo.xml, reason: Its place on this machine.}
