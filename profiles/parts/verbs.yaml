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
    choices: {tcp: "Only the launch, over TCP", rdma: "Data, over the rails", unset: Leave UCX alone}
    default: [{answer: tcp, reason: A job that communicates through NCCL needs no more.}]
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
  - {set: UCX_TLS, value: "rc,ud,sm,self,rocm", when: {ucx: rdma, gpu-vendor: amd}, source: UCX,
     reason: "RDMA between nodes, shared memory within one, and GPU buffers."}
  - {set: UCX_TLS, value: "rc,ud,sm,self,cuda", when: {ucx: rdma, gpu-vendor: "!amd"}, source: UCX,
     reason: "RDMA between nodes, shared memory within one, and GPU buffers."}
  - {set: UCX_NET_DEVICES, value: "{netdev}", when: {ucx: tcp}, source: UCX,
     reason: "Over TCP, UCX takes the name of an interface."}
  - {set: UCX_NET_DEVICES, value: "{ports}", when: {ucx: rdma}, source: UCX,
     reason: "UCX matches whole names, and needs the port."}

extras:
  - {set: I_MPI_FABRICS, value: "shm:ofi", when: {intel-mpi: "yes"}, source: CoreWeave,
     reason: "Shared memory within a node, libfabric between nodes."}
  - {set: FI_PROVIDER, value: mlx, when: {intel-mpi: "yes"}, source: CoreWeave,
     reason: "Intel MPI's provider for NVIDIA's NICs."}
