title: After the firmware update
chapter: Inside the node
lesson: gpudirect
rules: [acs-enabled]

symptom: >-
  This server has four GPUs on two PCIe switches, and no NVLink. Since a firmware update, all-reduce within the
  one machine crawls, and sometimes hangs. NCCL's log is as it always was, with channels `via P2P`.
nccl: 2.27.7
cluster:
  demo: pcie
  faults:
    ws01: {acs: true, iommu: "on"}

job:
  name: serve.sh
  runs: serve.py
  text: |
    #!/bin/bash
    export NCCL_DEBUG=WARN
    export NCCL_IB_DISABLE=1

    torchrun --standalone --nproc-per-node=4 serve.py

actions:
  reseat-gpus: {text: Reseat the GPUs}
  iommu-passthrough:
    text: Boot with iommu=pt
    changes: {ws01: {iommu: passthrough}}
  acs-off:
    text: Turn Access Control Services off in the firmware settings
    changes: {ws01: {acs: false}}
signs: All-reduce within the server still crawls, and sometimes hangs.
cause: The PCIe switches send peer traffic up through the CPU.
wrong_causes:
  The script turns off the network that joins the GPUs.:
    Within one server, they need no network.
  A GPU's PCIe link has trained to fewer lanes.:
    Every link in the node's picture has its full width.
  NCCL has fallen back from peer-to-peer to shared memory.:
    The GPUs that share a switch still talk `via P2P`.
hints:
  - The script is as it was. A firmware update puts the firmware's settings back to their defaults.
  - Two GPUs on one switch should talk through that switch. One PCIe feature sends such traffic up to the CPU.
solutions:
  - actions: [acs-off]
near_misses:
  - edit: {"export NCCL_IB_DISABLE": "export NCCL_P2P_DISABLE=1\nexport NCCL_IB_DISABLE"}
    why: That is a good test, and it ends the hang. It also gives up the direct path for good.
  - actions: [iommu-passthrough]
    why: That spares the translation, but the traffic still makes its detour through the CPU.
  - edit: {"export NCCL_IB_DISABLE=1\n": ""}
    why: On one server with no RDMA, that line is harmless.
debrief: >-
  ACS makes a PCIe switch hand traffic between its ports to the CPU, for checking. NCCL does not detect it, and
  goes on using peer-to-peer. On bare metal, turn it off; in a virtual machine it has to stay on.
