description: Four Google A3 Ultra machines with eight H200, eight 400 Gb/s RoCE rails and the gIB plugin
hosts: a3u-[01-04]
dmi: {sys_vendor: Google, product_name: Google Compute Engine}
allocatable: {nvidia.com/gpu: "8"}
virtual_machine: true
cpu_count: 224
modules: [nvidia, gve, mlx5_core, mlx5_ib]
dmabuf: true
libraries:
  - {name: plugin, path: /usr/local/gib/lib64/libnccl-net.so}
gpu: {id: "10de:2335", model: H200 SXM, sm: 90, nvswitch_links: 18, fabric: node}
services: {nvidia-fabricmanager: true}
rail: {id: "15b3:101e", link: Ethernet, rate: 400, mtu: 8896}
netdevs:
  - {netdev: enp0s19, address: "10.0.0.{host}/24", rate: 200, mtu: 8896, default_route: true}
  - {netdev: enp192s20, address: "10.1.0.{host}/24", rate: 200, mtu: 8896}
slots:
  - root: "10"
    numa: 0
    gpus: ["17:00.0"]
    nics: [{name: mlx5_0, pci: "13:00.0", netdev: gpu0rdma0, address: "10.20.0.{host}/24"}]
  - root: "28"
    numa: 0
    gpus: ["2f:00.0"]
    nics: [{name: mlx5_1, pci: "2b:00.0", netdev: gpu1rdma0, address: "10.20.1.{host}/24"}]
  - root: "40"
    numa: 0
    gpus: ["47:00.0"]
    nics: [{name: mlx5_2, pci: "43:00.0", netdev: gpu2rdma0, address: "10.20.2.{host}/24"}]
  - root: "58"
    numa: 0
    gpus: ["5f:00.0"]
    nics: [{name: mlx5_3, pci: "5b:00.0", netdev: gpu3rdma0, address: "10.20.3.{host}/24"}]
  - root: "70"
    numa: 1
    gpus: ["77:00.0"]
    nics: [{name: mlx5_4, pci: "73:00.0", netdev: gpu4rdma0, address: "10.20.4.{host}/24"}]
  - root: "88"
    numa: 1
    gpus: ["8f:00.0"]
    nics: [{name: mlx5_5, pci: "8b:00.0", netdev: gpu5rdma0, address: "10.20.5.{host}/24"}]
  - root: "a0"
    numa: 1
    gpus: ["a7:00.0"]
    nics: [{name: mlx5_6, pci: "a3:00.0", netdev: gpu6rdma0, address: "10.20.6.{host}/24"}]
  - root: "b8"
    numa: 1
    gpus: ["bf:00.0"]
    nics: [{name: mlx5_7, pci: "bb:00.0", netdev: gpu7rdma0, address: "10.20.7.{host}/24"}]
