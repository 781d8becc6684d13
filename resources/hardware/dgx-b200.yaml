title: DGX B200
summary: NVIDIA's own HGX B200. Its first four RDMA devices manage the NVSwitches.
source: NVIDIA's DGX B200 user guide, as sites' job scripts repeat it
extends: hgx-b200
recognise: {dmi.product_name: "DGXB200*|DGX[ _-]B200*"}
rails:
  count: 8
  rate: 400
  names: [mlx5_4, mlx5_7, mlx5_8, mlx5_9, mlx5_10, mlx5_13, mlx5_14, mlx5_15]
