# The libfabric plugin, and the reasons that libfabric gives for a failed request. docs/log-messages.md has the keys.
causes:
  - name: efa-unreachable
    source: libfabric's prov/efa/src/efa_errno.h
    sign: Completion
    anywhere: ['Unreachable remote']
    message: an EFA request failed, and the peer has never answered
    fix: let the nodes' security group allow all traffic to and from itself, which TCP does not need and EFA does; then
      check that the nodes share an availability zone
    unless:
      - fact: was-running
        fix: look at that peer, which may have died or lost its EFA device; the security group let earlier traffic pass

  - name: efa-unresponsive
    source: libfabric's prov/efa/src/efa_errno.h
    sign: Completion
    anywhere: ['Unresponsive re*was previously responsive', 'Unresponsive re*connection previously established']
    message: an EFA request failed, as a peer that used to answer has stopped
    fix: read the peer's output and its `dmesg`; its process ended, or its node or EFA device failed

  - name: efa-handshake
    source: libfabric's prov/efa/src/efa_errno.h
    sign: Completion
    anywhere: ['Unresponsive re*but handshake failed']
    message: an EFA request failed, as the peer did not return the handshake
    fix: see that the nodes' security group names itself in an outbound rule too, since 0.0.0.0/0 does not cover EFA;
      then look for an earlier error on the peer
    unless:
      - {fact: was-running, fix: look for an earlier error on the peer; the security group let earlier traffic pass}

  - name: efa-silent
    source: libfabric's prov/efa/src/efa_strerror.c, before it told the three above apart
    sign: Completion
    anywhere: ['Unresponsive receiver', 'Unresponsive remote']
    message: an EFA request failed, as the peer did not answer
    fix: at the first transfer, let the nodes' security group allow all traffic to and from itself; in mid-run, look for
      a peer that died
    unless:
      - fact: was-running
        fix: look at that peer, which may have died or lost its EFA device; the security group let earlier traffic pass

  - name: efa-peer-gone
    source: libfabric's prov/efa/src/efa_errno.h
    sign: Completion
    anywhere: ['error*Bad queue pair (QP) number', 'error*Invalid receiver queue pair number', 'error*Receiver connection aborted',
               'error*Connection was reset by remote peer', 'error*Flushed during queue pair destroy',
               'error*because the peer closed its memory registration', 'error*No valid address handle at remote side']
    rule: peer-lost
    weight: symptom
    message: an EFA request failed, as the endpoint at one end had been closed
    effect: a rank failed first, and the cause is in its output
    fix: read the log of the peer, and its `dmesg` for the OOM killer

  - name: efa-bad-memory
    source: libfabric's prov/efa/src/efa_errno.h
    sign: Completion
    anywhere: ['error*memory registration is invalid', 'error*Invalid local key (LKEY)', 'completed with error*(Invalid address)']
    message: an EFA request used memory that is not registered
    fix: look for a buffer that was freed while in use, or a `fork` on an old kernel; then update the EFA installer

  - name: efa-disagreement
    source: libfabric's prov/efa/src/efa_errno.h
    sign: Completion
    anywhere: ['completed with error*Message too long', 'error*scatter-gather list*too short', 'error*Remote feature mismatch',
               'completed with error*packet type', 'error*RTM size mismatch', 'completed with error*operation type']
    message: an EFA request failed, as the two ends disagree on its size or kind
    fix: give all ranks the same instance type, libfabric, plugin and `FI_` settings, and the same calls

  - name: efa-not-ready
    source: libfabric's prov/efa/src/efa_errno.h
    sign: Completion
    anywhere: ['error*Destination resource not ready', 'completed with error*Receiver not ready', 'error*X entries exhausted']
    message: an EFA request failed, as one end ran out of buffers
    fix: look for a rank that has stalled; then update libfabric and the plugin

  - name: efa-device-fault
    source: libfabric's prov/efa/src/efa_errno.h
    sign: Completion
    anywhere: ['error*Internal queue pair error', 'error*Invalid address handle', 'error*Unexpected status re']
    message: an EFA device reported a fault of its own
    fix: read `dmesg` on both ends, and replace the instance if it recurs

  - name: libfabric-request
    source: aws-ofi-nccl's src/nccl_ofi_rdma.cpp
    sign: Completion
    anywhere: ['NET/OFI*completed with error']
    other: ['_handle_error():*<warn>']
    message: a libfabric request completed with an error
    fix: look for a peer that died; then run with FI_LOG_LEVEL=warn for the provider's own account

  - name: libfabric-start
    source: aws-ofi-nccl's src/nccl_ofi_net.cpp
    sign: PluginFailed
    warn: ['NET/OFI*initialization failed', 'NET/OFI*Failed to initialize', 'NET/OFI*Unable to find a protocol',
           'NET/OFI*No eligible providers', 'NET/OFI*Only EFA provider is supported',
           'NET/OFI Could not find any optimal provider']
    info: ['NET/OFI*No eligible providers', 'Failed to initialize NET plugin', 'External network plugin*unsupported']
    normal: a plugin for another fabric did not start, and NCCL took the next network

  - name: libfabric-address
    source: aws-ofi-nccl's src/nccl_ofi_rdma.cpp
    warn: ['NET/OFI Unable to insert remote address', 'NET/OFI Failed to insert address']
    rule: qp-connect-failed
    weight: survivable
    quote: true
    message: libfabric refused a peer's address
    effect: the connection cannot be set up
    fix: on EFA, see that the nodes share an availability zone, and a security group that allows all traffic to and from
      itself; then compare their versions of the plugin

  - name: libfabric-registration
    source: aws-ofi-nccl's src/nccl_ofi_rdma.cpp
    yields: true
    warn: ['NET/OFI*Unable to register memory', 'NET/OFI Could not register memory']
    rule: memory-registration-failed
    weight: survivable
    quote: true
    message: libfabric could not register memory with the NIC
    effect: the connection cannot be set up
    fix: use a libfabric and a plugin that are as new as NCCL, built with the GPU's runtime; then check the peer-memory
      module or DMA-BUF

  - name: no-vni
    source: libfabric's prov/cxi
    warn: ['NET/OFI*domain*Function not implemented']
    other: ['fi_domain*failed*Function not implemented']
    rule: start-fails
    weight: survivable
    quote: true
    message: libfabric could not open a domain, as on Slingshot when the job has no VNI
    effect: the rank cannot use the fabric
    fix: start the ranks with srun, and on one node add `--network=single_node_vni`

  - name: libfabric-endpoint
    source: aws-ofi-nccl's src/nccl_ofi_ofiutils.cpp
    yields: true
    warn: ["NET/OFI Couldn't open a fabric", "NET/OFI Couldn't create domain", "NET/OFI Couldn't create fabric",
           "NET/OFI Couldn't allocate endpoint", "NET/OFI Couldn't enable endpoint", "NET/OFI Couldn't open CQ",
           "NET/OFI Couldn't open AV", 'NET/OFI Creating new endpoint*failed']
    rule: start-fails
    weight: survivable
    quote: true
    message: the libfabric plugin could not open its device
    effect: the rank cannot connect to other nodes
    fix: run `fi_info` inside the job, and see that it has the devices; on Slingshot the job also needs its VNI from Slurm

  - name: libfabric-without-gpudirect
    source: aws-ofi-nccl's src/platform-aws.cpp
    warn: ['NET/OFI GDR disabled on GDR-supported instance']
    rule: gdr-off
    weight: slows
    message: libfabric has no GPUDirect RDMA on an instance that supports it
    effect: data is staged through host memory, or the plugin refuses to start
    fix: use a libfabric built with CUDA, and load `efa_nv_peermem`; see that FI_EFA_USE_DEVICE_RDMA is not 0
