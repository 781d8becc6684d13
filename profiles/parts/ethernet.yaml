# What every RoCE fabric needs.
extends: parts/verbs
fabric: roce

questions:
  - id: address-family
    step: fabric
    when: {nccl: ">=2.21"}
    kind: choice
    text: Which kind of address do the rails have?
    help: NCCL looks for a GID of this family only, and ends on an unroutable one when there is none.
    choices: {AF_INET: IPv4, AF_INET6: IPv6}
    default: [{answer: AF_INET, reason: Most RoCE fabrics use IPv4.}]
  - id: gid-index
    step: fabric
    kind: number
    range: [0, 1023]
    text: Which GID index?
    help: >-
      The RoCE v2 row of `show_gids` that holds the rail's address. One index serves every port of a node. From
      NCCL 2.21 it is best left empty.
  - id: traffic-class
    step: fabric
    kind: number
    range: [0, 255]
    text: Which traffic class do the switches treat as RDMA?
    help: The whole byte, which is the DSCP times 4. The network team knows it; no value is safe everywhere.
    open: traffic goes out with DSCP 0, which switches rarely keep lossless
  - id: queue-pairs
    step: fabric
    kind: number
    range: [1, 128]
    text: How many queue pairs for each connection?
    help: Each is a flow of its own, so several spread over more spine links. NCCL's default is 1; clouds use up to 4.
  - id: rails-apart
    step: fabric
    kind: flag
    text: Are the rails cut off from each other?
    help: Say yes when no route leads from one rail's subnet to another's.

settings:
  - set: NCCL_IB_ADDR_FAMILY
    value: "{address-family}"
    when: {nccl: ">=2.21"}
    reason: NCCL picks each port's routable RoCE v2 GID of this family by itself.
    source: NCCL
  - set: NCCL_IB_GID_INDEX
    value: "{gid-index}"
    reason: The routable RoCE v2 entry, which NCCL would not pick by itself. Before 2.21 it takes entry 0.
    source: NCCL
  - set: NCCL_IB_TC
    value: "{traffic-class}"
    reason: The traffic class (DSCP times 4) that the fabric reserves for RDMA.
    source: NCCL
  - {set: NCCL_IB_QPS_PER_CONNECTION, value: "{queue-pairs}", source: NCCL,
     reason: "More flows for the switches to spread over their links."}
  - {set: NCCL_CROSS_NIC, value: "0", when: {rails-apart: "yes"}, source: NCCL,
     reason: "Keeps each ring and tree on one rail."}
  - {set: UCX_IB_TRAFFIC_CLASS, value: "{traffic-class}", when: {ucx: rdma}, source: UCX,
     reason: "The same queue as NCCL's traffic."}

usual:
  - recipe: NCCL_IB_GID_INDEX=3
    when: {nccl: ">=2.21"}
    why: from 2.21 NCCL finds each port's entry itself, while a fixed index breaks when an address is added or in a Pod
  - recipe: NCCL_IB_GID_INDEX=3
    when: {nccl: "<2.21"}
    why: the index is read from these nodes' GID tables
