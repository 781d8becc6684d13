description: Four OCI BM.GPU.H100.8 servers with sixteen 200 Gb/s RoCE ports, and front-end ports numbered among them
hosts: oci-[01-04]
dmi: {sys_vendor: Oracle Corporation, chassis_asset_tag: OracleCloud.com}
allocatable: {nvidia.com/gpu: "8"}
modules: [nvidia, nvidia_peermem, mlx5_core, mlx5_ib]
gpu: {id: "10de:2330", model: H100 SXM, sm: 90, nvswitch_links: 18, fabric: node, nvswitches: {id: "10de:22a3", count: 4}}
services: {nvidia-fabricmanager: true}
rail: {id: "15b3:1021", link: Ethernet, rate: 200, mtu: 4220, pfc: [1]}
front: {id: "15b3:101d", link: Ethernet, rate: 100, mtu: 9000, fw: 22.39.1002}
slots:
  - root: "10"
    numa: 0
    gpus: ["17:00.0"]
    nics:
      - {name: mlx5_0, pci: "13:00.0", netdev: rdma0, address: "10.224.0.{host}/24"}
      - {name: mlx5_1, pci: "13:00.1", netdev: rdma1, address: "10.224.1.{host}/24"}
  - root: "1e"
    numa: 0
    switch: false
    nics: [{name: mlx5_2, like: front, pci: "1f:00.0", netdev: eth0, address: "10.0.0.{host}/24", default_route: true}]
  - root: "28"
    numa: 0
    gpus: ["2f:00.0"]
    nics:
      - {name: mlx5_3, pci: "2b:00.0", netdev: rdma2, address: "10.224.2.{host}/24"}
      - {name: mlx5_4, pci: "2b:00.1", netdev: rdma3, address: "10.224.3.{host}/24"}
  - root: "40"
    numa: 0
    gpus: ["47:00.0"]
    nics:
      - {name: mlx5_5, pci: "43:00.0", netdev: rdma4, address: "10.224.4.{host}/24"}
      - {name: mlx5_6, pci: "43:00.1", netdev: rdma5, address: "10.224.5.{host}/24"}
  - root: "58"
    numa: 0
    gpus: ["5f:00.0"]
    nics:
      - {name: mlx5_7, pci: "5b:00.0", netdev: rdma6, address: "10.224.6.{host}/24"}
      - {name: mlx5_8, pci: "5b:00.1", netdev: rdma7, address: "10.224.7.{host}/24"}
  - root: "70"
    numa: 1
    gpus: ["77:00.0"]
    nics:
      - {name: mlx5_9, pci: "73:00.0", netdev: rdma8, address: "10.224.8.{host}/24"}
      - {name: mlx5_10, pci: "73:00.1", netdev: rdma9, address: "10.224.9.{host}/24"}
  - root: "84"
    numa: 1
    switch: false
    nics: [{name: mlx5_11, like: front, pci: "85:00.0", netdev: eth1, state: DOWN}]
  - root: "88"
    numa: 1
    gpus: ["8f:00.0"]
    nics:
      - {name: mlx5_12, pci: "8b:00.0", netdev: rdma10, address: "10.224.10.{host}/24"}
      - {name: mlx5_13, pci: "8b:00.1", netdev: rdma11, address: "10.224.11.{host}/24"}
  - root: "a0"
    numa: 1
    gpus: ["a7:00.0"]
    nics:
      - {name: mlx5_14, pci: "a3:00.0", netdev: rdma12, address: "10.224.12.{host}/24"}
      - {name: mlx5_15, pci: "a3:00.1", netdev: rdma13, address: "10.224.13.{host}/24"}
  - root: "b8"
    numa: 1
    gpus: ["bf:00.0"]
    nics:
      - {name: mlx5_16, pci: "bb:00.0", netdev: rdma14, address: "10.224.14.{host}/24"}
      - {name: mlx5_17, pci: "bb:00.1", netdev: rdma15, address: "10.224.15.{host}/24"}
