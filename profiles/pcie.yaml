title: One PCIe server
summary: Several GPUs in one machine, without NVLink. NCCL's defaults are right; what goes wrong is in the hardware.
fabric: single-node
priority: 15
without: [indexed-job, mpijob, pytorchjob, jobset, trainjob, lws, prefill-decode, healthcheck]

recognise:
  needs:
    - {fact: nodes, is: "1"}
    - {fact: gpus, is: ">=2"}
    - {fact: nvlink, is: "no", unseen: "yes"}
  proof: [{fact: rails, is: "0"}]
  hints: [{fact: nodes, is: "1"}]

questions:
  - {id: nodes, range: [1, 1], default: [{answer: "1", reason: This profile is for one machine.}]}
  - {id: gpus-per-node, default: [{answer: "2", reason: The fewest that communicate.}]}
  - id: attachment
    choices: {pod: The Pod network, host: The host's network}
    default: [{answer: pod, reason: Nothing leaves the node.}]
  - id: no-rdma
    step: tuning
    kind: flag
    text: Skip the search for RDMA devices?
    help: It saves a moment at start-up, and means TCP once a second node joins.

settings:
  - {set: NCCL_DEBUG, value: WARN, source: NCCL, reason: "By default NCCL prints nothing, even when it fails."}
  - {set: NCCL_IB_DISABLE, value: "1", when: {no-rdma: "yes"}, source: NCCL,
     reason: "Nothing leaves this node. Remove it before the job spans two."}

usual:
  - {recipe: NCCL_P2P_DISABLE=0, why: it is the default and turns nothing on}
  - {recipe: NCCL_SHM_DISABLE=0, why: it is the default and turns nothing on}
  - {recipe: NCCL_IB_DISABLE=1, why: "it gains little on one node, and silently means TCP when copied to a cluster"}
  - {recipe: NCCL_ALGO=Ring, why: it only takes choices away; answer `algorithm` to try it}
  - {recipe: NCCL_PROTO=Simple, why: it gives up the low-latency protocols; answer `protocol` to try it}
  - {recipe: NCCL_NTHREADS=64, why: "it is the minimum, and no gain is known; answer `threads` to try it"}
