title: AWS p6-b200 and p6-b300
summary: An HGX B200 or B300 with EFA devices. The p6e-gb200 is an NVL72 tray.
source: "aws/aws-ofi-nccl: src/platform-aws.cpp"
extends: hgx-b200
recognise:
  - {dmi.product_name: "p6-b[23]00.48xlarge", cloud: aws}
  - {card: EFA, gpu: "B[23]00", gpus: ">=5"}
rails: {fabric: efa}
never:
  - {set: NCCL_TOPO_FILE, effect: "it replaces the topology that AWS's plugin builds"}
