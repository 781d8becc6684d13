# The libraries beside NCCL that choose their own devices, GIDs and interfaces. docs/libraries.md has the format.
libraries:
  - name: NVSHMEM
    source: >-
      NVIDIA/nvshmem 3.4.5: src/modules/transport/common, ibgda/ibgda.cpp, src/modules/bootstrap/uid;
      deepseek-ai/DeepEP v1.2.1: deep_ep/buffer.py, third-party/README.md
    library: nvshmem
    only-on-nvidia: true
    named-by: [NVSHMEM_*=*]
    switched-on-by: ["NVSHMEM_IB_ENABLE_IBGDA=[1ty]*"]
    fabrics: [infiniband, roce]
    devices:
      - {variable: NVSHMEM_HCA_LIST, syntax: ports}
      - {variable: NVSHMEM_HCA_PE_MAPPING, syntax: ports, unless: ["NVSHMEM_HCA_LIST=?*"]}
    device-prefix: {variable: NVSHMEM_HCA_PREFIX, default: mlx5}
    without-devices: NVSHMEM cannot reach another node, and stops
    mirrors:
      NCCL_IB_GID_INDEX: {reads: NVSHMEM_IB_GID_INDEX}
      NCCL_IB_ADDR_FAMILY: {reads: NVSHMEM_IB_ADDR_FAMILY}
      NCCL_IB_ADDR_RANGE: {reads: NVSHMEM_IB_ADDR_RANGE}
      NCCL_IB_ROCE_VERSION_NUM: {reads: NVSHMEM_IB_ROCE_VERSION_NUM}
      NCCL_IB_TC: {reads: NVSHMEM_IB_TRAFFIC_CLASS, default: "0"}
      NCCL_SOCKET_IFNAME: {reads: NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME}
      NCCL_SOCKET_FAMILY: {reads: NVSHMEM_BOOTSTRAP_UID_SOCK_FAMILY, default: AF_INET}
    pitfalls:
      - kind: transport
        on: [efa]
        unless: [NVSHMEM_REMOTE_TRANSPORT=libfabric, NVSHMEM_REMOTE_TRANSPORT=ucx]
        at: NVSHMEM_REMOTE_TRANSPORT
        message: NVSHMEM's transport for verbs cannot drive EFA
        effect: NVSHMEM cannot reach another node, and stops
        advice: NVSHMEM reaches EFA only through libfabric
        set: {NVSHMEM_REMOTE_TRANSPORT: libfabric, NVSHMEM_LIBFABRIC_PROVIDER: efa}
      - kind: transport
        on: [efa]
        when: [NVSHMEM_REMOTE_TRANSPORT=libfabric]
        unless: [NVSHMEM_LIBFABRIC_PROVIDER=efa*]
        at: NVSHMEM_LIBFABRIC_PROVIDER
        message: NVSHMEM asks libfabric for another provider than `efa`; its default is `cxi`
        effect: NVSHMEM cannot reach another node, and stops
        advice: NVSHMEM must be told libfabric's provider
        set: {NVSHMEM_LIBFABRIC_PROVIDER: efa}
      - kind: transport
        on: [infiniband, roce]
        when: [NVSHMEM_REMOTE_TRANSPORT=libfabric]
        unless: [NVSHMEM_LIBFABRIC_PROVIDER=verbs*]
        at: NVSHMEM_REMOTE_TRANSPORT
        severity: warning
        message: NVSHMEM is told to use libfabric with a provider that these nodes lack
        effect: that transport does not start, which leaves only IBGDA
        advice: leave NVSHMEM on verbs
        remove: [NVSHMEM_REMOTE_TRANSPORT]
      - kind: driver
        on: [infiniband, roce]
        lacks: [mlx5]
        severity: warning
        message: the rails are not mlx5 devices, and NVSHMEM's IBGDA drives no others
        effect: DeepEP cannot start, unless its NVSHMEM was built for these cards
        advice: choose an all-to-all backend that runs on NCCL
      - kind: driver
        on: [infiniband, roce]
        lacks: [gdrdrv, peer-mapping]
        severity: warning
        message: IBGDA has neither the driver's `PeerMappingOverride` nor GDRCopy's `gdrdrv`
        effect: NVSHMEM goes through host memory, which is slower; an older release does not start
        advice: >-
          give the module `nvidia` the options `NVreg_EnableStreamMemOPs=1 NVreg_RegistryDwords="PeerMappingOverride=1;"`,
          or load `gdrdrv`

  - name: Mooncake
    source: >-
      kvcache-ai/Mooncake 3b5a59413395: mooncake-transfer-engine/src/config.cpp, topology.cpp, transfer_engine_impl.cpp,
      transport/rdma_transport/rdma_context.cpp; sgl-project/sglang: srt/server_args.py, mooncake_transfer_engine.py
    library: mooncake
    named-by: [MC_*=*, MOONCAKE_*=*, --disaggregation-ib-device, --mooncake-ib-device]
    bypassed-by: [MC_FORCE_TCP=*, MC_FORCE_MNNVL=*, MC_INTRANODE_NVLINK=*]
    devices:
      - {variable: MC_TE_FILTERS, syntax: names}
      - {option: disaggregation-ib-device, syntax: names-by-gpu, must-exist: true,
         unless: [--disaggregation-transfer-backend nixl, --disaggregation-transfer-backend mori]}
      - {option: mooncake-ib-device, syntax: names-by-gpu, must-exist: true, unless: [--disaggregation-ib-device]}
      - {option: kv-transfer-config, key: kv_connector_extra_config.device_name, syntax: names}
      - {variable: MOONCAKE_DEVICE, syntax: names-by-gpu, unless: [--disaggregation-mode, MOONCAKE_DEVICE=auto*]}
      - {variable: MC_CUSTOM_TOPO_JSON, syntax: file}
    without-devices: Mooncake falls back to TCP, at a small fraction of the fabric's bandwidth
    picks-gid: first-routable
    reads-gid-on-infiniband: true
    mirrors:
      NCCL_IB_GID_INDEX: {reads: [MC_GID_INDEX, NCCL_IB_GID_INDEX]}
      NCCL_IB_TC: {reads: MC_IB_TC, default: "0"}
    pitfalls:
      - kind: transport
        when: &forcedByNo [MC_FORCE_TCP=0, MC_FORCE_TCP=false, MC_FORCE_TCP=no, MC_FORCE_TCP=off, MC_FORCE_TCP=]
        at: MC_FORCE_TCP
        message: "`MC_FORCE_TCP` forces TCP whenever it is set, whatever its value"
        effect: &overTcp the cache goes over TCP, at a small fraction of the fabric's bandwidth
        advice: leave the transport to Mooncake
        remove: [MC_FORCE_TCP]
      - kind: transport
        on: [infiniband, roce, efa, slingshot]
        when: [MC_FORCE_TCP=*]
        unless: *forcedByNo
        at: MC_FORCE_TCP
        message: "`MC_FORCE_TCP` keeps Mooncake off the rails"
        effect: *overTcp
        advice: leave the transport to Mooncake
        remove: [MC_FORCE_TCP]
      - kind: transport
        when: [MC_FORCE_MNNVL=0, MC_FORCE_MNNVL=false, MC_FORCE_MNNVL=no, MC_FORCE_MNNVL=off, MC_FORCE_MNNVL=]
        at: MC_FORCE_MNNVL
        severity: warning
        message: "`MC_FORCE_MNNVL` forces NVLink whenever it is set, whatever its value"
        effect: a build that has that transport reaches no peer outside its NVLink domain
        advice: leave the transport to Mooncake
        remove: [MC_FORCE_MNNVL]
      - kind: transport
        on: [efa]
        when: [--disaggregation-mode]
        unless: [MOONCAKE_PROTOCOL=efa, MC_FORCE_*=*]
        at: MOONCAKE_PROTOCOL
        message: &notEfa Mooncake's transport for verbs cannot drive EFA
        effect: &noTransfer the cache goes over TCP, or not at all
        advice: a build of Mooncake with `USE_EFA` must be told to use it
        set: {MOONCAKE_PROTOCOL: efa}
      - kind: transport
        on: [efa]
        when: [--kv-transfer-config* *mooncakeconnector*]
        unless: [--kv-transfer-config* *mooncake_protocol*efa*, --kv-transfer-config*protocol efa, MC_FORCE_*=*]
        message: *notEfa
        effect: *noTransfer
        advice: 'use a build with `USE_EFA`, and put `"mooncake_protocol": "efa"` in `kv_connector_extra_config`'
      - kind: driver
        on: [infiniband, roce]
        when: [--disaggregation-mode, --kv-transfer-config* *mooncakeconnector*]
        unless: [WITH_NVIDIA_PEERMEM=0, WITH_NVIDIA_PEERMEM=false, WITH_NVIDIA_PEERMEM=off, MC_FORCE_TCP=*,
                 MC_FORCE_MNNVL=*]
        lacks: [nvidia_peermem, nv_peer_mem]
        severity: warning
        message: Mooncake registers GPU memory through `nvidia_peermem`, which is not loaded
        effect: registering the cache fails, unless this build of Mooncake defaults to DMA-BUF
        advice: without that module, Mooncake must use DMA-BUF
        set: {WITH_NVIDIA_PEERMEM: "0"}

  # UCX's own devices, GIDs and transports are predicted by predict/ucx.
  - name: UCX
    source: "ai-dynamo/nixl v1.4.0: src/plugins/ucx; ai-dynamo/dynamo: docs/kubernetes/disagg-communication-guide.md"
    library: ucx
    carries: cache
    bypassed-by: [UCX_TLS=tcp*]
    mirrors:
      NCCL_IB_TC: {reads: UCX_IB_TRAFFIC_CLASS, default: "106"}
    pitfalls:
      - kind: transport
        on: [efa]
        when: [--disaggregation-transfer-backend nixl]
        at: SGLANG_DISAGGREGATION_NIXL_BACKEND
        severity: warning
        message: &ucxOnEfa NIXL sends the cache through UCX, and these nodes have EFA
        effect: &slowOnEfa a UCX without `srd` takes TCP, and one with it is slower than libfabric
        advice: NIXL drives EFA through libfabric
        set: {SGLANG_DISAGGREGATION_NIXL_BACKEND: LIBFABRIC}
      - kind: transport
        on: [efa]
        when: [--kv-transfer-config* *nixl*, dynamo.vllm*]
        severity: warning
        message: *ucxOnEfa
        effect: *slowOnEfa
        advice: 'put `"kv_connector_extra_config": {"backends": ["LIBFABRIC"]}` in `--kv-transfer-config`'

  - name: libfabric
    source: "ai-dynamo/nixl v1.4.0: src/utils/libfabric/libfabric_common.cpp"
    library: libfabric
    carries: cache
    pitfalls:
      - kind: transport
        on: [infiniband, roce]
        when: [SGLANG_DISAGGREGATION_NIXL_BACKEND=libfabric]
        at: SGLANG_DISAGGREGATION_NIXL_BACKEND
        message: &noEfa NIXL is told to use libfabric, and these nodes have no EFA
        effect: *overTcp
        advice: leave NIXL on UCX
        remove: [SGLANG_DISAGGREGATION_NIXL_BACKEND]
      - kind: transport
        on: [infiniband, roce]
        when: [--kv-transfer-config* *libfabric*]
        message: *noEfa
        effect: *overTcp
        advice: take `backends` out of `--kv-transfer-config`, which leaves NIXL on UCX

  - name: Gloo
    source: "pytorch/pytorch: torch/csrc/distributed/c10d/ProcessGroupGloo.cpp; pytorch/gloo: gloo/transport/tcp/device.cc"
    library: gloo
    named-by: [GLOO_SOCKET_IFNAME=*]
    mirrors:
      NCCL_SOCKET_IFNAME: {reads: GLOO_SOCKET_IFNAME}
    takes-whole-interface-names: true
    default-interface: the address of the host's name, which may be the loopback

# What a server tells its peers to connect to.
addresses:
  - variable: VLLM_NIXL_SIDE_CHANNEL_HOST
    source: "vllm-project/vllm: docs/features/nixl_connector_usage.md, #27083; volcano-sh/kthena#1781"
    of: NIXL's side channel
    flows: [ucx, libfabric]
    default: localhost
    default-when: [--kv-transfer-config* *nixlconnector*]
    # Dynamo fills it in, and nobody calls a decode server.
    default-unless: [dynamo.*, --kv-transfer-config* *kv_consumer*]
  - variable: VLLM_HOST_IP
    source: "vllm-project/vllm: vllm/utils/network_utils.py"
    of: vLLM
    flows: [nccl, mooncake]
  - variable: SGLANG_HOST_IP
    source: "sgl-project/sglang: python/sglang/srt/utils/network.py"
    of: SGLang
    flows: [nccl, mooncake, ucx, libfabric]
