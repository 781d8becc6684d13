description: One server with four L40S GPUs on PCIe, no NVLink and no RDMA
hosts: ws01
cpu_count: 64
pcie_speed: "16.0"
modules: [nvidia]
gpu: {id: "10de:26b9", model: L40S, sm: 89}
netdevs:
  - {netdev: eno1, address: "10.0.0.{host}/24", rate: 10, default_route: true}
slots:
  - root: "10"
    numa: 0
    gpus: ["17:00.0", "18:00.0"]
  - root: "80"
    numa: 1
    gpus: ["87:00.0", "88:00.0"]
