description: Four servers with four L4 GPUs each, joined by 100 Gb/s Ethernet without RDMA
hosts: node[1-4]
cpu_count: 48
pcie_speed: "16.0"
modules: [nvidia]
gpu: {id: "10de:27b8", model: L4, sm: 89}
netdevs:
  - {netdev: ens5, address: "10.0.0.{host}/24", rate: 100, mtu: 9000, default_route: true}
  - {netdev: docker0, address: 172.17.0.1/16, kind: bridge}
slots:
  - root: "10"
    numa: 0
    gpus: ["17:00.0", "18:00.0"]
  - root: "80"
    numa: 1
    gpus: ["87:00.0", "88:00.0"]
