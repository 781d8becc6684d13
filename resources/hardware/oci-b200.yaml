title: OCI BM.GPU.B200.8
summary: An HGX B200 with a rail for each GPU.
source: "oracle-quickstart/oci-hpc-oke: docs/recommended-nccl-rccl-parameters-by-shape.md"
extends: hgx-b200
recognise: {cloud: oci, gpu: B200, gpus: ">=5"}
rails:
  count: 8
  fabric: roce
  names: [mlx5_0, mlx5_3, mlx5_4, mlx5_5, mlx5_6, mlx5_9, mlx5_10, mlx5_11]
job:
  sources: {OCI: oracle-quickstart/oci-hpc-oke and oci-hpc}
  settings:
    - {set: NCCL_CUMEM_ENABLE, value: "0", source: OCI, reason: OCI's recipe for this shape keeps the older allocator.}
    - {set: NCCL_IGNORE_CPU_AFFINITY, value: "1", source: OCI,
       reason: "NCCL places its threads near the GPU, whatever the launcher bound them to."}
