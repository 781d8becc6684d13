name: vLLM
source: "vllm-project/vllm: docs/serving, vllm/config/parallel.py, vllm/ray/ray_env.py, vllm/distributed/kv_transfer/kv_connector/factory.py; ai-dynamo/dynamo: components/src/dynamo/vllm"
started-as: [vllm serve, vllm.entrypoints.*server, vllm.entrypoints.cli.main serve, dynamo.vllm, dynamo.vllm.main]
images: ["*/vllm-openai*", vllm-openai*]
starts-own-workers: true
size:
  gpus: [tensor-parallel-size tp, pipeline-parallel-size pp]
  copies: data-parallel-size dp
  nodes: nnodes n
  meets-at: master-addr data-parallel-address dpa
  joined-by: [--headless, --data-parallel-address, -dpa, --data-parallel-size-local, -dpl, --data-parallel-start-rank, -dpr,
              --data-parallel-rank, -dpn, --data-parallel-backend ray, --distributed-executor-backend ray]
  more-options-in: config
ray:
  copies: [VLLM_*, NCCL_*, UCX_*, LMCACHE_*, HF_*, LD_LIBRARY_PATH]
  never-replaces: [VLLM_HOST_IP, VLLM_NIXL_SIDE_CHANNEL_HOST]
  copies-all-when: [VLLM_USE_RAY_V2_EXECUTOR_BACKEND=1]
  more-in: [VLLM_RAY_EXTRA_ENV_VAR_PREFIXES_TO_COPY, VLLM_RAY_EXTRA_ENV_VARS_TO_COPY]
  otherwise: vLLM copies it to them only with its second Ray executor, the default by 0.23
flows:
  - {carries: collectives, over: nccl}
  - {carries: start-up, over: gloo}
  - {carries: experts, over: nvshmem, when: [--all2all-backend deepep_*_*, --all2all-backend pplx],
     unless: [--no-enable-expert-parallel]}
  - {carries: experts, over: nvshmem, when: [VLLM_ALL2ALL_BACKEND=deepep_*_*, VLLM_ALL2ALL_BACKEND=pplx],
     unless: [--all2all-backend]}
  - {carries: experts, over: unknown, when: ["--all2all-backend ?*", "VLLM_ALL2ALL_BACKEND=?*"],
     unless: [--no-enable-expert-parallel, --all2all-backend naive, --all2all-backend allgather_reducescatter,
              --all2all-backend flashinfer*, VLLM_ALL2ALL_BACKEND=naive, VLLM_ALL2ALL_BACKEND=allgather_reducescatter,
              VLLM_ALL2ALL_BACKEND=flashinfer*]}
  - {carries: cache, over: libfabric, when: [--kv-transfer-config* *libfabric*]}
  - {carries: cache, over: ucx, when: [--kv-transfer-config* *nixl*]}
  - {carries: cache, over: mooncake, when: [--kv-transfer-config* *mooncake*]}
  - {carries: cache, over: nccl, when: [--kv-transfer-config* *ncclconnector*]}
  - {carries: cache, over: ucx, when: [--connector nixl, --is-prefill-worker, --is-decode-worker,
                                        --disaggregation-mode prefill, --disaggregation-mode decode]}
  # An older decode worker of Dynamo takes no flag, and nothing else in it uses UCX.
  - {carries: cache, over: ucx, when: [dynamo.vllm*], and: [UCX_*=*], unless: [--connector none]}
  - {carries: cache, over: ucx, when: [VLLM_NIXL_*=*], and: [--kv-transfer-config, --config]}
  - {carries: cache, over: ucx, when: &lmcache [--kv-transfer-config* *lmcache*, --connector lmcache],
     and: [LMCACHE_ENABLE_NIXL=true, LMCACHE_TRANSFER_CHANNEL=nixl]}
  # By itself LMCache keeps the cache on its node, or with a server that it reaches by TCP.
  - {carries: cache, over: unknown, when: *lmcache, perhaps: true,
     and: [LMCACHE_CONFIG_FILE=*, LMCACHE_ENABLE_PD=true, LMCACHE_ENABLE_P2P=true, LMCACHE_REMOTE_URL=mooncake*,
           LMCACHE_REMOTE_URL=infinistore*]}
  - {carries: cache, over: unknown, when: [--kv-transfer-config* *module_path*],
     unless: *lmcache}
  - {carries: cache, over: unknown, when: [--kv-transfer-config* *multiconnector*]}
  - {carries: cache, over: unknown, when: [--kv-transfer-config* *connector*, "--kv-transfer-config.kv-connector ?*"],
     unless: [--kv-transfer-config* *lmcache*, --kv-transfer-config* *offloadingconnector*,
              --kv-transfer-config* *cpuoffloadconnector*, --kv-transfer-config* *sharedstorageconnector*,
              --kv-transfer-config* *exampleconnector*, --kv-transfer-config* *decodebenchconnector*]}
  - {carries: cache, over: ucx, when: [VLLM_NIXL_SIDE_CHANNEL_HOST=*, LMCACHE_ENABLE_NIXL=true],
     unless: [VLLM_NIXL_SIDE_CHANNEL_HOST=127.*, VLLM_NIXL_SIDE_CHANNEL_HOST=localhost], perhaps: true}
# With --nnodes it also works out each node's data-parallel ranks: vllm/engine/arg_utils.py, vllm/entrypoints/cli/serve.py
server:
  join: --nnodes {nodes} --node-rank {rank} --master-addr {first-address} --master-port {meeting-port}
  joins-by-hand: r data-parallel-start-rank dpr data-parallel-rank dpn data-parallel-size-local dpl
  spread: --tensor-parallel-size {gpus} --pipeline-parallel-size {nodes}
  follow: --headless
  first-only: api-server-count asc
  each-serves: data-parallel-hybrid-lb dph data-parallel-external-lb dpe
  asks-for-ray: --distributed-executor-backend ray --data-parallel-backend ray
  cannot-join: vllm.entrypoints.*server
  behind-frontend: dynamo.*
  listen: --host 0.0.0.0 --port 8000
  health: /health
  tls: ssl-certfile
  address: VLLM_HOST_IP
  nixl-address: VLLM_NIXL_SIDE_CHANNEL_HOST
  prefill: --kv-transfer-config '{"kv_role":"kv_producer"}'
  decode: --kv-transfer-config '{"kv_role":"kv_consumer"}'
  transfer: --kv-transfer-config '{"kv_connector":"NixlConnector"}'
  libfabric: --kv-transfer-config '{"kv_connector":"NixlConnector","kv_connector_extra_config":{"backends":["LIBFABRIC"]}}'
  router: Put a proxy for vLLM's connector, or a gateway that has one, in front of {prefill} and {decode}.
