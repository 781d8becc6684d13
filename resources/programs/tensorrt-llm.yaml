name: TensorRT-LLM
source: "NVIDIA/TensorRT-LLM: tensorrt_llm/commands/serve.py, docs/source/features/disagg-serving.md"
started-as: [trtllm-serve, dynamo.trtllm]
# MPI starts a rank for each GPU, and its settings are mostly in a file.
flows:
  - {carries: collectives, over: nccl}
  - {carries: cache, over: ucx, when: [TRTLLM_USE_UCX_KVCACHE=1, TRTLLM_USE_NIXL_KVCACHE=1, --disaggregation-mode prefill,
                                        --disaggregation-mode decode, --server-role context, --server-role generation]}
  - {carries: messages, over: mpi, perhaps: true}
size:
  gpus: [tp-size tensor-parallel-size, pp-size pipeline-parallel-size]
  joined-by: [mpirun, srun, trtllm-llmapi-launch]
  more-options-in: config extra-llm-api-options extra-engine-args
