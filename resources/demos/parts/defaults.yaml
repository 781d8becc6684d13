# What a blueprint gets unless it says otherwise: an Intel root port and a Broadcom PCIe switch.
root_port: "8086:352a"
pcie_switch: "1000:c030"
