title: OCI BM.GPU.GB200-v3.4 and GB300.4
summary: An NVL72 tray with eight RoCE rails.
source: "oracle-quickstart/oci-hpc-oke: docs/recommended-nccl-rccl-parameters-by-shape.md"
extends: gb300-nvl72
recognise:
  - {cloud: oci, gpu: GB300}
  - {cloud: oci, gpu: GB200, card: ConnectX-8}
rails:
  count: 8
  fabric: roce
  names: [mlx5_0, mlx5_1, mlx5_2, mlx5_3, mlx5_5, mlx5_6, mlx5_7, mlx5_8]
job:
  sources: {OCI: oracle-quickstart/oci-hpc-oke and oci-hpc}
  settings:
    - {set: NCCL_NET_PLUGIN, value: none, source: OCI, reason: OCI's recipe for this shape uses the built-in transport.}
