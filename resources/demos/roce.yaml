description: Four servers with four A100 GPUs and four 200 Gb/s RoCE rails each, and a 25 Gb/s front end
hosts: gpu[01-04]
dmi: {sys_vendor: Example, product_name: HGX A100 server}
cpu_vendor: AuthenticAMD
root_port: "1022:14ab"
cpu_count: 64
pcie_speed: "16.0"
modules: [nvidia, nvidia_peermem, mlx5_core, mlx5_ib]
gpu: {id: "10de:20b2", model: A100 SXM 80 GB, sm: 80, peer_links: 4}
rail: {id: "15b3:101b", link: Ethernet, rate: 200, mtu: 9000, fw: 20.39.1002, pfc: [3]}
front: {id: "15b3:101f", link: Ethernet, rate: 25, fw: 26.39.1002, default_route: true}
slots:
  - root: "10"
    numa: 0
    gpus: ["17:00.0"]
    nics: [{name: mlx5_0, pci: "13:00.0", netdev: ens1np0, address: "10.20.0.{host}/24"}]
  - root: "48"
    numa: 0
    gpus: ["4f:00.0"]
    nics: [{name: mlx5_1, pci: "4b:00.0", netdev: ens2np0, address: "10.20.1.{host}/24"}]
  - root: "80"
    numa: 1
    gpus: ["87:00.0"]
    nics: [{name: mlx5_2, pci: "83:00.0", netdev: ens3np0, address: "10.20.2.{host}/24"}]
  - root: "b8"
    numa: 1
    gpus: ["bf:00.0"]
    nics: [{name: mlx5_3, pci: "bb:00.0", netdev: ens4np0, address: "10.20.3.{host}/24"}]
  - root: "f0"
    numa: 1
    switch: false
    nics: [{name: mlx5_4, like: front, pci: "f1:00.0", netdev: eno1np0, address: "10.0.0.{host}/24"}]
