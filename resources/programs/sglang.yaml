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
  - {carries: experts, over: unknown, when: ["--moe-a2a-backend ?*"],
     unless: [--moe-a2a-backend none, --moe-a2a-backend flashinfer]}
  - {carries: cache, over: libfabric, when: [--disaggregation-transfer-backend nixl],
     and: [SGLANG_DISAGGREGATION_NIXL_BACKEND=libfabric]}
  - {carries: cache, over: ucx, when: [--disaggregation-transfer-backend nixl]}
  - {carries: cache, over: mooncake, when: [--disaggregation-mode],
     unless: [--disaggregation-mode null, --disaggregation-transfer-backend]}
  - {carries: cache, over: mooncake, when: [--disaggregation-mode], and: [--disaggregation-transfer-backend mooncake],
     unless: [--disaggregation-mode null]}
  - {carries: cache, over: unknown, when: [--disaggregation-transfer-backend *], and: [--disaggregation-mode],
     unless: [--disaggregation-mode null, --disaggregation-transfer-backend fake]}
  - {carries: cache, over: mooncake, when: [--hicache-storage-backend mooncake], unless: [MOONCAKE_PROTOCOL=tcp]}
  - {carries: cache, over: unknown, when: [--hicache-storage-backend *], perhaps: true,
     unless: [--hicache-storage-backend file, --hicache-storage-backend nixl, --hicache-storage-backend mooncake]}
server:
  join: --nnodes {nodes} --node-rank {rank} --dist-init-addr {first}:{meeting-port}
  spread: --tp-size {all-gpus}
  copies: dp dp-size data-parallel-size
  copies-share-gpus: enable-dp-attention
  behind-frontend: dynamo.*
  listen: --host 0.0.0.0 --port 30000
  health: /health
  tls: ssl-certfile
  address: SGLANG_HOST_IP
  prefill: --disaggregation-mode prefill
  decode: --disaggregation-mode decode
  transfer: --disaggregation-transfer-backend nixl
  libfabric-variables: {SGLANG_DISAGGREGATION_NIXL_BACKEND: LIBFABRIC}
  router: Start `python3 -m sglang_router.launch_router --pd-disaggregation --prefill {prefill} --decode {decode}`.
