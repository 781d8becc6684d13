title: OCI BM.GPU.H100.8
summary: An HGX H100 with eight dual-port cards, of which every port is a rail.
source: "oracle-quickstart/oci-hpc-oke: docs/recommended-nccl-rccl-parameters-by-shape.md"
extends: hgx-h100
recognise: {cloud: oci, gpu: H100, gpus: ">=5"}
rails:
  count: 16
  fabric: roce
  rate: 200
  names: [mlx5_0, mlx5_1, mlx5_3, mlx5_4, mlx5_5, mlx5_6, mlx5_7, mlx5_8, mlx5_9, mlx5_10,
          mlx5_12, mlx5_13, mlx5_14, mlx5_15, mlx5_16, mlx5_17]
job:
  sources: {OCI: oracle-quickstart/oci-hpc-oke and oci-hpc}
  settings:
    - {set: NCCL_CUMEM_ENABLE, value: "0", source: OCI, reason: OCI's recipe for this shape keeps the older allocator.}
    - {set: NCCL_IGNORE_CPU_AFFINITY, value: "1", source: OCI,
       reason: "NCCL places its threads near the GPU, whatever the launcher bound them to."}
