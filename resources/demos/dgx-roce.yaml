description: Four DGX H100 in two racks, with eight routed 400 Gb/s RoCE rails and two storage cards
hosts: dgx[01-04]
nodes_per_rack: 2
dmi: {sys_vendor: NVIDIA, product_name: DGXH100}
modules: [nvidia, nvidia_peermem, mlx5_core, mlx5_ib]
gpu: {id: "10de:2330", model: H100 SXM, sm: 90, nvswitch_links: 18, fabric: node, nvswitches: {id: "10de:22a3", count: 4}}
services: {nvidia-fabricmanager: true}
rail: {id: "15b3:1021", link: Ethernet, rate: 400, mtu: 9000, pfc: [3]}
storage: {id: "15b3:1021", link: Ethernet, rate: 200, mtu: 9000}
netdevs:
  - {netdev: eno3, address: "10.0.0.{host}/24", rate: 10, default_route: true}
slots:
  - root: "15"
    numa: 0
    gpus: ["1b:00.0"]
    nics: [{name: mlx5_0, pci: "18:00.0", netdev: enp24s0np0, address: "10.20.{rack}.{host}/24", routed: 10.20.0.0/16}]
  - root: "26"
    numa: 0
    nics:
      - {name: mlx5_1, like: storage, pci: "29:00.0", netdev: enp41s0f0np0, address: "10.40.0.{host}/24"}
      - {name: mlx5_2, like: storage, pci: "29:00.1", netdev: enp41s0f1np1, state: DOWN}
  - root: "3d"
    numa: 0
    gpus: ["43:00.0"]
    nics: [{name: mlx5_3, pci: "40:00.0", netdev: enp64s0np0, address: "10.21.{rack}.{host}/24", routed: 10.21.0.0/16}]
  - root: "4c"
    numa: 0
    gpus: ["52:00.0"]
    nics: [{name: mlx5_4, pci: "4f:00.0", netdev: enp79s0np0, address: "10.22.{rack}.{host}/24", routed: 10.22.0.0/16}]
  - root: "5b"
    numa: 0
    gpus: ["61:00.0"]
    nics: [{name: mlx5_5, pci: "5e:00.0", netdev: enp94s0np0, address: "10.23.{rack}.{host}/24", routed: 10.23.0.0/16}]
  - root: "97"
    numa: 1
    gpus: ["9d:00.0"]
    nics: [{name: mlx5_6, pci: "9a:00.0", netdev: enp154s0np0, address: "10.24.{rack}.{host}/24", routed: 10.24.0.0/16}]
  - root: "a7"
    numa: 1
    nics:
      - {name: mlx5_7, like: storage, pci: "aa:00.0", netdev: enp170s0f0np0, address: "10.40.1.{host}/24"}
      - {name: mlx5_8, like: storage, pci: "aa:00.1", netdev: enp170s0f1np1, state: DOWN}
  - root: "bd"
    numa: 1
    gpus: ["c3:00.0"]
    nics: [{name: mlx5_9, pci: "c0:00.0", netdev: enp192s0np0, address: "10.25.{rack}.{host}/24", routed: 10.25.0.0/16}]
  - root: "cb"
    numa: 1
    gpus: ["d1:00.0"]
    nics: [{name: mlx5_10, pci: "ce:00.0", netdev: enp206s0np0, address: "10.26.{rack}.{host}/24", routed: 10.26.0.0/16}]
  - root: "d9"
    numa: 1
    gpus: ["df:00.0"]
    nics: [{name: mlx5_11, pci: "dc:00.0", netdev: enp220s0np0, address: "10.27.{rack}.{host}/24", routed: 10.27.0.0/16}]
