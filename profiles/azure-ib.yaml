title: Azure InfiniBand
summary: Azure's ND virtual machines. They hide the PCIe tree, so NCCL needs the image's topology file, in containers too.
extends: parts/verbs
fabric: infiniband
cloud: azure
priority: 90
sources:
  Azure: Azure/azhpc-images and Azure/aks-rdma-infiniband

recognise:
  needs: [{fact: technology, is: InfiniBand}]
  proof: [{fact: dmi.chassis_asset_tag, is: 7783-7084-3265-9085-8269-3286-77}]
  hints: [{fact: rail-name, is: "mlx5_ib[0-9]"}]

questions:
  - {id: interface, default: [{answer: eth0, reason: The virtual machine's front end.}]}
  - id: hcas
    default: [{when: {attachment: "!sriov"}, answer: mlx5_ib, reason: "The HPC images' names, which keep mlx5_an0 out."}]
  - {id: attachment, default: [{answer: shared, reason: As in Azure's guide for AKS.}]}
  - id: rdma-resource
    default:
      - {when: {attachment: sriov}, answer: rdma/ib, reason: "On AKS it counts the NICs."}
      - {answer: rdma/shared_ib, reason: The name in Azure's guide for AKS.}
  - {id: networks, required: false}
  - id: rdma-count
    default:
      - {when: {rdma-resource: rdma/ib}, answer: "8", reason: "On AKS it counts the NICs."}
      - {answer: "1", reason: One seat gives every device.}
  - id: topology-file
    step: fabric
    text: Where is the topology file on the host?
    help: Azure's HPC images name it in /etc/nccl.conf. It is mounted into a container at the same path.
    allow: '/[\w./+-]+'
    expects: an absolute path
    open: NCCL cannot tell which NIC is near which GPU
    default:
      - {when: {seen.conf.NCCL_TOPO_FILE: "/*"}, answer: "{seen.conf.NCCL_TOPO_FILE}", reason: From the nodes' nccl.conf.}

settings:
  - {set: NCCL_IB_HCA, value: "{hcas}", source: Azure, reason: "The InfiniBand ports, without the Ethernet front end."}
  - {set: NCCL_TOPO_FILE, value: "{topology-file}", source: Azure,
     reason: "Says which NIC is near which GPU. A container does not get the host's nccl.conf."}
  - {set: NCCL_IB_PCI_RELAXED_ORDERING, value: "1", source: Azure, reason: Full GPUDirect speed in a virtual machine.}
  - {set: NCCL_IGNORE_CPU_AFFINITY, value: "1", source: Azure,
     reason: "NCCL places its threads near the GPU, whatever the launcher bound them to."}
  - {set: CUDA_DEVICE_ORDER, value: PCI_BUS_ID, when: {gpu-vendor: "!amd"}, source: Azure,
     reason: "Numbers the GPUs as the topology file does."}

mounts:
  - {mount: "{topology-file}:{topology-file}:ro"}
