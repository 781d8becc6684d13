description: Four Azure ND H100 v5 machines with eight InfiniBand virtual functions and a hidden PCIe tree
hosts: ndv5-[01-04]
dmi:
  sys_vendor: Microsoft Corporation
  product_name: Virtual Machine
  chassis_asset_tag: 7783-7084-3265-9085-8269-3286-77
allocatable: {nvidia.com/gpu: "8", rdma/shared_ib: "63"}
virtual_machine: true
flat_pci: true
cpu_count: 96
modules: [nvidia, nvidia_peermem, mlx5_core, mlx5_ib]
config_files:
  /etc/nccl.conf: |
    NCCL_IB_PCI_RELAXED_ORDERING=1
    NCCL_TOPO_FILE=/opt/microsoft/ndv5/topo.xml
    NCCL_IGNORE_CPU_AFFINITY=1
gpu: {id: "10de:2330", model: H100 SXM, sm: 90, nvswitch_links: 18, fabric: node}
services: {nvidia-fabricmanager: true}
rail: {id: "15b3:101e", link: InfiniBand, rate: 400}
front: {id: "15b3:101a", link: Ethernet, rate: 100, fw: 16.30.1284, default_route: true}
slots:
  - root: "00"
    numa: 0
    gpus: ["0001:00:00.0"]
    nics: [{name: mlx5_ib0, pci: "0101:00:00.0"}]
  - root: "00"
    numa: 0
    gpus: ["0002:00:00.0"]
    nics: [{name: mlx5_ib1, pci: "0102:00:00.0"}]
  - root: "00"
    numa: 0
    gpus: ["0003:00:00.0"]
    nics: [{name: mlx5_ib2, pci: "0103:00:00.0"}]
  - root: "00"
    numa: 0
    gpus: ["0008:00:00.0"]
    nics: [{name: mlx5_ib3, pci: "0104:00:00.0"}]
  - root: "00"
    numa: 1
    gpus: ["0009:00:00.0"]
    nics: [{name: mlx5_ib4, pci: "0105:00:00.0"}]
  - root: "00"
    numa: 1
    gpus: ["000a:00:00.0"]
    nics: [{name: mlx5_ib5, pci: "0106:00:00.0"}]
  - root: "00"
    numa: 1
    gpus: ["000b:00:00.0"]
    nics: [{name: mlx5_ib6, pci: "0107:00:00.0"}]
  - root: "00"
    numa: 1
    gpus: ["000c:00:00.0"]
    nics: [{name: mlx5_ib7, pci: "0108:00:00.0"}]
  - root: "00"
    numa: 0
    nics: [{name: mlx5_an0, like: front, pci: "7a3c:00:02.0", netdev: eth0, address: "10.0.0.{host}/24"}]
