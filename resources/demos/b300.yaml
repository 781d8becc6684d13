description: Four HGX B300 whose eight cards have twelve ports each, of which four are 200 Gb/s RoCE planes
hosts: b300-[01-04]
dmi: {sys_vendor: Example, product_name: HGX B300 server}
pcie_speed: "64.0"
pcie_switch: "15b3:197c"
modules: [nvidia, mlx5_core, mlx5_ib, ib_umad]
dmabuf: true
gpu: {id: "10de:3182", model: B300 SXM6, sm: 103, nvswitch_links: 18, fabric: node}
services: {nvidia-fabricmanager: true, nvlsm: true}
rail: {id: "15b3:1023", link: Ethernet, rate: 200, mtu: 9000, fw: 40.46.1006, pfc: [3], planes: [3, 6, 9, 12]}
nvswitch: {id: "15b3:1021", link: InfiniBand, rate: 100, fw: 28.43.2026}
netdevs:
  - {netdev: eth0, address: "10.0.0.{host}/24", rate: 25, default_route: true}
slots:
  - root: "10"
    numa: 0
    gpus: ["16:00.0"]
    nics: [{name: roce_r0, pci: "13:00.0", netdev: "eth_r0_p{plane}", address: "10.100.{plane}.{host}/24"}]
  - root: "20"
    numa: 0
    gpus: ["26:00.0"]
    nics: [{name: roce_r1, pci: "23:00.0", netdev: "eth_r1_p{plane}", address: "10.101.{plane}.{host}/24"}]
  - root: "30"
    numa: 0
    gpus: ["36:00.0"]
    nics: [{name: roce_r2, pci: "33:00.0", netdev: "eth_r2_p{plane}", address: "10.102.{plane}.{host}/24"}]
  - root: "40"
    numa: 0
    gpus: ["46:00.0"]
    nics: [{name: roce_r3, pci: "43:00.0", netdev: "eth_r3_p{plane}", address: "10.103.{plane}.{host}/24"}]
  - root: "50"
    numa: 1
    gpus: ["56:00.0"]
    nics: [{name: roce_r4, pci: "53:00.0", netdev: "eth_r4_p{plane}", address: "10.104.{plane}.{host}/24"}]
  - root: "60"
    numa: 1
    gpus: ["66:00.0"]
    nics: [{name: roce_r5, pci: "63:00.0", netdev: "eth_r5_p{plane}", address: "10.105.{plane}.{host}/24"}]
  - root: "70"
    numa: 1
    gpus: ["76:00.0"]
    nics: [{name: roce_r6, pci: "73:00.0", netdev: "eth_r6_p{plane}", address: "10.106.{plane}.{host}/24"}]
  - root: "80"
    numa: 1
    gpus: ["86:00.0"]
    nics: [{name: roce_r7, pci: "83:00.0", netdev: "eth_r7_p{plane}", address: "10.107.{plane}.{host}/24"}]
  - root: "a2"
    numa: 1
    switch: false
    pcie_speed: "32.0"
    nics:
      - {name: mezz_0, like: nvswitch, pci: "a3:00.0"}
      - {name: mezz_1, like: nvswitch, pci: "a3:00.1"}
      - {name: mezz_2, like: nvswitch, pci: "a3:00.2"}
      - {name: mezz_3, like: nvswitch, pci: "a3:00.3"}
