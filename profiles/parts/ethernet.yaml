# What every RoCE fabric needs.
extends: parts/verbs
fabric: roce
sources:
  Spark playbooks: NVIDIA/dgx-spark-playbooks, on connecting three Sparks

questions:
  - id: addresses
    step: fabric
    kind: choice
    text: Are the rails' addresses routable?
    help: Self-assigned and link-local addresses cross no router, so each rail must be a cable or one layer-2 network.
    choices: {routable: "Yes", self-assigned: "No, self-assigned (169.254)", link-local: "No, only fe80::"}
    default: [{answer: routable, reason: Most RoCE fabrics are.}]
  - id: address-family
    step: fabric
    when: {addresses: "!link-local"}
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
      NCCL 2.21 it is best left empty, unless the rails have only fe80:: addresses.
    default:
      - {when: {addresses: link-local, seen.rail-vendor: nvidia}, answer: "1", reason: A ConnectX has RoCE v1 at 0.}
      - {when: {addresses: link-local, seen.rail-vendor: pensando}, answer: "0", reason: Pollara has only RoCE v2.}
  - id: traffic-class
    step: fabric
    when: {ring: "!yes"}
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
    default: [{when: {addresses: link-local}, answer: "yes", reason: Nothing routes between link-local networks.}]
  - id: ring
    step: fabric
    kind: flag
    text: Are the nodes cabled in a ring, without a switch?
    help: A port then reaches only one neighbour, which takes NCCL 2.30.7. Two nodes on one cable are no ring.
  - id: cable-prefix
    step: fabric
    when: {ring: "yes"}
    kind: number
    range: [1, 32]
    text: How long is the prefix of each cable's subnet?
    help: NCCL compares this many bits to find the port that faces a peer. Its default is 24.

settings:
  - set: NCCL_IB_ADDR_FAMILY
    value: "{address-family}"
    when: {nccl: ">=2.21"}
    reason: NCCL picks each port's RoCE v2 GID of this family by itself.
    source: NCCL
  - set: NCCL_IB_GID_INDEX
    value: "{gid-index}"
    when: {addresses: "!link-local"}
    reason: The rails' RoCE v2 entry, which NCCL would not pick by itself. Before 2.21 it takes entry 0.
    source: NCCL
  - set: NCCL_IB_GID_INDEX
    value: "{gid-index}"
    when: {addresses: link-local}
    reason: The rails' only RoCE v2 entry. It is link-local, so each rail must be one layer-2 network.
    source: NCCL
  - set: NCCL_IB_TC
    value: "{traffic-class}"
    reason: The traffic class (DSCP times 4) that the fabric reserves for RDMA.
    source: NCCL
  - {set: NCCL_IB_QPS_PER_CONNECTION, value: "{queue-pairs}", source: NCCL,
     reason: "More flows for the switches to spread over their links."}
  - {set: NCCL_CROSS_NIC, value: "0", when: {rails-apart: "yes"}, source: NCCL,
     reason: "Keeps each ring and tree on one rail."}
  - {set: NCCL_IB_SUBNET_AWARE_ROUTING, value: "1", when: {ring: "yes", nccl: ">=2.30.7"}, source: NCCL,
     reason: "Each connection takes the port that is on its peer's cable."}
  - {set: NCCL_IB_SUBNET_PREFIX_LEN, value: "{cable-prefix}", when: {ring: "yes", nccl: ">=2.30.7"}, source: NCCL,
     reason: "So many bits of an address tell the cables apart."}
  - {set: NCCL_IB_MERGE_NICS, value: "0", when: {ring: "yes"}, source: Spark playbooks,
     reason: "A card's ports lead to different nodes, so they cannot act as one."}
  - {set: NCCL_NET_PLUGIN, value: none, when: {ring: "yes"}, source: Spark playbooks,
     reason: "Only NCCL's own transport picks a port by its subnet."}
  - {set: UCX_IB_ROCE_LOCAL_SUBNET, value: "y", when: {ring: "yes", ucx: "rdma|gpu"}, source: UCX,
     reason: "UCX then pairs only ports that share a subnet."}
  - {set: UCX_IB_TRAFFIC_CLASS, value: "{traffic-class}", when: {ucx: "rdma|gpu"}, source: UCX,
     reason: "The same queue as NCCL's traffic."}
  - {set: UCX_IB_GID_INDEX, value: "{ucx-gid-index}", when: {ucx: "rdma|gpu"}, source: UCX,
     reason: "The rails' RoCE v2 entry. Before 1.21, UCX takes the link-local one on IPv6 rails."}
  - {set: UCX_IB_ROCE_SUBNETS, value: "{ucx-subnets}", when: {ucx: "rdma|gpu"}, source: UCX,
     reason: "Rules out the link-local GID, which UCX takes before 1.21. It needs UCX 1.18."}
  - {set: UCX_IB_ROCE_REACHABILITY_MODE, value: "{ucx-reach}", when: {ucx: "rdma|gpu", ring: "!yes"}, source: UCX,
     reason: "UCX 1.19 does not count default routes, and would take the peers to be out of reach."}

usual:
  - recipe: NCCL_IB_GID_INDEX=3
    when: {nccl: ">=2.21", addresses: "!link-local"}
    why: from 2.21 NCCL finds each port's entry itself, while a fixed index breaks when an address is added or in a Pod
  - recipe: NCCL_IB_GID_INDEX=3
    when: {addresses: link-local}
    why: these rails have no IPv4 address, so that entry is empty
  - recipe: NCCL_IB_GID_INDEX=3
    when: {nccl: "<2.21", addresses: "!link-local"}
    why: the index is read from these nodes' GID tables
