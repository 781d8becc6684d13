title: CoreWeave InfiniBand with SHARP
summary: >-
  CoreWeave's InfiniBand with reductions in the switches, through the HPC-X plugin. SHARP is off until CoreWeave turns
  it on for the fabric, and no node shows whether it has.
extends: coreweave-ib
priority: 55

recognise:
  needs: [{fact: technology, is: InfiniBand}]
  hints:
    - {fact: label.cks.coreweave.com/cluster, is: "*"}
    - {fact: rail-name, is: "ibp[0-7]"}
  caveat: no node shows whether SHARP is on; ask CoreWeave

drop: [NCCL_NET]
settings:
  - unset: NCCL_NET_PLUGIN
    reason: SHARP lives in the HPC-X plugin, which an image may have switched off.
    source: CoreWeave
  - {set: NCCL_COLLNET_ENABLE, value: "1", source: CoreWeave, reason: Lets the switches do the reductions.}
  - {set: SHARP_COLL_ENABLE_PCI_RELAXED_ORDERING, value: "1", source: CoreWeave,
     reason: "Relaxed PCIe ordering for SHARP's transfers, as NCCL uses for its own."}

plugin: {name: HPC-X, files: [libnccl-net.so]}

usual:
  - {recipe: NCCL_ALGO=COLLNETCHAIN, why: it is for benchmarks and leaves most collectives without an algorithm}
