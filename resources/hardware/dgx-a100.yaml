title: DGX A100
summary: NVIDIA's own HGX A100, with a rail for each GPU. The second storage card, if fitted, shifts the numbers.
source: "NVIDIA/deepops: workloads/bit/hpl/syscfg-dgxa100-80gb.sh"
extends: hgx-a100
recognise: {dmi.product_name: "DGXA100*|DGX[ _-]A100*"}
rails: {count: 8, rate: 200}
