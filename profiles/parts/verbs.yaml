# What InfiniBand and RoCE have in common.
questions:
  - id: hcas
    step: fabric
    text: Which RDMA devices carry the job?
    help: >-
      A value for NCCL_IB_HCA, in the names that `ibv_devices` prints. Start it with = to match whole names, or
      mlx5_1 also takes mlx5_10.
    open: NCCL takes every active RDMA port, those for storage too
  - id: ucx
    step: tuning
    kind: choice
    text: What does UCX carry?
    help: NCCL does not use UCX, but MPI and NIXL do.
    choices: {tcp: "Only the launch, over TCP", rdma: "MPI's data, over the rails",
              gpu: "GPU memory, as under NIXL", unset: Leave UCX alone}
    default: [{answer: tcp, reason: A job that communicates through NCCL needs no more.}]
  - id: ucx-version
    step: tuning
    text: Which version of UCX does the job use?
    help: >-
      `ucx_info -v` prints it, in the job's image if it has one. Left empty, the settings suit every release as far as
      they can.
  - id: intel-mpi
    step: tuning
    kind: flag
    text: Does the job use Intel MPI?
    help: It reaches NVIDIA's NICs through libfabric and UCX, so let UCX carry data as well.

settings:
  - set: NCCL_IB_HCA
    value: "{hcas}"
    reason: The compute rails and nothing else. A leading = matches whole names.
    source: NCCL
  - set: NCCL_NET
    value: IB
    when: {nodes: "!1"}
    reason: Verbs or nothing, on RoCE too, so a silent fall-back to TCP becomes an error.
    source: NCCL
  - {set: UCX_TLS, value: tcp, when: {ucx: tcp}, source: UCX,
     reason: "MPI only starts the job, so UCX stays off the rails."}
  - {set: UCX_TLS, value: "rc,ud,sm,self,rocm", when: {ucx: "rdma|gpu", gpu-vendor: amd}, source: UCX,
     reason: "RDMA between nodes, shared memory within one, and GPU buffers."}
  - {set: UCX_TLS, value: "rc,ud,sm,self,cuda", when: {ucx: "rdma|gpu", gpu-vendor: "!amd"}, source: UCX,
     reason: "RDMA between nodes, shared memory within one, and GPU buffers."}
  - {set: UCX_NET_DEVICES, value: "{netdev}", when: {ucx: tcp}, source: UCX,
     reason: "Over TCP, UCX takes the name of an interface."}
  - {set: UCX_NET_DEVICES, value: "{ports}", when: {ucx: "rdma|gpu"}, source: UCX,
     reason: "UCX matches whole names, and needs the port."}
  - {set: UCX_MAX_COMPONENT_MDS, value: "{ucx-cards}", when: {ucx: "rdma|gpu"}, source: UCX,
     reason: "From 1.19, UCX opens no more than 16 cards unless it is told to."}
  - {set: UCX_TCP_BRIDGE_ENABLE, value: "{ucx-bridge}", when: {ucx: tcp}, source: UCX,
     reason: "The interface is a bridge, which UCX leaves out from 1.16."}
  - {set: UCX_IB_GPU_DIRECT_RDMA, value: "yes", when: {ucx: gpu, machine: "!dgx-spark"}, source: UCX,
     reason: "Without GPUDirect RDMA the job then stops, instead of copying through host memory."}

extras:
  - {set: I_MPI_FABRICS, value: "shm:ofi", when: {intel-mpi: "yes"}, source: CoreWeave,
     reason: "Shared memory within a node, libfabric between nodes."}
  - {set: FI_PROVIDER, value: mlx, when: {intel-mpi: "yes"}, source: CoreWeave,
     reason: "Intel MPI's provider for NVIDIA's NICs."}
