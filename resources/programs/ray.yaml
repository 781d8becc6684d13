name: Ray
source: "ray-project/ray: python/ray/scripts/scripts.py, and issue 2260; vllm-project/vllm: examples/online_serving"
started-as: [ray start, ray symmetric-run, multi-node-serving.sh]
starts-own-workers: true
is-cluster: true
size:
  joined-by: [--address, worker, --ray-cluster-size]
flows:
  # Ray's own traffic is TCP. What its tasks use does not show.
  - {carries: collectives, over: nccl, perhaps: true}
