title: OCI BM.GPU.B300.8
summary: An HGX B300 whose cards show two devices each.
source: "oracle-quickstart/oci-hpc-oke: docs/recommended-nccl-rccl-parameters-by-shape.md"
extends: hgx-b300
recognise: {cloud: oci, gpu: B300, gpus: ">=5"}
rails:
  count: 16
  fabric: roce
  names: [mlx5_0, mlx5_1, mlx5_7, mlx5_8, mlx5_9, mlx5_10, mlx5_11, mlx5_12, mlx5_13, mlx5_14,
          mlx5_16, mlx5_17, mlx5_18, mlx5_19, mlx5_20, mlx5_21]
job:
  sources: {OCI: oracle-quickstart/oci-hpc-oke and oci-hpc}
  settings:
    - {set: NCCL_CUMEM_ENABLE, value: "0", source: OCI, reason: OCI's recipe for this shape keeps the older allocator.}
    - {set: NCCL_IGNORE_CPU_AFFINITY, value: "1", source: OCI,
       reason: "NCCL places its threads near the GPU, whatever the launcher bound them to."}
