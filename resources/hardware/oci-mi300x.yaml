title: OCI BM.GPU.MI300X.8
summary: Eight MI300X with a ConnectX rail for each.
source: "oracle-quickstart/oci-hpc-oke: docs/recommended-nccl-rccl-parameters-by-shape.md"
extends: instinct-mi300
recognise: {cloud: oci, gpu: MI300X, gpus: ">=5"}
rails:
  count: 8
  fabric: roce
  names: [mlx5_0, mlx5_2, mlx5_3, mlx5_4, mlx5_5, mlx5_7, mlx5_8, mlx5_9]
job:
  sources: {OCI: oracle-quickstart/oci-hpc-oke and oci-hpc}
  questions:
    - {id: gpu-vendor, default: [{answer: amd, reason: By the shape.}]}
  settings:
    - {set: NCCL_CUMEM_ENABLE, value: "0", source: OCI, reason: OCI's recipe for this shape keeps the older allocator.}
    - {set: NCCL_NET_PLUGIN, value: none, when: {nic: "!pensando"}, source: OCI,
       reason: OCI's recipe for this shape uses the built-in transport.}
