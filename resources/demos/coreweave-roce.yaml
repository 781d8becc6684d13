description: Four CoreWeave-style GB300 nodes with sixteen IPv6 RoCE ports on Spectrum-X
hosts: gb300-[01-04]
labels: {cks.coreweave.com/cluster: demo, backend.coreweave.cloud/flavor: roce}
allocatable: {nvidia.com/gpu: "4", rdma/ib: "64"}
macvlan_namespace: cw-multus
cpu_vendor: arm
root_port: "10de:22b2"
pcie_switch: "15b3:197c"
cpu_count: 144
pcie_speed: "64.0"
modules: [nvidia, mlx5_core, mlx5_ib]
dmabuf: true
gpu: {id: "10de:31c2", model: GB300, sm: 103, nvswitch_links: 18, fabric: rack}
services: {nvidia-imex: true}
imex_channels: [channel0]
rail: {id: "15b3:1023", link: Ethernet, rate: 200, mtu: 9000, fw: 40.46.1006, pfc: [3]}
front: {id: "15b3:a2dc", link: Ethernet, rate: 100, fw: 32.41.1000, default_route: true}
slots:
  - domain: "0000"
    numa: 0
    nics:
      - {name: ibp0p0, pci: "03:00.0", netdev: ibs0p0, address: "fd02:0:0:0::{host}/64"}
      - {name: ibp0p1, pci: "03:00.1", netdev: ibs0p1, address: "fd02:0:0:1::{host}/64"}
      - {name: ibp0p2, pci: "03:00.2", netdev: ibs0p2, address: "fd02:0:0:2::{host}/64"}
      - {name: ibp0p3, pci: "03:00.3", netdev: ibs0p3, address: "fd02:0:0:3::{host}/64"}
  - domain: "0002"
    numa: 0
    nics:
      - {name: ibp1p0, pci: "03:00.0", netdev: ibs1p0, address: "fd02:0:1:0::{host}/64"}
      - {name: ibp1p1, pci: "03:00.1", netdev: ibs1p1, address: "fd02:0:1:1::{host}/64"}
      - {name: ibp1p2, pci: "03:00.2", netdev: ibs1p2, address: "fd02:0:1:2::{host}/64"}
      - {name: ibp1p3, pci: "03:00.3", netdev: ibs1p3, address: "fd02:0:1:3::{host}/64"}
  - domain: "0010"
    numa: 1
    nics:
      - {name: ibp2p0, pci: "03:00.0", netdev: ibs2p0, address: "fd02:0:2:0::{host}/64"}
      - {name: ibp2p1, pci: "03:00.1", netdev: ibs2p1, address: "fd02:0:2:1::{host}/64"}
      - {name: ibp2p2, pci: "03:00.2", netdev: ibs2p2, address: "fd02:0:2:2::{host}/64"}
      - {name: ibp2p3, pci: "03:00.3", netdev: ibs2p3, address: "fd02:0:2:3::{host}/64"}
  - domain: "0012"
    numa: 1
    nics:
      - {name: ibp3p0, pci: "03:00.0", netdev: ibs3p0, address: "fd02:0:3:0::{host}/64"}
      - {name: ibp3p1, pci: "03:00.1", netdev: ibs3p1, address: "fd02:0:3:1::{host}/64"}
      - {name: ibp3p2, pci: "03:00.2", netdev: ibs3p2, address: "fd02:0:3:2::{host}/64"}
      - {name: ibp3p3, pci: "03:00.3", netdev: ibs3p3, address: "fd02:0:3:3::{host}/64"}
  - domain: "0016"
    numa: 1
    switch: false
    nics: [{name: mlx5_0, like: front, pci: "01:00.0", netdev: eth0, address: "10.0.0.{host}/24"}]
  - {domain: "0008", numa: 0, switch: false, root_port: "10de:22b1", gpus: ["01:00.0"]}
  - {domain: "0009", numa: 0, switch: false, root_port: "10de:22b1", gpus: ["01:00.0"]}
  - {domain: "0018", numa: 1, switch: false, root_port: "10de:22b1", gpus: ["01:00.0"]}
  - {domain: "0019", numa: 1, switch: false, root_port: "10de:22b1", gpus: ["01:00.0"]}
