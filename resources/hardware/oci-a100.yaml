title: OCI BM.GPU.A100-v2.8 and B4.8
summary: An HGX A100 with eight dual-port cards, of which every port is a rail.
source: "oracle-quickstart/oci-hpc-oke: docs/recommended-nccl-rccl-parameters-by-shape.md"
extends: hgx-a100
recognise: {cloud: oci, gpu: A100, gpus: ">=5"}
rails:
  count: 16
  fabric: roce
  names: [mlx5_1, mlx5_2, mlx5_3, mlx5_4, mlx5_5, mlx5_6, mlx5_7, mlx5_8, mlx5_9, mlx5_10,
          mlx5_11, mlx5_12, mlx5_14, mlx5_15, mlx5_16, mlx5_17]
