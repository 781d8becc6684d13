title: HPE Cray EX with GH200
summary: Four Grace Hopper superchips, and a Slingshot card for each.
source: "eth-cscs/cscs-docs: docs/alps/hardware.md"
extends: gh200
recognise: {card: "Cassini [12]", gpu: GH200}
gpus: 4
rails: {count: 4, rate: 200, fabric: slingshot}
