name: SGLang
source: "sgl-project/sglang: python/sglang/srt/server_args.py, docs/advanced_features/pd_disaggregation.md"
started-as: [sglang.launch_server, sglang serve, dynamo.sglang, dynamo.sglang.*worker]
starts-own-workers: true
size:
  gpus: [tp tp-size tensor-parallel-size, pp pp-size pipeline-parallel-size]
  nodes: nnodes
  meets-at: dist-init-addr nccl-init-addr
  more-options-in: config
flows:
  - {carries: collectives, over: nccl}
  - {carries: start-up, over: gloo}
  - {carries: experts, over: nvshmem, when: [--moe-a2a-backend deepep, --enable-deepep-moe]}
  - {carries: experts, over: mooncake, when: [--moe-a2a-backend mooncake]}
  - {carries: cache, over: libfabric, when: [--disaggregation-transfer-backend nixl],
     and: [SGLANG_DISAGGREGATION_NIXL_BACKEND=libfabric]}
  - {carries: cache, over: ucx, when: [--disaggregation-transfer-backend nixl]}
  - {carries: cache, over: mooncake, when: [--disaggregation-mode],
     unless: [--disaggregation-mode null, --disaggregation-transfer-backend fake,
              --disaggregation-transfer-backend ascend, --disaggregation-transfer-backend mori]}
  - {carries: cache, over: mooncake, when: [--hicache-storage-backend mooncake], unless: [MOONCAKE_PROTOCOL=tcp]}
