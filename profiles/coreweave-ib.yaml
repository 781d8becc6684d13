title: CoreWeave InfiniBand
summary: CoreWeave's InfiniBand clusters, with NCCL's built-in transport.
extends: [parts/verbs, parts/coreweave]
fabric: infiniband

recognise:
  needs: [{fact: technology, is: InfiniBand}]
  proof: [{fact: label.cks.coreweave.com/cluster, is: "*"}]
  hints: [{fact: rail-name, is: "ibp[0-7]"}]

questions:
  - id: attachment
    default: [{answer: shared, reason: CoreWeave's Pods keep their own network and are given the devices.}]
  - id: grace
    step: fabric
    kind: flag
    text: Are these GB200 or GB300 racks?
    help: Their NVLink spans nodes, and their NICs hang off the Grace CPU.
    default: [{when: {seen.gpu: "*GB[23]00*"}, answer: "yes", reason: Seen on the nodes.}]
  - id: gpus-per-node
    default:
      - {when: {grace: "yes"}, answer: "4", reason: A compute tray has four.}
      - {answer: "8", reason: The usual number.}

settings:
  - set: NCCL_NET_PLUGIN
    value: none
    reason: The images carry the HPC-X plugin, and ranks with and without it cannot talk to each other.
    source: CoreWeave
  - {set: NCCL_MNNVL_ENABLE, value: "1", when: {grace: "yes", nccl: ">=2.21"}, source: CoreWeave,
     reason: "Insists on NVLink between the nodes of a rack."}
  - {set: NCCL_CUMEM_ENABLE, value: "1", when: {grace: "yes"}, source: CoreWeave,
     reason: "NVLink between nodes needs this allocator."}
  - {set: NCCL_NET_GDR_C2C, value: "1", when: {grace: "yes", nccl: ">=2.26"}, source: CoreWeave,
     reason: "GPUDirect RDMA through the Grace CPU."}
  - {set: NVIDIA_IMEX_CHANNELS, value: "0", when: {grace: "yes"}, source: CoreWeave, early: true,
     reason: "Has the container runtime pass in the channel through which nodes share GPU memory."}
