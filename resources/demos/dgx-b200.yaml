description: Four DGX B200 on RoCE, whose first four RDMA devices manage the NVSwitches and are no rails
extends: dgx-roce
dmi: {sys_vendor: NVIDIA, product_name: DGXB200}
gpu: {id: "10de:2901", model: B200, sm: 100, nvswitch_links: 18, fabric: node}
services: {nvidia-fabricmanager: true, nvlsm: true}
nvswitch: {id: "15b3:1021", link: InfiniBand, rate: 100}
slots:
  - root: "04"
    numa: 0
    switch: false
    nics:
      - {name: mlx5_0, like: nvswitch, pci: "05:00.0"}
      - {name: mlx5_1, like: nvswitch, pci: "05:00.1"}
      - {name: mlx5_2, like: nvswitch, pci: "05:00.2"}
      - {name: mlx5_3, like: nvswitch, pci: "05:00.3"}
  - root: "15"
    numa: 0
    gpus: ["1b:00.0"]
    nics: [{name: mlx5_4, pci: "18:00.0", netdev: enp24s0np0, address: "10.20.{rack}.{host}/24", routed: 10.20.0.0/16}]
  - root: "26"
    numa: 0
    nics:
      - {name: mlx5_5, like: storage, pci: "29:00.0", netdev: enp41s0f0np0, address: "10.40.0.{host}/24"}
      - {name: mlx5_6, like: storage, pci: "29:00.1", netdev: enp41s0f1np1, state: DOWN}
  - root: "3d"
    numa: 0
    gpus: ["43:00.0"]
    nics: [{name: mlx5_7, pci: "40:00.0", netdev: enp64s0np0, address: "10.21.{rack}.{host}/24", routed: 10.21.0.0/16}]
  - root: "4c"
    numa: 0
    gpus: ["52:00.0"]
    nics: [{name: mlx5_8, pci: "4f:00.0", netdev: enp79s0np0, address: "10.22.{rack}.{host}/24", routed: 10.22.0.0/16}]
  - root: "5b"
    numa: 0
    gpus: ["61:00.0"]
    nics: [{name: mlx5_9, pci: "5e:00.0", netdev: enp94s0np0, address: "10.23.{rack}.{host}/24", routed: 10.23.0.0/16}]
  - root: "97"
    numa: 1
    gpus: ["9d:00.0"]
    nics: [{name: mlx5_10, pci: "9a:00.0", netdev: enp154s0np0, address: "10.24.{rack}.{host}/24", routed: 10.24.0.0/16}]
  - root: "a7"
    numa: 1
    nics:
      - {name: mlx5_11, like: storage, pci: "aa:00.0", netdev: enp170s0f0np0, address: "10.40.1.{host}/24"}
      - {name: mlx5_12, like: storage, pci: "aa:00.1", netdev: enp170s0f1np1, state: DOWN}
  - root: "bd"
    numa: 1
    gpus: ["c3:00.0"]
    nics: [{name: mlx5_13, pci: "c0:00.0", netdev: enp192s0np0, address: "10.25.{rack}.{host}/24", routed: 10.25.0.0/16}]
  - root: "cb"
    numa: 1
    gpus: ["d1:00.0"]
    nics: [{name: mlx5_14, pci: "ce:00.0", netdev: enp206s0np0, address: "10.26.{rack}.{host}/24", routed: 10.26.0.0/16}]
  - root: "d9"
    numa: 1
    gpus: ["df:00.0"]
    nics: [{name: mlx5_15, pci: "dc:00.0", netdev: enp220s0np0, address: "10.27.{rack}.{host}/24", routed: 10.27.0.0/16}]
