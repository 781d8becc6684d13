description: Four EC2 p5.48xlarge instances with eight H100 and thirty-two 100 Gb/s EFA devices
hosts: p5-[01-04]
dmi: {sys_vendor: Amazon EC2, product_name: p5.48xlarge}
allocatable: {nvidia.com/gpu: "8", vpc.amazonaws.com/efa: "32"}
virtual_machine: true
cpu_vendor: AuthenticAMD
root_port: "1022:14ab"
cpu_count: 192
modules: [nvidia, efa]
dmabuf: true
libraries:
  - {name: libfabric, path: /opt/amazon/efa/lib/libfabric.so.1}
  - {name: plugin, path: /opt/amazon/ofi-nccl/lib/libnccl-net.so}
  - {name: plugin, path: /opt/amazon/ofi-nccl/lib/libnccl-net-ofi.so}
gpu: {id: "10de:2330", model: H100 SXM, sm: 90, nvswitch_links: 18, fabric: node}
services: {nvidia-fabricmanager: true}
rail: {id: "1d0f:efa1", link: Unknown, rate: 100, driver: efa, fw: 0.0.0.0}
netdevs:
  - {netdev: enp71s0, address: "10.0.0.{host}/24", rate: 100, mtu: 9001, default_route: true}
slots:
  - root: "10"
    numa: 0
    gpus: ["17:00.0"]
    nics:
      - {name: rdmap19s0, pci: "13:00.0"}
      - {name: rdmap20s0, pci: "14:00.0"}
      - {name: rdmap21s0, pci: "15:00.0"}
      - {name: rdmap22s0, pci: "16:00.0"}
  - root: "28"
    numa: 0
    gpus: ["2f:00.0"]
    nics:
      - {name: rdmap43s0, pci: "2b:00.0"}
      - {name: rdmap44s0, pci: "2c:00.0"}
      - {name: rdmap45s0, pci: "2d:00.0"}
      - {name: rdmap46s0, pci: "2e:00.0"}
  - root: "40"
    numa: 0
    gpus: ["47:00.0"]
    nics:
      - {name: rdmap67s0, pci: "43:00.0"}
      - {name: rdmap68s0, pci: "44:00.0"}
      - {name: rdmap69s0, pci: "45:00.0"}
      - {name: rdmap70s0, pci: "46:00.0"}
  - root: "58"
    numa: 0
    gpus: ["5f:00.0"]
    nics:
      - {name: rdmap91s0, pci: "5b:00.0"}
      - {name: rdmap92s0, pci: "5c:00.0"}
      - {name: rdmap93s0, pci: "5d:00.0"}
      - {name: rdmap94s0, pci: "5e:00.0"}
  - root: "70"
    numa: 1
    gpus: ["77:00.0"]
    nics:
      - {name: rdmap115s0, pci: "73:00.0"}
      - {name: rdmap116s0, pci: "74:00.0"}
      - {name: rdmap117s0, pci: "75:00.0"}
      - {name: rdmap118s0, pci: "76:00.0"}
  - root: "88"
    numa: 1
    gpus: ["8f:00.0"]
    nics:
      - {name: rdmap139s0, pci: "8b:00.0"}
      - {name: rdmap140s0, pci: "8c:00.0"}
      - {name: rdmap141s0, pci: "8d:00.0"}
      - {name: rdmap142s0, pci: "8e:00.0"}
  - root: "a0"
    numa: 1
    gpus: ["a7:00.0"]
    nics:
      - {name: rdmap163s0, pci: "a3:00.0"}
      - {name: rdmap164s0, pci: "a4:00.0"}
      - {name: rdmap165s0, pci: "a5:00.0"}
      - {name: rdmap166s0, pci: "a6:00.0"}
  - root: "b8"
    numa: 1
    gpus: ["bf:00.0"]
    nics:
      - {name: rdmap187s0, pci: "bb:00.0"}
      - {name: rdmap188s0, pci: "bc:00.0"}
      - {name: rdmap189s0, pci: "bd:00.0"}
      - {name: rdmap190s0, pci: "be:00.0"}
