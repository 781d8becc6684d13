name: nccl-tests
source: "NVIDIA/nccl-tests: src/common.cu"
started-as: ["*_perf", "*_perf_mpi"]
flows:
  - {carries: collectives, over: nccl}
  - {carries: start-up, over: mpi}
