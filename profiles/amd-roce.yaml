title: AMD Instinct on RoCE
summary: Instinct GPUs with Broadcom Thor 2 or Pensando Pollara NICs. RCCL reads the same names as NCCL.
extends: parts/ethernet
priority: 50
sources:
  AMD: ROCm/cvs, ROCm/gpu-cluster-networking and ROCm/network-operator

recognise:
  needs:
    - {fact: technology, is: RoCE}
    - {fact: gpu-vendor, is: amd, unseen: "yes"}
  proof: [{fact: rail-vendor, is: "broadcom|pensando"}]

questions:
  - {id: gpu-vendor, default: [{answer: amd, reason: This profile is for Instinct GPUs.}]}
  - id: nic
    step: fabric
    kind: choice
    text: Which NICs are the rails?
    help: Sites rename the devices, so go by the driver, bnxt_re or ionic.
    choices: {broadcom: Broadcom Thor 2, pensando: Pensando Pollara}
    default:
      - {when: {seen.rail-vendor: "broadcom|pensando"}, answer: "{seen.rail-vendor}", reason: Seen on the nodes.}
      - {answer: broadcom, reason: The more common.}
  - id: plugin-file
    step: fabric
    when: {nic: pensando}
    text: What is AMD's network plugin called in the image?
    help: Some builds name it librccl-net.so.
    allow: '[\w.+-]+'
    expects: a file name
    required: true
    default: [{answer: librccl-anp.so, reason: The name in AMD's recipes.}]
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

settings:
  - {set: NCCL_NET, value: IB, when: {nic: broadcom, nodes: "!1"}, source: NCCL,
     reason: "Verbs or nothing, on RoCE too, so a silent fall-back to TCP becomes an error."}
  - {set: NCCL_NET_PLUGIN, value: none, when: {nic: broadcom}, source: AMD, reason: Broadcom's NICs need no plugin.}
  - {set: NCCL_NET_PLUGIN, value: "{plugin-file}", when: {nccl: ">=2.21"}, source: AMD,
     reason: "AMD's plugin for Pollara."}
  - {set: NCCL_DMABUF_ENABLE, value: "1", when: {nic: broadcom}, source: AMD,
     reason: "GPUDirect without a peer-memory module. Older RCCL has it off."}
  - {set: NCCL_DMABUF_ENABLE, value: "0", when: {nic: pensando}, source: AMD,
     reason: "Pollara uses the peer-memory interface."}
  - {set: NCCL_IGNORE_CPU_AFFINITY, value: "1", source: AMD,
     reason: "RCCL places its threads near the GPU, whatever the launcher bound them to."}
  - {set: HSA_NO_SCRATCH_RECLAIM, value: "1", source: AMD, reason: Keeps scratch memory between kernel launches.}
  - {set: NCCL_PXN_DISABLE, value: "0", source: AMD, reason: "With PXN off, its default, RCCL connects across rails."}
  - {set: IONIC_LOCKFREE, value: all, when: {nic: pensando}, source: AMD, reason: No locks in Pollara's verbs provider.}
  - {set: NCCL_IB_USE_INLINE, value: "1", when: {nic: pensando}, source: AMD,
     reason: "Small control messages travel inside the work request."}
  - {set: NCCL_GDR_FLUSH_DISABLE, value: "1", when: {nic: pensando}, source: AMD,
     reason: "AMD's recipes for Pollara skip the flush after a receive."}

plugin: {when: {nic: pensando}, name: AMD ANP, files: ["{plugin-file}"]}

usual:
  - recipe: NCCL_IB_GID_INDEX=1
    why: AMD's files give 1 or 3, and only the nodes' tables can tell; from ROCm 6.3 RCCL finds the entry itself
  - {recipe: NCCL_IB_TC=41, when: {nic: pensando}, why: it is one site's value and must agree with your switches}
