description: Two DGX Sparks joined by one 200 Gb/s cable, with link-local addresses and no switch
hosts: spark[1-2]
dmi: {sys_vendor: NVIDIA, product_name: NVIDIA_DGX_Spark}
cpu_vendor: arm
cpu_count: 20
root_port: "10de:22ce"
switch: false
modules: [nvidia, mlx5_core, mlx5_ib]
gpu: {id: "10de:2e12", class: "030000", model: GB10, sm: 121, width: 1}
rail: {id: "15b3:1021", link: Ethernet, rate: 200, mtu: 9000, fw: 28.45.4028}
front: {id: "10ec:8127", rate: 10, default_route: true}
slots:
  - domain: "0000"
    lanes: 4
    nics:
      - {name: rocep1s0f0, pci: "01:00.0", netdev: enp1s0f0np0, state: DOWN}
      - {name: rocep1s0f1, pci: "01:00.1", netdev: enp1s0f1np1, address: "169.254.31.{host}/16"}
  - domain: "0002"
    lanes: 4
    nics:
      - {name: roceP2p1s0f0, pci: "01:00.0", netdev: enP2p1s0f0np0, state: DOWN}
      - {name: roceP2p1s0f1, pci: "01:00.1", netdev: enP2p1s0f1np1, address: "169.254.41.{host}/16"}
  - {domain: "0007", lanes: 1, nics: [{netdev: enP7s7, like: front, pci: "01:00.0", address: "192.168.1.{host}/24"}]}
  - {domain: "000f", gpus: ["01:00.0"]}
