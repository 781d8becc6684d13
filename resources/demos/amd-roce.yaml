description: Four servers with eight MI300X and eight 400 Gb/s Broadcom Thor 2 RoCE rails
hosts: mi300-[01-04]
dmi: {sys_vendor: Example, product_name: MI300X server}
cpu_vendor: AuthenticAMD
root_port: "1022:14ab"
cpu_count: 128
modules: [amdgpu, bnxt_en, bnxt_re]
dmabuf: true
sysctls: {kernel.numa_balancing: "0"}
gpu: {id: "1002:74a1", class: "120000", model: MI300X, peer_links: 1}
rail: {id: "14e4:1760", link: Ethernet, rate: 400, mtu: 9000, driver: bnxt_en, fw: 230.2.52.0, pfc: [3]}
netdevs:
  - {netdev: eno1, address: "10.0.0.{host}/24", rate: 25, default_route: true}
slots:
  - root: "10"
    numa: 0
    gpus: ["17:00.0"]
    nics: [{name: bnxt_re0, pci: "13:00.0", netdev: ens1np0, address: "10.20.0.{host}/24"}]
  - root: "28"
    numa: 0
    gpus: ["2f:00.0"]
    nics: [{name: bnxt_re1, pci: "2b:00.0", netdev: ens2np0, address: "10.20.1.{host}/24"}]
  - root: "40"
    numa: 0
    gpus: ["47:00.0"]
    nics: [{name: bnxt_re2, pci: "43:00.0", netdev: ens3np0, address: "10.20.2.{host}/24"}]
  - root: "58"
    numa: 0
    gpus: ["5f:00.0"]
    nics: [{name: bnxt_re3, pci: "5b:00.0", netdev: ens4np0, address: "10.20.3.{host}/24"}]
  - root: "70"
    numa: 1
    gpus: ["77:00.0"]
    nics: [{name: bnxt_re4, pci: "73:00.0", netdev: ens5np0, address: "10.20.4.{host}/24"}]
  - root: "88"
    numa: 1
    gpus: ["8f:00.0"]
    nics: [{name: bnxt_re5, pci: "8b:00.0", netdev: ens6np0, address: "10.20.5.{host}/24"}]
  - root: "a0"
    numa: 1
    gpus: ["a7:00.0"]
    nics: [{name: bnxt_re6, pci: "a3:00.0", netdev: ens7np0, address: "10.20.6.{host}/24"}]
  - root: "b8"
    numa: 1
    gpus: ["bf:00.0"]
    nics: [{name: bnxt_re7, pci: "bb:00.0", netdev: ens8np0, address: "10.20.7.{host}/24"}]
