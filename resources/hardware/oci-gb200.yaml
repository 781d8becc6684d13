title: OCI BM.GPU.GB200.4 and GB200-v2.4
summary: An NVL72 tray with four rails. OCI's recipe names no GID or traffic class.
source: "oracle-quickstart/oci-hpc-oke: docs/recommended-nccl-rccl-parameters-by-shape.md"
extends: gb200-nvl72
recognise: {cloud: oci, gpu: GB200}
rails:
  count: 4
  names: [mlx5_0, mlx5_1, mlx5_3, mlx5_4]
