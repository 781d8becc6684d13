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
    default: [{when: {seen.gpu: "GB[23]00"}, answer: "yes", reason: Seen on the nodes.}]
  - id: machine
    default:
      - {when: {seen.machine: "?*"}, answer: "{seen.machine}", reason: Recognised on the nodes.}
      - {when: {grace: "yes"}, answer: gb200-nvl72, reason: A GB300 needs the same.}

settings:
  - set: NCCL_NET_PLUGIN
    value: none
    reason: The images carry the HPC-X plugin, and ranks with and without it cannot talk to each other.
    source: CoreWeave
