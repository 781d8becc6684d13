title: DGX Spark and other GB10 machines
summary: >-
  One GB10 and two sockets for cables. Each socket is two RDMA devices, of which each carries half. One cable is enough,
  and GPUDirect RDMA does not work.
source: "NVIDIA/dgx-spark-playbooks: nvidia/connect-two-sparks; NVIDIA/k8s-launch-kit: presets"
recognise:
  - {gpu: GB10}
  - {dmi.product_name: "*DGX[ _-]Spark*"}
  - {device: "roceP2p1s0f[01]"}
gpus: 1
rails:
  count: [2, 4]
  optional: true
  per-socket: 2
  fabric: roce
  at: ["0000:01:00.*", "0002:01:00.*"]
job:
  questions:
    - {id: gpus-per-node, default: [{answer: "1", reason: It has one.}]}
