description: Four CoreWeave-style H100 nodes with eight InfiniBand rails, ibp0 to ibp7
hosts: h100-[01-04]
labels: {cks.coreweave.com/cluster: demo, backend.coreweave.cloud/flavor: infiniband}
allocatable: {nvidia.com/gpu: "8", rdma/ib: "64"}
modules: [nvidia, nvidia_peermem, mlx5_core, mlx5_ib]
gpu: {id: "10de:2330", model: H100 SXM, sm: 90, nvswitch_links: 18, fabric: node, nvswitches: {id: "10de:22a3", count: 4}}
services: {nvidia-fabricmanager: true}
rail: {id: "15b3:1021", link: InfiniBand, rate: 400}
front: {id: "15b3:a2dc", link: Ethernet, rate: 100, fw: 32.41.1000, default_route: true}
slots:
  - root: "10"
    numa: 0
    gpus: ["17:00.0"]
    nics: [{name: ibp0, pci: "13:00.0"}]
  - root: "28"
    numa: 0
    gpus: ["2f:00.0"]
    nics: [{name: ibp1, pci: "2b:00.0"}]
  - root: "40"
    numa: 0
    gpus: ["47:00.0"]
    nics: [{name: ibp2, pci: "43:00.0"}]
  - root: "58"
    numa: 0
    gpus: ["5f:00.0"]
    nics: [{name: ibp3, pci: "5b:00.0"}]
  - root: "70"
    numa: 1
    gpus: ["77:00.0"]
    nics: [{name: ibp4, pci: "73:00.0"}]
  - root: "88"
    numa: 1
    gpus: ["8f:00.0"]
    nics: [{name: ibp5, pci: "8b:00.0"}]
  - root: "a0"
    numa: 1
    gpus: ["a7:00.0"]
    nics: [{name: ibp6, pci: "a3:00.0"}]
  - root: "b8"
    numa: 1
    gpus: ["bf:00.0"]
    nics: [{name: ibp7, pci: "bb:00.0"}]
  - root: "f0"
    numa: 1
    switch: false
    nics: [{name: mlx5_0, like: front, pci: "f1:00.0", netdev: eth0, address: "10.0.0.{host}/24"}]
