title: DGX H100 and H200
summary: NVIDIA's own HGX H100. Its storage ports are ConnectX-7 too, and are numbered in among the rails.
source: NVIDIA's DGX H100/H200 user guide, tables 5 and 6
extends: hgx-h100
recognise: {dmi.product_name: "DGXH[12]00*|DGX[ _-]H[12]00*"}
rails:
  count: 8
  rate: 400
  at: ["0000:18:00.*", "0000:40:00.*", "0000:4f:00.*", "0000:5e:00.*", "0000:9a:00.*", "0000:c0:00.*", "0000:ce:00.*",
       "0000:dc:00.*"]
  names: [mlx5_0, mlx5_3, mlx5_4, mlx5_5, mlx5_6, mlx5_9, mlx5_10, mlx5_11]
