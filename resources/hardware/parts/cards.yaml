# Makers, and the cards other than GPUs whose model decides something. Ids and `listed` are as lspci has them, from
# pciutils/pciids. docs/hardware.md has the keys.
makers:
  - {vendor: 10de, name: nvidia, listed: [NVIDIA]}
  - {vendor: 15b3, name: nvidia, listed: [Mellanox], drivers: [mlx]}
  - {vendor: 1002, name: amd, listed: ["Advanced Micro Devices, Inc. [AMD/ATI]"]}
  - {vendor: 1022, name: amd, listed: [Advanced Micro]}
  - {vendor: 1000, name: broadcom, listed: [Broadcom / LSI]}
  - {vendor: 14e4, name: broadcom, listed: [Broadcom], drivers: [bnxt], only: roce}
  - {vendor: 1dd8, name: pensando, listed: [AMD Pensando, Pensando], drivers: [ionic], only: roce}
  - {vendor: 8086, listed: [Intel], drivers: [irdma]}
  - {vendor: 1d0f, listed: [Amazon], drivers: [efa], only: efa}
  - {vendor: 1ae0, listed: [Google]}
  - {vendor: 17db, listed: [Cray], drivers: [cxi]}
  - {vendor: 1590, listed: [Hewlett Packard Enterprise]}
  - {vendor: 10b5, listed: [PLX]}
  - {vendor: 11f8, listed: [PMC-Sierra]}
  - {vendor: 1af4, listed: ["Red Hat, Inc. Virtio"]}
  - {vendor: 1414, listed: [Microsoft]}
  - {vendor: 10ec, listed: [Realtek]}

nics:
  - {name: ConnectX-4, vendor: 15b3, ids: [1013], listed: "[ConnectX-4]"}
  - {name: ConnectX-4 Lx, vendor: 15b3, ids: [1015], listed: "[ConnectX-4 Lx]", only: roce}
  - {name: ConnectX-5, vendor: 15b3, ids: [1017], listed: "[ConnectX-5]"}
  - {name: ConnectX-5 Ex, vendor: 15b3, ids: [1019], listed: "[ConnectX-5 Ex]"}
  - {name: ConnectX-6, vendor: 15b3, ids: [101b], listed: "[ConnectX-6]"}
  - {name: ConnectX-6 Dx, vendor: 15b3, ids: [101d], listed: "[ConnectX-6 Dx]", only: roce}
  - {name: ConnectX-6 Lx, vendor: 15b3, ids: [101f], listed: "[ConnectX-6 Lx]", only: roce}
  - {name: ConnectX-7, vendor: 15b3, ids: [1021], listed: "[ConnectX-7]"}
  - {name: ConnectX-8, vendor: 15b3, ids: [1023], listed: "[ConnectX-8]"}
  - {name: ConnectX-9, vendor: 15b3, ids: [1025], listed: "[ConnectX-9]"}
  - {name: BlueField-2, vendor: 15b3, ids: [a2d6], listed: BlueField-2 integrated}
  - {name: BlueField-3, vendor: 15b3, ids: [a2dc], listed: BlueField-3 integrated}
  - {name: BlueField-4, vendor: 15b3, ids: [a2df], listed: BlueField-4 integrated}
  - {name: ConnectX-6 VF, vendor: 15b3, ids: [101c], listed: "[ConnectX-6 Virtual", virtual: true}
  - {name: ConnectX-5 VF, vendor: 15b3, ids: [1018, 101a], listed: "[ConnectX-5 Virtual", virtual: true}
  - {name: ConnectX-4 VF, vendor: 15b3, ids: [1014, 1016], listed: "[ConnectX-4 Virtual", virtual: true}
  - {name: ConnectX VF, vendor: 15b3, ids: [101e], listed: mlx5Gen Virtual, virtual: true}
  - {name: Thor 2, vendor: 14e4, ids: [1760], listed: BCM57608, only: roce}
  - {name: Thor 2 VF, vendor: 14e4, ids: [1819], listed: BCM5760X Ethernet Virtual, only: roce, virtual: true}
  - {name: Pollara VF, vendor: 1dd8, ids: [1003], listed: DSC Ethernet Controller VF, only: roce, virtual: true}
  - {name: Pollara, vendor: 1dd8, ids: [1002], listed: DSC Ethernet Controller, only: roce}
  - {name: EFA, vendor: 1d0f, ids: [efa0, efa1, efa2, efa3, efa4], listed: Elastic Fabric Adapter, only: efa}
  - {name: Cassini 1, vendor: 17db, ids: ["0501"], listed: Cassini 1, only: slingshot}
  - {name: Cassini 2, vendor: 1590, ids: ["0371", "0372"], listed: Cassini 2, only: slingshot}

# No RDMA NICs. NCCL folds the two PCIe switches by their ids.
others:
  - {name: ENA, vendor: 1d0f, ids: [ec20], listed: Elastic Network Adapter}
  - {name: PEX880xx, vendor: 1000, ids: [c010], listed: PEX880xx}
  - {name: PEX890xx, vendor: 1000, ids: [c030], listed: PEX890xx}
  - {name: NVSwitch, vendor: 10de, ids: [1af1], listed: A100 NVSwitch}
  - {name: NVSwitch, vendor: 10de, ids: [22a3], listed: H100 NVSwitch}
