title: HPE Cray EX with MI250X
summary: Four MI250X, which are eight GPUs with three xGMI peers each, and a Slingshot card on each module.
source: "Lumi-supercomputer/lumi-userguide: docs/hardware/lumig.md; llnl/mpibind: topo-xml/tioga.xml"
extends: cray-ex
recognise: {card: "Cassini [12]", gpu: MI250X}
gpus: 8
gpu-links: 3
rails: {count: 4, rate: 200, fabric: slingshot}
