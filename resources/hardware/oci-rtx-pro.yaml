title: OCI BM.GPU.RTXPRO.8
summary: Eight RTX PRO 6000 without NVLink, and eight rails.
source: "oracle-quickstart/oci-hpc-oke: docs/recommended-nccl-rccl-parameters-by-shape.md"
extends: pcie-server
recognise: {cloud: oci, gpu: RTX PRO 6000, gpus: ">=5"}
rails:
  count: 8
  fabric: roce
  names: [mlx5_0, mlx5_1, mlx5_2, mlx5_3, mlx5_6, mlx5_7, mlx5_8, mlx5_9]
job:
  sources: {OCI: oracle-quickstart/oci-hpc-oke and oci-hpc}
  settings:
    - {set: NCCL_CUMEM_ENABLE, value: "0", source: OCI, reason: OCI's recipe for this shape keeps the older allocator.}
    - {set: NCCL_NET_PLUGIN, value: none, source: OCI, reason: OCI's recipe for this shape uses the built-in transport.}
    - {set: NCCL_IGNORE_CPU_AFFINITY, value: "1", source: OCI,
       reason: "NCCL places its threads near the GPU, whatever the launcher bound them to."}
