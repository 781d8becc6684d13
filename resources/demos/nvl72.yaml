description: Two GB200 NVL72 racks of eighteen trays, each rack one NVLink domain, with four InfiniBand rails
hosts: tray[01-36]
nodes_per_rack: 18
dmi: {sys_vendor: NVIDIA, product_name: GB200 NVL}
cpu_vendor: arm
cpu_count: 144
root_port: "10de:22b2"
pcie_switch: "15b3:1979"
modules: [nvidia, mlx5_core, mlx5_ib]
dmabuf: true
gpu: {id: "10de:2941", model: GB200, sm: 100, nvswitch_links: 18, fabric: rack, width: 1}
services: {nvidia-imex: true}
imex_channels: [channel0]
rail: {id: "15b3:1021", link: InfiniBand, rate: 400, mtu: 2044, fw: 28.43.2026}
front: {id: "15b3:a2dc", link: Ethernet, rate: 200, mtu: 9000, fw: 32.43.2026}
slots:
  - {domain: "0000", numa: 0, nics: [{name: mlx5_0, pci: "03:00.0", netdev: ibp3s0}]}
  - {domain: "0002", numa: 0, nics: [{name: mlx5_1, pci: "03:00.0", netdev: ibP2p3s0}]}
  - domain: "0006"
    numa: 0
    pcie_switch: "15b3:197b"
    nics:
      - {name: mlx5_2, like: front, pci: "03:00.0", netdev: enP6p3s0f0np0, address: "10.0.0.{host}/24", default_route: true}
      - {name: mlx5_3, like: front, pci: "03:00.1", netdev: enP6p3s0f1np1, address: "10.40.0.{host}/24"}
  - {domain: "0010", numa: 1, nics: [{name: mlx5_4, pci: "03:00.0", netdev: ibP16p3s0}]}
  - {domain: "0012", numa: 1, nics: [{name: mlx5_5, pci: "03:00.0", netdev: ibP18p3s0}]}
  - domain: "0016"
    numa: 1
    pcie_switch: "15b3:197b"
    nics:
      - {name: mlx5_6, like: front, pci: "03:00.0", netdev: enP22p3s0f0np0, state: DOWN}
      - {name: mlx5_7, like: front, pci: "03:00.1", netdev: enP22p3s0f1np1, address: "10.40.1.{host}/24"}
  - {domain: "0008", numa: 0, switch: false, root_port: "10de:22b1", gpus: ["01:00.0"]}
  - {domain: "0009", numa: 0, switch: false, root_port: "10de:22b1", gpus: ["01:00.0"]}
  - {domain: "0018", numa: 1, switch: false, root_port: "10de:22b1", gpus: ["01:00.0"]}
  - {domain: "0019", numa: 1, switch: false, root_port: "10de:22b1", gpus: ["01:00.0"]}
