title: Oracle Cloud RoCE
summary: OCI's bare-metal GPU shapes on a cluster network. Each shape numbers its compute NICs differently.
extends: parts/ethernet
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
    default:
      - {when: {seen.gpu: "*A100*"}, answer: A100, reason: By the GPUs seen.}
      - {when: {seen.gpu: "*H100*"}, answer: H100, reason: By the GPUs seen.}
      - {when: {seen.gpu: "*[HB]200*"}, answer: H200, reason: By the GPUs seen.}
      - {when: {seen.gpu: "*B300*"}, answer: B300, reason: By the GPUs seen.}
      - {when: {seen.gpu-vendor: amd}, answer: MI300X, reason: By the GPUs seen.}
      - {answer: H100, reason: The most common.}
  - id: gpu-vendor
    default:
      - {when: {shape: MI300X}, answer: amd, reason: By the shape.}
      - {answer: nvidia, reason: By the shape.}
  - id: hcas
    default:
      - {when: {attachment: sriov}, answer: mlx5, reason: The numbers of virtual functions differ between Pods.}
      - when: {shape: A100}
        answer: "=mlx5_1,mlx5_2,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_7,mlx5_8,mlx5_9,mlx5_10,mlx5_11,mlx5_12,mlx5_14,mlx5_15,mlx5_16,mlx5_17"
        reason: OCI's list for this shape.
      - when: {shape: H100}
        answer: "=mlx5_0,mlx5_1,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_7,mlx5_8,mlx5_9,mlx5_10,mlx5_12,mlx5_13,mlx5_14,mlx5_15,mlx5_16,mlx5_17"
        reason: OCI's list for this shape.
      - when: {shape: H200}
        answer: "=mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11"
        reason: OCI's list for this shape.
      - when: {shape: B300}
        answer: "=mlx5_0,mlx5_1,mlx5_7,mlx5_8,mlx5_9,mlx5_10,mlx5_11,mlx5_12,mlx5_13,mlx5_14,mlx5_16,mlx5_17,mlx5_18,mlx5_19,mlx5_20,mlx5_21"
        reason: OCI's list for this shape.
      - when: {shape: MI300X}
        answer: "=mlx5_0,mlx5_2,mlx5_3,mlx5_4,mlx5_5,mlx5_7,mlx5_8,mlx5_9"
        reason: OCI's list for this shape.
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
      - {when: {shape: "H200|MI300X"}, answer: "8", reason: One for each port of this shape.}
      - {answer: "16", reason: One for each port of this shape.}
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
  - {set: NCCL_CUMEM_ENABLE, value: "0", when: {shape: "H100|H200|B300"}, source: OCI,
     reason: "OCI's recipe for this shape keeps the older allocator."}
  - {set: NCCL_IGNORE_CPU_AFFINITY, value: "1", when: {shape: "H100|H200|B300"}, source: OCI,
     reason: "NCCL places its threads near the GPU, whatever the launcher bound them to."}

usual:
  - {recipe: NCCL_IB_TC=41, why: the class must be one that these ports keep lossless}
  - {recipe: NCCL_SOCKET_IFNAME=eth0, when: {shape: "H100|H200|B300"}, why: these nodes name their front end otherwise}
