title: AMD Instinct on RoCE
summary: Instinct GPUs with Broadcom Thor 2 or Pensando Pollara NICs. RCCL reads the same names as NCCL.
extends: [parts/ethernet, parts/instinct]
priority: 50
recognise:
  needs:
    - {fact: technology, is: RoCE}
    - {fact: gpu-vendor, is: amd, unseen: "yes"}
  proof: [{fact: rail-vendor, is: "broadcom|pensando"}]

questions:
  - {id: gpu-vendor, default: [{answer: amd, reason: This profile is for Instinct GPUs.}]}
  - id: traffic-class
    default: [{when: {nic: broadcom}, answer: "104", reason: "DSCP 26, which Broadcom's NICs keep lossless as shipped."}]
  - id: rdma-resource
    default:
      - {when: {attachment: sriov}, answer: amd.com/vnic, reason: The name in AMD's network operator.}
      - {when: {attachment: macvlan}, answer: amd.com/nic, reason: The name in AMD's network operator.}
  - id: rdma-count
    default:
      - {when: {rdma-resource: "amd.com/*nic"}, answer: "{gpus-per-node}", reason: "It counts NICs, one for each GPU."}
      - {answer: "1", reason: One seat gives every device.}

usual:
  - recipe: NCCL_IB_GID_INDEX=1
    why: AMD's files give 1 or 3, and only the nodes' tables can tell; from ROCm 6.3 RCCL finds the entry itself
  - {recipe: NCCL_IB_TC=41, when: {nic: pensando}, why: it is one site's value and must agree with your switches}
