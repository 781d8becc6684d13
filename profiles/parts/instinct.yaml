# What Instinct GPUs need on any fabric, and on RoCE by the maker of their NICs.
sources:
  AMD: ROCm/cvs, ROCm/gpu-cluster-networking and ROCm/network-operator

questions:
  - id: nic
    step: fabric
    when: {fabric: roce}
    kind: choice
    text: Which NICs are the rails?
    help: Sites rename the devices, so go by the driver, which is bnxt_re, ionic or mlx5.
    choices: {broadcom: Broadcom Thor 2, pensando: Pensando Pollara, nvidia: NVIDIA ConnectX}
    open: the settings for one maker's NICs are left out, and Pollara does not work without them
    default:
      - {when: {seen.rail-vendor: "broadcom|pensando|nvidia"}, answer: "{seen.rail-vendor}", reason: Seen on the nodes.}
  - id: plugin-file
    step: fabric
    when: {nic: pensando}
    text: What is AMD's network plugin called in the image?
    help: Some builds name it librccl-net.so.
    allow: '[\w.+-]+'
    expects: a file name
    required: true
    default: [{answer: librccl-anp.so, reason: The name in AMD's recipes.}]

settings:
  - {set: NCCL_NET, value: IB, when: {fabric: roce, nic: "!pensando", nodes: "!1"}, source: NCCL,
     reason: "Verbs or nothing, on RoCE too, so a silent fall-back to TCP becomes an error."}
  - {unset: NCCL_NET, when: {nic: pensando}, source: AMD, reason: "Left alone, RCCL takes the plugin's network."}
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
