title: HPE Cray EX with MI300A
summary: Four MI300A with three xGMI peers each, and a Slingshot card for each.
source: "ROCm/rccl: tools/topo_expl/models/topo_4p_940.xml"
extends: cray-ex
recognise: {card: "Cassini [12]", gpu: MI300A}
gpus: 4
gpu-links: 3
rails: {count: 4, rate: 200, fabric: slingshot}
