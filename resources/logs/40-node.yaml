# Inside a node: GPUs, NVLink, shared memory and the topology.
causes:
  - name: shm-full
    source: os/linux.cc, misc/shmutils.cc; PyTorch's data loader
    warn: ['shared memory*No space left', '/dev/shm*No space left', 'posix_fallocate failed*No space left']
    other: ['/dev/shm*No space left', 'unable to write to file </torch_*No space left', 'insufficient shared memory (shm)']
    rule: &shm-rule shm-too-small
    weight: fatal
    message: &shm-message a segment could not be created in `/dev/shm`
    effect: &shm-effect GPUs of one node cannot connect through shared memory
    fix: &shm-fix "run Docker with `--shm-size=1g`; in a Pod, mount an `emptyDir` with `medium: Memory` there"
    unless: &shm-unless
      - fact: shm-ample
        rule: system-error
        message: "`/dev/shm` is full, though it is not small"
        fix: run `df /dev/shm` in the job, and look for segments that earlier jobs left, or that data loaders hold

  - name: shm-refused
    source: os/linux.cc, misc/shmutils.cc
    yields: true
    anywhere: ['failed to extend /dev/shm', 'Error while creating shared memory segment']
    warn: ['Error: failed to extend', 'failed to create shared memory file']
    rule: *shm-rule
    weight: fatal
    message: *shm-message
    effect: *shm-effect
    fix: *shm-fix
    unless: *shm-unless

  - name: host-memory-split
    source: transport/shm.cc
    anywhere: ['Error while attaching to shared memory segment*(size 0)']
    rule: ranks-disagree
    weight: survivable
    quote: true
    message: some ranks of a node share host memory through CUDA, and others through `/dev/shm`
    effect: *shm-effect
    fix: set NCCL_CUMEM_HOST_ENABLE=0; CUDA's way fails for GPUs whose NUMA node has no memory or no CPUs

  - name: shm-vanished
    source: os/linux.cc, misc/shmutils.cc
    anywhere: ['Error while attaching to shared memory segment', 'unlink shared memory*failed']
    warn: ['Call to open failed*No such file']
    rule: shm-vanished
    weight: symptom
    message: a shared-memory segment vanished
    effect: *shm-effect
    fix: look for a rank that exited; otherwise set `RemoveIPC=no` in systemd's logind.conf

  - name: gpu-shared
    source: init.cc, graph/topo.cc, transport/nvls.cc
    anywhere: ['Duplicate GPU detected', 'Multiple Ranks are using the same GPU', 'Multiple ranks detected using the same GPU']
    warn: ['multiple ranks using the same NVML device', 'ncclCheckMultiRank exceeded']
    rule: gpu-shared
    weight: fatal
    quote: true
    message: two ranks use the same GPU
    effect: NCCL failed to start
    fix: select each rank's GPU by its local rank, and start no more ranks than there are GPUs

  - name: gpu-memory-full
    source: include/checks.h, include/alloc.h; PyTorch
    sign: Cuda
    anywhere: ['Cuda failure *out of memory', 'HIP failure*out of memory']
    other: ['torch.OutOfMemoryError', 'CUDA out of memory', 'HIP out of memory', 'CUDA error: out of memory']
    rule: cuda-error
    weight: survivable
    quote: true
    message: a GPU is out of memory
    effect: &gpu-effect the rank stops, and the others lose their peer
    fix: leave NCCL room for its buffers by using less in the program, and look in `nvidia-smi` for other processes;
      the fabric is not at fault

  - name: multicast
    source: transport/nvls.cc
    anywhere: ['Failed to bind NVLink SHARP']
    rule: nvlink-setup-failed
    weight: survivable
    message: &nvls-message NVLink multicast could not be set up
    effect: NCCL failed to start
    fix: &nvls-fix check Fabric Manager and the NVSwitches; NCCL_NVLS_ENABLE=0 does without
    unless: &nvls-unless
      - fact: runs nvidia-fabricmanager
        fix: read Fabric Manager's log, and reset the GPUs if it was restarted; NCCL_NVLS_ENABLE=0 does without
  - {name: multicast-call, source: transport/nvls.cc, from: nvls.cc, warn: ['Cuda failure '], rule: nvlink-setup-failed,
     weight: survivable, message: *nvls-message, effect: NCCL failed to start, fix: *nvls-fix, unless: *nvls-unless}

  - name: shm-call
    source: misc/shmutils.cc
    sign: Aftermath
    from: shmutils.cc
    warn: ['Cuda failure ']
    rule: job-failed
    weight: symptom
    quote: true
    message: NCCL could not give a GPU its shared memory
    effect: the communicator is lost
    fix: look for the first warning, on this node or another

  - name: imex
    source: mnnvl.cc
    anywhere: ['MNNVL (cliqueSize*but not']
    rule: nvlink-setup-failed
    weight: survivable
    message: NVLink between nodes is present, and does not work
    effect: NCCL failed to start
    fix: start `nvidia-imex` on every node (`nvidia-imex-ctl -N` shows its peers), and give the job a channel in
      `/dev/nvidia-caps-imex-channels`; NCCL_MNNVL_ENABLE=0 starts the job too, but over the slower NICs
    unless:
      - fact: runs nvidia-imex
        fix: give the job a channel in `/dev/nvidia-caps-imex-channels`, and see that `nvidia-imex-ctl -N` shows every
          node as ready; NCCL_MNNVL_ENABLE=0 starts the job too, but over the slower NICs

  - name: mnnvl-insisted
    source: init.cc
    anywhere: ['MNNVL is not supported on this system']
    rule: nvlink-setup-failed
    weight: survivable
    message: the job insists on NVLink between nodes, and NCCL cannot have it
    effect: NCCL failed to start
    fix: see that NCCL_CUMEM_ENABLE is not 0, and that `Fabric` in `nvidia-smi -q` is `Completed` for every GPU

  - name: nvlink-disabled
    source: graph/paths.cc
    warn: ['P2P is disabled between NVLINK connected GPUs']
    rule: nvlink-missing
    weight: survivable
    quote: true
    message: the driver allows no peer-to-peer between GPUs that NVLink joins
    effect: NCCL refuses to start
    fix: read `nvidia-smi nvlink -s` and `dmesg`, check Fabric Manager, and reset the GPUs

  - name: fabric-not-ready
    source: CUDA's error strings
    sign: Cuda
    anywhere: ['Cuda failure *system not yet initialized']
    other: ['rror*system not yet initialized', 'CUDA_ERROR_SYSTEM_NOT_READY', 'rror*cudaErrorSystemNotReady',
            'CUDA failure *system not yet initialized']
    rule: nvlink-setup-failed
    weight: survivable
    quote: true
    message: the GPUs have not joined their NVLink fabric
    effect: *gpu-effect
    fix: start `nvidia-fabricmanager` in the driver's own version, and read `Fabric` in `nvidia-smi -q`
    unless:
      - {fact: runs nvidia-fabricmanager, fix: "read Fabric Manager's log, and `Fabric` in `nvidia-smi -q`"}

  - name: driver-too-old
    source: misc/cudawrap.cc, include/alloc.h; CUDA's error strings
    sign: Cuda
    anywhere: ['CUDA driver version is insufficient', 'Cuda failure *unsupported toolchain', 'Cuda failure *forward compatibility']
    warn: ['CUDA Driver version found is', 'not supported prior to CUDA', 'requires CUDA driver']
    rule: cuda-error
    weight: survivable
    quote: true
    message: the GPU driver is too old for the CUDA that NCCL was built with
    effect: *gpu-effect
    fix: update the driver, or use an NCCL built for the CUDA version that `nvidia-smi` shows

  - name: no-code-for-gpu
    source: CUDA's error strings
    sign: Cuda
    anywhere: ['Cuda failure *no kernel image', 'Cuda failure *invalid device function', 'Cuda failure *named symbol not found']
    other: ['CUDA error: no kernel image']
    rule: cuda-error
    weight: survivable
    quote: true
    message: a library has no code for this GPU
    effect: *gpu-effect
    fix: use builds of NCCL and the framework for this GPU's architecture, and a driver as new as their CUDA

  - name: no-peer-access
    source: transport/p2p.cc and net.cc
    sign: Cuda
    warn: ['failed to peer with device', 'cudaIpcGetMemHandle failed', 'hipIpcGetMemHandle failed',
           'failed to open CUDA IPC handle', 'Cuda failure *peer access is not supported', 'Cuda failure *peer mapping resources']
    rule: cuda-error
    weight: survivable
    quote: true
    message: one GPU could not map another's memory
    effect: *gpu-effect
    fix: let every rank see all of the node's GPUs, and check `nvidia-smi topo -p2p r`; NCCL_P2P_DISABLE=1 does without,
      more slowly; on ROCm, set HSA_ENABLE_IPC_MODE_LEGACY=0

  - name: gpu-hidden
    source: misc/nvmlwrap.cc
    sign: Cuda
    warn: ['nvmlDeviceGetHandleByPciBusId() failed: Not Found']
    rule: cuda-error
    weight: survivable
    quote: true
    message: a rank cannot see the GPU of another rank on its node
    effect: they cannot use NVLink or peer-to-peer, and NCCL may fail to start
    fix: give each rank all of the node's GPUs, as with `--gpus-per-node` instead of `--gpus-per-task`, and let it choose
      by its local rank

  - name: gpu-library
    source: misc/nvmlwrap.cc, misc/cudawrap.cc, os/linux.cc
    sign: Cuda
    warn: ['Failed to open libnvidia-ml', 'nvml*() failed', 'Failed to find CUDA library', 'Failed to load CUDA missing symbol',
           'cuDriverGetVersion failed', 'PFN functions not found', 'Retrieve * failed with',
           'Cuda failure *is a stub library']
    rule: cuda-error
    weight: survivable
    quote: true
    message: the GPU driver's libraries are missing, or do not answer
    effect: NCCL cannot see the node's GPUs
    fix: run `nvidia-smi` inside the job; it needs the host's own libraries, and a node needs a restart after an update
      of the driver or a lost GPU

  - name: cuda
    source: include/checks.h, include/alloc.h, proxy.cc; nccl-tests, PyTorch and the driver
    sign: Cuda
    anywhere: ['Cuda failure ', 'HIP failure']
    warn: ['Failed to CUDA *alloc', 'Failed to set CUDA device']
    other: ['Test CUDA failure', ': CUDA error: ', ': HIP error: ', 'Memory access fault by GPU']
    rule: cuda-error
    weight: survivable
    quote: true
    message: a call to the GPU failed
    effect: *gpu-effect
    fix: look at the GPU's memory and driver, and for an Xid in the node's `dmesg`

  - {name: thread-context, source: proxy.cc,
     warn: ['Unable to create thread context due to old driver', 'Failed to create CUDA context', 'Failed to set CUDA context'],
     normal: the helper thread shares the rank's CUDA context instead}
  - {name: confidential, source: init.cc, warn: ['CC On, Multi-GPU CC Off'],
     normal: "it says that confidential computing does not encrypt traffic between these GPUs, and NCCL goes on"}

  - name: host-advice
    source: RCCL's init.cc
    sign: HostAdvice
    warn: ['NUMA auto balancing', 'iommu=pt', 'amd_iommu=on', 'HSA_FORCE_FINE_GRAIN_PCIE']
    rule: host-advice
    weight: remark
    quote: true
    message: RCCL advises a change to the node
    effect: performance may vary

  - name: no-transport
    source: transport.cc, proxy.cc
    warn: ['No transport found for rank', 'has no transport for']
    rule: start-fails
    weight: survivable
    quote: true
    message: two ranks have no way to reach each other
    effect: NCCL failed to connect them
    fix: see that `NCCL_P2P_DISABLE`, `NCCL_SHM_DISABLE` and `NCCL_NET_DISABLE_INTRA` leave one, and are alike on all ranks

  - {name: topology-not-dumped, source: graph/xml.cc, warn: ['not dumping topology'],
     normal: only the dump that the job asked for is lost}

  - name: topology-file-missing
    source: graph/xml.cc
    warn: ['Could not open XML topology file']
    rule: topology-failed
    weight: slows
    quote: true
    message: the topology file could not be opened
    effect: NCCL goes by what it sees itself, which in a virtual machine pairs GPUs with the wrong NICs
    fix: put the file that `NCCL_TOPO_FILE` names on every node and into the container, or remove the setting

  - name: graph-file
    source: graph/xml.cc, graph/search.cc
    warn: ['Could not open XML graph file', 'XML Graph has wrong version', 'XML Import Channel']
    rule: topology-failed
    weight: survivable
    quote: true
    message: the graph file is missing, or is of another machine
    effect: NCCL failed to start
    fix: remove `NCCL_GRAPH_FILE`, or give the file made for this machine and this number of GPUs

  - name: topology-file-malformed
    source: graph/xml.cc, graph/xml.h
    warn: ['XML Parse', 'XML Mismatch', 'XML Topology has wrong version', 'Error : name * too long', 'Error : value * too long',
           'Attribute * of node * not found', 'KV Convert to str', 'system node not found in XML', 'could not find CPU numa ID']
    rule: topology-failed
    weight: survivable
    quote: true
    message: NCCL could not read the node's topology
    effect: NCCL failed to start
    fix: correct or remove the file in `NCCL_TOPO_FILE` or `NCCL_GRAPH_FILE`, which a plugin or nccl.conf may set too
    unless:
      - fact: unset NCCL_TOPO_FILE NCCL_GRAPH_FILE
        fix: look at /var/run/nvidia-topologyd/virtualTopology.xml and at any file that the plugin writes; without
          either, see that the job can read /sys, and update NCCL

  - name: topology-too-large
    source: graph/xml.cc, graph/xml.h, graph/topo.cc, misc/nvmlwrap.cc
    warn: ['XML parser is limited to', 'too many XML nodes', 'too many XML subnodes', 'tried to create too many nodes of type',
           'too many Topo links', 'ran out of room to store found nodes', 'too many DEV nodes', 'than the internal maximum',
           "Couldn't generate unique busId", 'NCCL cannot use more than * plane IDs']
    rule: topology-failed
    weight: survivable
    quote: true
    message: the node has more devices than this NCCL has room for
    effect: NCCL failed to start
    fix: name only the rails in `NCCL_IB_HCA`, which leaves out virtual functions, or update NCCL

  - name: no-pci-path
    source: graph/xml.cc, os/linux.cc
    warn: ['Could not find real path of']
    rule: topology-failed
    weight: survivable
    quote: true
    message: a GPU or a NIC is not in /sys where its PCI address says
    effect: NCCL failed to start
    fix: give the job the host's /sys; under WSL or a sandbox, update NCCL or give a `NCCL_TOPO_FILE`

  - name: no-nic-for-gpu
    source: graph/topo.cc, topo.h, search.cc and paths.cc
    warn: ['Could not find any local path from gpu', 'Could not find NIC for rank', 'Could not find NET with id',
           'Could not find net id', 'but that NIC is not available for rank', 'Could not find intermediate GPU',
           'yet have different netMasks']
    rule: topology-failed
    weight: survivable
    quote: true
    message: NCCL's plan gives a GPU a NIC that its rank does not have
    effect: NCCL failed to start
    fix: give all ranks of a node the same `NCCL_IB_HCA` and devices, and check any topology file; then update NCCL

  - name: no-good-path
    source: graph/search.cc
    warn: ['Could not find a path for pattern']
    rule: topology-failed
    weight: remark
    quote: true
    message: NCCL found no good way through the node for one algorithm
    effect: it takes the GPUs in their plain order, which may be slower
    fix: check any topology file, and that the job has a NIC near each GPU

  - {name: no-nvml-handle, source: graph/xml.cc, warn: ['No NVML device handle'], rule: topology-failed, weight: slows,
     message: NCCL could not ask a GPU for its NVLinks, effect: it plans as if that GPU had none,
     fix: run `nvidia-smi` inside the job}

  - name: topology-inconsistent
    source: graph/paths.cc, search.cc, topo.cc, topo.h and xml.cc
    warn: ['Could not find node of type', 'Failed to find reverse path', 'could not find CPU close to GPU', 'Could not find id ',
           'Could not find rev link', 'No path computed to go from', 'Could not find gpu rank', 'XML Export Channel',
           'Add NVLink error', 'Add PCI Link error', 'Add C2c error', 'Set CPU affinity : unable to find',
           'Could not find local GPU with rank', "Can't find busId of child", 'not found in the list of system hostHashes',
           'ncclTopoRankToIndex could not', 'ncclTopoDevToRank could not', 'MLOPart', 'Unknown CPU architecture',
           'ncclTopoFillNet: parent is NULL']
    rule: topology-failed
    weight: survivable
    quote: true
    message: NCCL's picture of the node lacks a device or a link
    effect: NCCL failed to start
    fix: see that any `NCCL_TOPO_FILE` is of this machine; then dump the picture with NCCL_TOPO_DUMP_FILE, and update NCCL
    unless:
      - {fact: unset NCCL_TOPO_FILE, fix: "dump the picture with NCCL_TOPO_DUMP_FILE, compare it with `nvidia-smi topo -m`, and update NCCL"}

  - name: rings-broken
    source: graph/rings.cc, graph/connect.cc, init.cc
    warn: ['does not loop back to start', 'Error : ring * does not contain rank', 'tree already has * children',
           'Failed to determine intra proc ranks', 'Failed to determine local ranks', 'should be a diviser of',
           'Group creation failed', 'P2p schedule creation has bugs']
    rule: topology-failed
    weight: survivable
    quote: true
    message: the nodes' plans do not fit together
    effect: NCCL failed to start
    fix: give all ranks the same NCCL and settings, and each node a host name of its own; then update NCCL
