title: OCI BM.GPU.MI355X-v1.8
summary: Eight MI355X with a ConnectX rail for each.
source: "oracle-quickstart/oci-hpc-oke: docs/recommended-nccl-rccl-parameters-by-shape.md"
extends: instinct-mi300
recognise: {cloud: oci, gpu: MI355X, device: "mlx5_7"}
rails:
  count: 8
  fabric: roce
  names: [mlx5_0, mlx5_1, mlx5_2, mlx5_3, mlx5_4, mlx5_5, mlx5_6, mlx5_7]
job:
  sources: {OCI: oracle-quickstart/oci-hpc-oke and oci-hpc}
  settings:
    - {set: NCCL_IGNORE_CPU_AFFINITY, value: "1", source: OCI,
       reason: "NCCL places its threads near the GPU, whatever the launcher bound them to."}
