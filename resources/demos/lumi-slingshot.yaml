description: Four LUMI-style nodes with eight MI250X dies and four 200 Gb/s Slingshot NICs
hosts: nid[005000-005003]
dmi: {sys_vendor: HPE, product_name: HPE_CRAY_EX235A}
cpu_vendor: AuthenticAMD
root_port: "1022:14ab"
cpu_count: 64
pcie_speed: "16.0"
modules: [amdgpu, cxi_core]
libraries:
  - {name: libfabric, path: /opt/cray/libfabric/lib64/libfabric.so.1}
  - {name: plugin, path: /opt/aws-ofi-rccl/lib/librccl-net.so}
gpu:
  id: "1002:7408"
  class: "038000"
  model: MI250X
  peer_links: 1
  peers: [[1, 2, 6], [0, 3, 5], [0, 3, 4], [1, 2, 7], [2, 5, 6], [1, 4, 7], [0, 4, 7], [3, 5, 6]]
rail: {id: "17db:0501", rate: 200, mtu: 9000}
netdevs:
  - {netdev: nmn0, address: "10.0.0.{host}/24", rate: 1, default_route: true}
slots:
  - root: "10"
    numa: 3
    gpus: ["17:00.0", "18:00.0"]
    nics: [{netdev: hsn0, pci: "13:00.0", address: "10.253.0.{host}/16"}]
  - root: "48"
    numa: 1
    gpus: ["4f:00.0", "50:00.0"]
    nics: [{netdev: hsn1, pci: "4b:00.0", address: "10.253.1.{host}/16"}]
  - root: "80"
    numa: 0
    gpus: ["87:00.0", "88:00.0"]
    nics: [{netdev: hsn2, pci: "83:00.0", address: "10.253.2.{host}/16"}]
  - root: "b8"
    numa: 2
    gpus: ["bf:00.0", "c0:00.0"]
    nics: [{netdev: hsn3, pci: "bb:00.0", address: "10.253.3.{host}/16"}]
