# What CoreWeave's fabrics have in common.
priority: 60

questions:
  - {id: interface, default: [{answer: eth0, reason: CoreWeave's front-end interface.}]}
  - {id: hcas, default: [{answer: ibp, reason: CoreWeave names its fabric devices ibp and nothing else.}]}
  - {id: rdma-resource, default: [{answer: rdma/ib, reason: CoreWeave's marker for a Pod that uses the fabric.}]}
  - {id: sbatch-options, default: [{answer: "--distribution=block:block", reason: As in CoreWeave's jobs.}]}
  - id: srun-options
    default: [{when: {container: pyxis}, answer: --no-container-remap-root, reason: PMIx needs the user's own id.}]
  - id: keep-together
    choices:
      backend.coreweave.cloud/fabric: One fabric
      backend.coreweave.cloud/superpod: One superpod
      backend.coreweave.cloud/leafgroup: One leaf group
      node.coreweave.cloud/rack: One rack
      ds.coreweave.com/nvlink.domain: One NVLink domain
      nvidia.com/gpu.clique: One NVLink clique
    default:
      - {when: {claim-template: "?*"}, answer: nvidia.com/gpu.clique, reason: A ComputeDomain spans one clique.}
      - {when: {seen.label.backend.coreweave.cloud/fabric: "?*"}, answer: backend.coreweave.cloud/fabric,
         reason: Nodes on different fabrics cannot reach each other by RDMA.}

settings:
  - set: NCCL_IB_HCA
    value: "{hcas}"
    reason: The fabric's devices, without the front end's RoCE ports.
    source: CoreWeave
  - {set: OMPI_MCA_coll_hcoll_enable, value: "0", when: {ucx: tcp}, source: CoreWeave,
     reason: "Open MPI's HCOLL would open the RDMA devices as well."}
  - {set: PMIX_MCA_gds, value: ^ds12, when: {mpi: "pmix*"}, source: CoreWeave,
     reason: "Keeps PMIx off a shared-memory store that fails in containers."}

usual:
  - {recipe: NCCL_IB_HCA=ibp, why: on these nodes that prefix does not select exactly the compute rails}
  - {recipe: NCCL_SOCKET_IFNAME=eth0, why: on these nodes that is not the interface that joins them}
  - {recipe: NCCL_DEBUG_SUBSYS=NET, when: {debug: "yes"}, why: the line that names the network in use belongs to INIT}
