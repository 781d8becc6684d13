title: AWS p4d and p4de
summary: An HGX A100 with up to four EFA devices, each on a PCIe switch with two GPUs. The plugin brings its own topology file.
source: "aws/aws-ofi-nccl: src/platform-aws.cpp"
extends: hgx-a100
recognise:
  - {dmi.product_name: "p4d*.24xlarge"}
  - {card: EFA, gpu: A100, gpus: ">=5"}
rails: {rate: 100, fabric: efa}
