title: LUMI and HPE Slingshot
summary: HPE Cray EX nodes, where RCCL reaches the fabric only through the libfabric plugin, and otherwise uses TCP.
fabric: slingshot
priority: 80
without: [docker, pod, indexed-job, mpijob, pytorchjob, jobset, trainjob, lws, prefill-decode]
sources:
  LUMI: Lumi-supercomputer/LUMI-AI-Guide and lumi-userguide
  HPE: HewlettPackard/shs-ccl-docs

recognise:
  needs:
    - {fact: technology, is: Slingshot}
    - {fact: rail-vendor, is: "17db|1590", unseen: "yes"}

questions:
  - id: lumi
    step: placement
    when: {target: slurm}
    kind: flag
    text: Is this LUMI-G itself?
    help: It fills in LUMI's partition, memory, CPU binding and modules.
    default:
      - {when: {seen.gpu: "|MI250X", seen.netdev: "|hsn*"}, answer: "yes",
         reason: "LUMI has such nodes, though other sites do too."}
  - id: interface
    default: [{when: {seen.netdev: "|hsn*"}, answer: "hsn0,hsn1,hsn2,hsn3", reason: The four Slingshot NICs.}]
  - id: gpu-vendor
    default:
      - {when: {seen.gpu-vendor: nvidia}, answer: nvidia, reason: Seen on the nodes.}
      - {answer: amd, reason: LUMI has MI250X.}
  - {id: account, help: "On LUMI it is the project, as project_465000000.", open: LUMI takes no job without a project}
  - {id: partition, default: [{when: {lumi: "yes"}, answer: standard-g, reason: LUMI's partition of whole GPU nodes.}]}
  - {id: mpi, default: []}
  - {id: sbatch-options, default: [{when: {lumi: "yes"}, answer: --mem=480G, reason: All that a job may have.}]}
  - id: container
    default:
      - {when: {image: ""}, answer: none, reason: No image is given.}
      - {answer: singularity, reason: LUMI's container runtime.}
  - id: modules
    default:
      - {when: {lumi: "yes", container: singularity}, answer: /appl/local/laifs/modules lumi-aif-singularity-bindings,
         reason: It binds LUMI's file systems into the container.}
  - id: cpus-per-task
    default:
      - {when: {lumi: "yes", launcher: "torchrun|once|server"}, answer: "56", reason: LUMI keeps 8 of the 64 cores for itself.}
      - {when: {lumi: "yes"}, answer: "7", reason: LUMI keeps one core of every 8 for itself.}
  - id: srun-options
    default:
      - when: {lumi: "yes", launcher: "|tasks", gpus-per-node: "8"}
        answer: --cpu-bind=mask_cpu:0xfe000000000000,0xfe00000000000000,0xfe0000,0xfe000000,0xfe,0xfe00,0xfe00000000,0xfe0000000000
        reason: Each rank gets the cores nearest its GPU.
  - id: rendezvous
    step: tuning
    kind: flag
    text: Use HPE's alternative rendezvous protocol?
    help: HPE recommends it for large jobs. LUMI's own scripts do without, and it may not accept the srun option.

srun:
  - {option: --network=disable_rdzv_get, when: {rendezvous: "yes"}}

settings:
  - set: NCCL_SOCKET_IFNAME
    value: "{interface}"
    reason: Left alone, RCCL picks the management network.
    source: LUMI
  - {set: NCCL_NET_GDR_LEVEL, value: PHB, source: LUMI,
     reason: "GPUDirect for a NIC on the GPU's NUMA node. Only some layouts get this by default."}
  - {set: NCCL_NET, value: AWS Libfabric, when: {nodes: "!1"}, source: HPE,
     reason: "Without the plugin the job fails, instead of falling back to TCP."}
  - {set: NCCL_CROSS_NIC, value: "1", source: HPE, reason: Any NIC reaches any other on Slingshot.}
  - {set: HSA_FORCE_FINE_GRAIN_PCIE, value: "1", when: {gpu-vendor: "!nvidia"}, source: HPE,
     reason: "Lets the NICs read and write GPU memory."}
  - {set: FI_MR_CACHE_MONITOR, value: userfaultfd, source: HPE,
     reason: "How libfabric learns that registered memory was freed."}
  - {set: FI_CXI_DISABLE_HOST_REGISTER, value: "1", source: HPE,
     reason: "Avoids a deadlock when host buffers are registered with the GPU."}
  - {set: FI_CXI_DEFAULT_CQ_SIZE, value: "131072", source: HPE, reason: Room for the completions of a large job.}
  - {set: FI_CXI_DEFAULT_TX_SIZE, value: "2048", source: HPE, reason: Room for the sends of a large job.}
  - {set: FI_CXI_RX_MATCH_MODE, value: hybrid, source: HPE,
     reason: "Matches messages in software once the NIC's tables are full."}

extras:
  - {set: FI_CXI_RDZV_PROTO, value: alt_read, when: {rendezvous: "yes"}, source: HPE,
     reason: "The alternative rendezvous. It goes with the next three, and with srun --network=disable_rdzv_get."}
  - {set: FI_CXI_RDZV_EAGER_SIZE, value: "0", when: {rendezvous: "yes"}, source: HPE,
     reason: "No data travels with the request."}
  - {set: FI_CXI_RDZV_THRESHOLD, value: "0", when: {rendezvous: "yes"}, source: HPE,
     reason: "Every message uses the rendezvous."}
  - {set: FI_CXI_RDZV_GET_MIN, value: "0", when: {rendezvous: "yes"}, source: HPE,
     reason: "No read is too small for it."}

plugin: {name: libfabric, files: [librccl-net.so, libnccl-net.so]}

usual:
  - {recipe: "NCCL_SOCKET_IFNAME=hsn0,hsn1,hsn2,hsn3", why: these nodes do not show interfaces of those names}
  - {recipe: NCCL_MIN_CHANNELS, when: {min-channels: "?*"}, why: nothing reads that name}
