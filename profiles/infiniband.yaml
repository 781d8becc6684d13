title: InfiniBand
summary: Any cluster whose compute NICs are InfiniBand. It needs no GID index, traffic class or IPoIB.
extends: parts/verbs
fabric: infiniband
priority: 20

recognise:
  needs: [{fact: technology, is: InfiniBand}]

questions:
  - id: sharp
    step: fabric
    kind: flag
    text: Is SHARP switched on for this fabric?
    help: No node can tell; ask whoever runs the subnet manager. The image must hold the HPC-X plugin.

settings:
  - set: NCCL_NET
    value: IB
    when: {nodes: "!1", sharp: "no"}
    reason: Verbs or nothing, so a silent fall-back to TCP becomes an error.
    source: NCCL
  - {unset: NCCL_NET_PLUGIN, when: {sharp: "yes"}, source: NCCL,
     reason: "SHARP lives in the HPC-X plugin, which an image may have switched off."}
  - {set: NCCL_COLLNET_ENABLE, value: "1", when: {sharp: "yes"}, source: NCCL,
     reason: "Lets the switches do the reductions."}

plugin: {when: {sharp: "yes"}, name: HPC-X, files: [libnccl-net.so]}
