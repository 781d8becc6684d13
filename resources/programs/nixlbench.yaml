name: NIXL's benchmark
source: "ai-dynamo/nixl: benchmark/nixlbench/README.md"
started-as: [nixlbench, nixl_test, kvbench]
runs-in-pairs: [nixlbench]
flows:
  - {carries: gpu-messages, over: libfabric, when: [--backend libfabric]}
  - {carries: gpu-messages, over: mooncake, when: [--backend mooncake]}
  - {carries: gpu-messages, over: ucx}
