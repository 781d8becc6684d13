name: ucx_perftest
source: "openucx/ucx: src/tools/perf/perftest_params.c"
started-as: [ucx_perftest]
flows:
  - {carries: gpu-messages, over: ucx, when: [-m *cuda*, -m *rocm*]}
  - {carries: messages, over: ucx}
