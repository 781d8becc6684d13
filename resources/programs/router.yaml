name: a router
source: "sgl-project/sglang: sgl-router; ai-dynamo/dynamo: components/src/dynamo"
started-as: [sglang_router.launch_router, sglang.srt.disaggregation.mini_lb, sglang.srt.disaggregation.launch_lb,
             vllm-router, dynamo.frontend, dynamo.router, dynamo.planner*]
flows: []
