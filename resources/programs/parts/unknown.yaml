# What Weft takes a program for that it does not know.
flows:
  - {carries: cache, over: ucx,
     when: &nixl [--*transport nixl, --*backend nixl, --*connector nixl, "*nixlconnector*", NIXL_*=*, VLLM_NIXL_*=*,
                  SGLANG_DISAGGREGATION_NIXL_*=*, TRTLLM_USE_UCX_KVCACHE=1, TRTLLM_USE_NIXL_KVCACHE=1]}
  - {carries: cache, over: ucx, perhaps: true,
     when: ["*disagg*", "*prefill*worker*", "*decode*worker*", --*mode prefill, --*mode decode, --*role prefill,
            --*role decode]}
  - {carries: collectives, over: nccl, when: [torchrun, torch.distributed.*, srun, mpirun, NCCL_*=*], perhaps: true}
  - {carries: collectives, over: nccl, unless: *nixl, perhaps: true}
  - {carries: experts, over: nvshmem, when: [--*dispatcher* deepep, --moe-enable-deepep, --*backend deepep]}
  - {carries: messages, over: mpi, when: [mpirun, mpiexec*], perhaps: true}
  - {carries: messages, over: mpi, unless: [torchrun, torch.distributed.*], perhaps: true}
