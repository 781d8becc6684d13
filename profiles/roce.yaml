title: RoCE
summary: Any cluster whose compute NICs run RDMA over Ethernet. The GID and the traffic class decide whether it works.
extends: parts/ethernet
priority: 20

recognise:
  needs: [{fact: technology, is: RoCE}]
