title: AWS p5, p5e and p5en
summary: An HGX H100 or H200 with up to 32 EFA devices. The owner may attach fewer, or none.
source: "aws/aws-ofi-nccl: src/platform-aws.cpp, and its issue 785"
extends: hgx-h100
recognise:
  - {dmi.product_name: "p5*.48xlarge"}
  - {card: EFA, gpu: "H100|H200", gpus: ">=5"}
rails: {fabric: efa}
never:
  - {set: NCCL_TOPO_FILE, effect: "it replaces the topology that AWS's plugin builds, and AWS has withdrawn its file for p5"}
