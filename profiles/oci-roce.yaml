title: Oracle Cloud RoCE
summary: OCI's bare-metal GPU shapes on a cluster network. Each shape numbers its compute NICs differently.
extends: parts/ethernet
cloud: oci
priority: 90
sources:
  OCI: oracle-quickstart/oci-hpc-oke and oci-hpc

recognise:
  needs: [{fact: technology, is: RoCE}]
  proof: [{fact: dmi.chassis_asset_tag, is: OracleCloud.com}]

questions:
  - id: shape
    step: fabric
    kind: choice
    text: Which shape?
    help: The part after BM.GPU.
    choices: {A100: A100-v2.8 or B4.8, H100: H100.8, H200: H200.8 or B200.8, B300: B300.8, MI300X: MI300X.8}
    open: only what all of OCI's shapes share is set
    when: {seen.gpu: "|A100|H100|H200|B200|B300|MI300X"}
    default:
      - {when: {seen.gpu: B200}, answer: H200, reason: By the GPUs seen.}
      - {when: {seen.gpu: "?*"}, answer: "{seen.gpu}", reason: By the GPUs seen.}
  - id: machine
    default:
      - {when: {seen.machine: "?*"}, answer: "{seen.machine}", reason: Recognised on the nodes.}
      - {when: {shape: A100}, answer: oci-a100, reason: By the shape.}
      - {when: {shape: H100}, answer: oci-h100, reason: By the shape.}
      - {when: {shape: H200}, answer: oci-h200, reason: By the shape.}
      - {when: {shape: B300}, answer: oci-b300, reason: By the shape.}
      - {when: {shape: MI300X}, answer: oci-mi300x, reason: By the shape.}
  - id: hcas
    default: [{when: {attachment: sriov}, answer: mlx5, reason: The numbers of virtual functions differ between Pods.}]
  - {id: interface, default: [{when: {shape: "H100|H200|B300"}, answer: eth0, reason: The front end of this shape.}]}
  - {id: gid-index, default: [{answer: "3", reason: OCI's value on the host's network.}]}
  - {id: traffic-class, default: [{answer: "41", reason: OCI's value for its cluster networks.}]}
  - {id: queue-pairs, default: [{when: {shape: A100}, answer: "4", reason: OCI's value for this shape.}]}
  - {id: attachment, default: [{answer: host, reason: As in OCI's manifests.}]}
  - id: rdma-resource
    default: [{when: {attachment: sriov}, answer: nvidia.com/rdma-vf, reason: The name in OCI's manifests.}]
  - id: rdma-count
    default:
      - {when: {attachment: "!sriov"}, answer: "1", reason: One seat gives every device.}
      - {when: {seen.rails: ">=1"}, answer: "{seen.rails}", reason: One for each rail.}
      - {when: {shape: "H200|MI300X"}, answer: "8", reason: One for each port of this shape.}
      - {when: {shape: "?*"}, answer: "16", reason: One for each port of this shape.}
  - {id: networks, default: [{when: {attachment: sriov}, answer: rdma-vf, reason: The name in OCI's manifests.}]}
  - id: keep-together
    choices:
      oci.oraclecloud.com/rdma.local_block_id: One local block
      oci.oraclecloud.com/rdma.network_block_id: One network block
      oci.oraclecloud.com/rdma.hpc_island_id: One HPC island

settings:
  - {set: NCCL_IB_SL, value: "0", source: OCI, reason: The traffic class alone decides the queue.}
  - {set: NCCL_IB_TIMEOUT, value: "22", source: OCI, reason: "Waits 17 s for each try, to ride out congestion."}
  - {set: NCCL_IB_SPLIT_DATA_ON_QPS, value: "0", source: OCI, reason: Whole messages take turns on the queue pairs.}

usual:
  - {recipe: NCCL_IB_TC=41, why: the class must be one that these ports keep lossless}
  - {recipe: NCCL_SOCKET_IFNAME=eth0, when: {shape: "H100|H200|B300"}, why: these nodes name their front end otherwise}
