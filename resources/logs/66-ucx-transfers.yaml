# UCX at work, and what Open MPI and NIXL say when it fails. Sources are below UCX's src/ unless they say otherwise.
causes:
  # Reaching a peer.
  - name: ucx-no-setup-transport
    source: ucp/wireup/select.c
    sign: UcxUnreachable
    other: ['no auxiliary transport to ']
    rule: ucx-unreachable
    weight: fatal
    message: UCX has no transport with which to set up its RC connections
    effect: &no-connection MPI or NIXL cannot connect
    fix: allow UD in `UCX_TLS`; the aliases `rc`, `rc_v` and `rc_x` bring it, and `rc_verbs` and `rc_mlx5` do not
  - name: ucx-no-gpu-transport
    source: ucp/wireup/select.c
    other: ['no copy across memory types transport']
    rule: ucx-lacks-gpu-support
    weight: fatal
    message: UCX has no transport between GPU memory and the host's
    effect: UCX failed to start
    fix: &gpu-build use a UCX that was built for CUDA or ROCm, and keep `cuda` or `rocm` in `UCX_TLS`
  - name: ucx-other-subnet
    source: uct/ib/base/ib_iface.c
    sign: UcxUnreachable
    other: ['UCX * transport to * - subnet local ', 'UCX * transport to * is not routable']
    rule: ucx-unreachable
    weight: fatal
    message: UCX holds the peer's RoCE address to be out of reach
    effect: *no-connection
    fix: if the rails are routed, remove `UCX_IB_ROCE_LOCAL_SUBNET`, and set `UCX_IB_ROCE_REACHABILITY_MODE=all`
  - name: ucx-no-peer-failure
    source: ucp/wireup/select.c
    sign: UcxUnreachable
    other: ['UCX * transport to * - no peer failure handler']
    rule: ucx-unreachable
    weight: fatal
    message: UCX has no transport to a peer that can report the peer's failure
    effect: *no-connection
    fix: allow `rc` or `tcp` in `UCX_TLS`, and a device for it in `UCX_NET_DEVICES`; NIXL cannot use shared memory alone
  - name: ucx-unreachable
    source: ucp/wireup/select.c
    sign: UcxUnreachable
    other: ['UCX  * transport to ', 'UCX ERROR no * transport to ', 'UCX *No transports selected to ']
    rule: ucx-unreachable
    weight: fatal
    message: UCX has no transport to a peer
    effect: *no-connection
    fix: check that `UCX_TLS` and `UCX_NET_DEVICES` leave both ends a transport between nodes
  - name: ucx-peer-unresolved
    source: uct/ib/base/ib_device.c, uct/ib/rc/base/rc_iface.c
    other: ['ibv_create_ah(*failed: Connection timed out', 'ibv_create_ah(*failed: Network is unreachable',
            'ibv_create_ah(*failed: No route to host', 'error modifying QP to RTR: Connection timed out',
            'error modifying QP to RTR: Network is unreachable']
    rule: ucx-connect-failed
    weight: fatal
    quote: true
    message: the peer's GID did not resolve from the port that UCX chose
    effect: *no-connection
    fix: check with `ping -I` that the two ports reach each other; if only like rails do, set
      `UCX_IB_ROCE_LOCAL_SUBNET=y`, or name one rail in `UCX_NET_DEVICES`
  - name: ucx-address-refused
    source: uct/ib/base/ib_device.c
    other: ['ibv_create_ah(*) *failed']
    rule: ucx-connect-failed
    weight: fatal
    quote: true
    message: the kernel refused UCX an address handle for a port's GID
    effect: *no-connection
    fix: compare `show_gids` inside the job with `UCX_IB_GID_INDEX`, and name in `UCX_NET_DEVICES` only ports of one link
      layer that have an address in the job's own network namespace
  - name: ucx-queue-pair-unconnected
    source: uct/ib/rc/base/rc_iface.c, uct/ib/mlx5/dv/ib_mlx5_dv.c
    other: ['error modifying QP to RT', 'UCX *mlx5dv_devx_qp_modify(*failed', 'UCX *mlx5dv_devx_obj_modify(*failed']
    rule: ucx-connect-failed
    weight: fatal
    quote: true
    message: UCX could not connect a queue pair
    effect: *no-connection
    fix: check that both ends use one link layer and one kind of GID, and any `UCX_IB_GID_INDEX`, `UCX_IB_SL` or `UCX_IB_PKEY`
  - name: ucx-own-bridge
    source: ucs/sys/sock.c
    other: ['connect(fd=*dest_addr=172.17.0.1:*failed', 'connect(fd=*dest_addr=192.168.122.1:*failed']
    rule: ucx-connect-failed
    weight: fatal
    quote: true
    message: UCX tried to reach a peer at the address of a local bridge
    effect: every node has that address, so the connection never leaves the node
    fix: name the real interface or the RDMA ports in `UCX_NET_DEVICES`
  - name: ucx-tcp-failed
    source: ucs/sys/sock.c, uct/tcp/tcp_cm.c
    other: ['connect(fd=*dest_addr=*) failed', 'connection establishment for socket fd * was unsuccessful']
    rule: ucx-connect-failed
    weight: survivable
    quote: true
    message: a TCP connection of UCX to a peer failed
    effect: *no-connection
    fix: see whether the peer had ended; if not, name in `UCX_NET_DEVICES` an interface that every node reaches, and check
      the firewall
  - name: ucx-tcp-backlog
    source: uct/tcp/tcp_cm.c, uct/tcp/tcp_ep.c
    other: ['reached maximum number of connection retries', 'try to increase "net.core.somaxconn"']
    rule: ucx-connect-failed
    weight: survivable
    message: a peer kept dropping UCX's TCP connections
    effect: *no-connection
    fix: raise `net.core.somaxconn` and `UCX_TCP_MAX_CONN_RETRIES`; if TCP was not meant, see why UCX has no RDMA
  - name: ucx-no-answer
    source: uct/ib/ud/base/ud_ep.c, ucp/core/ucp_ep.c; Open MPI's pml/ucx
    other: ['UD endpoint *unhandled timeout error', "error 'Endpoint timeout' on ", 'Endpoint timeout was not handled',
            'Error: uc*failed: *Endpoint timeout',
            'UCX * failed*Endpoint timeout']
    rule: ucx-connect-failed
    weight: symptom
    quote: true
    message: a peer stopped answering UCX, or never did
    effect: that connection is lost
    fix: see whether the peer had ended; if not, check that the ports in `UCX_NET_DEVICES` are on one fabric and reach each
      other, and UCX's GID and traffic class
  - name: ucx-peer-gone
    source: ucp/core/ucp_ep.c, uct/tcp/tcp_ep.c, uct/sm/scopy/cma/cma_ep.c; Open MPI's pml/ucx; NIXL
    other: ['Connection reset by remote peer', 'NIXL_ERR_REMOTE_DISCONNECT', 'process_vm_*No such process']
    sign: PeerClosed
    rule: peer-lost
    weight: symptom
    quote: true
    message: UCX lost its connection to a peer
    effect: transfers with that peer fail
    fix: read the peer's output; if it was still running, UCX_LOG_LEVEL=diag shows the error behind this one
  - name: ucx-tcp-broken
    source: uct/tcp/tcp_ep.c, ucs/sys/sock.c
    other: ['UCX *tcp_ep * (state=*) failed', 'UCX *send(fd=*) failed', 'UCX *recv(fd=*) failed']
    rule: ucx-connect-failed
    weight: symptom
    quote: true
    message: a TCP connection of UCX failed in a transfer
    effect: that connection is lost
    fix: see whether the peer had ended; if the buffer is a GPU's, check that `UCX_TLS` keeps `cuda` or `rocm`
  - {name: ucx-link-local-peer, source: uct/ib/base/ib_log.c, sign: UcxLinkLocalPeer, other: ['QP 0x* wqe[* dgid fe80:'],
     normal: it tells where the failed operation was sent}
  - name: ucx-peers-differ
    source: ucp/wireup/address.c, ucp/wireup/wireup.c, ucp/core/ucp_ep.c
    other: ['UCX *failed to unpack address', 'UCX *no remote ep address for lane', 'UCX *address version mismatch',
            'endpoint reconfiguration not supported', 'asymmetric endpoint configuration is not supported']
    rule: ucx-connect-failed
    weight: fatal
    quote: true
    message: the two ends of a UCX connection do not agree on it
    effect: *no-connection
    fix: give every rank the same release of UCX, the same `UCX_` settings and the same kinds of device

  # Memory.
  - name: ucx-gpu-taken-for-host
    source: NIXL's src/plugins/ucx
    other: ['memory is detected as host', 'UCX is likely not configured with CUDA']
    rule: ucx-lacks-gpu-support
    weight: fatal
    message: UCX takes GPU memory for the host's
    effect: NIXL cannot register it
    fix: *gpu-build
  - name: ucx-host-copy
    source: ucs/debug/debug.c, uct/sm/scopy/cma/cma_ep.c
    sign: Failure
    other: ['Caught signal 11 (Segmentation fault: invalid permissions for mapped object', 'process_vm_*Bad address']
    rule: ucx-lacks-gpu-support
    weight: symptom
    quote: true
    message: a rank's CPU touched memory that it may not, as when GPU memory is taken for the host's
    effect: that rank stops
    fix: if the backtrace is in UCX, check that `ucx_info -d` lists `cuda_copy` or `rocm_copy` and that `UCX_TLS` keeps it,
      then try `UCX_MEMTYPE_CACHE=n`; otherwise the fault is the program's
  - name: ucx-without-gpus
    source: NIXL's src/plugins/ucx
    other: ['but UCX CUDA support was not found']
    rule: ucx-lacks-gpu-support
    weight: slows
    message: the node has GPUs, and this UCX has no support for them
    effect: NIXL can move only the host's memory
    fix: *gpu-build
  - name: ucx-unaccelerated
    source: NIXL's src/plugins/ucx
    other: ['but accelerated IB support was not found']
    rule: ucx-open-failed
    weight: slows
    message: the node has RDMA cards, and UCX does not drive them directly
    effect: NIXL uses plain verbs, or TCP
    fix: run `ucx_info -d` inside the job, and look for `rc_mlx5`; UCX needs /dev/infiniband, and to be built with mlx5
  - name: ucx-gpu-unregistered
    source: ucp/core/ucp_mm.c, uct/ib/base/ib_md.c
    other: ['failed to register address * (cuda*on md[', 'failed to register address * (rocm*on md[',
            'UCX *ibv_reg_dmabuf_mr(*failed']
    rule: memory-registration-failed
    weight: survivable
    quote: true
    message: UCX could not register GPU memory
    effect: &no-transfer no transfer can use that buffer
    fix: check the peer-memory module or DMA-BUF, and the GPU's BAR1 size; `UCX_IB_GPU_DIRECT_RDMA=n` tells whether it is
      GPUDirect
  - name: ucx-bad-address
    source: uct/ib/base/ib_md.c
    other: ['UCX *ibv_reg_mr(*failed: Bad address']
    rule: memory-registration-failed
    weight: survivable
    quote: true
    message: the NIC could not reach memory that UCX wanted to register
    effect: *no-transfer
    fix: for GPU memory, check that `ucx_info -d` lists `cuda_copy` or `rocm_copy`, and the peer-memory module; then try
      `UCX_MEMTYPE_CACHE=n`
  - name: ucx-registration-refused
    source: uct/ib/base/ib_md.c, uct/ib/mlx5/ib_mlx5.h
    other: ['UCX *ibv_reg_mr(*failed', 'UCX *ibv_exp_reg_mr(*failed', 'UCX *mlx5dv_devx_umem_reg*failed']
    rule: memory-registration-failed
    weight: survivable
    quote: true
    message: the RDMA driver refused to register memory for UCX
    effect: *no-transfer
    fix: print `ulimit -l` in a rank, and read the node's `dmesg`; for GPU memory, check the peer-memory module and BAR1
  - name: ucx-unregistered
    source: ucp/core/ucp_mm.c, ucp/core/ucp_request.c, ucs/datastruct/mpool.c
    other: ['UCX *failed to register ', 'Failed to allocate memory pool (name=']
    rule: memory-registration-failed
    weight: symptom
    quote: true
    message: UCX could not allocate or register a buffer
    effect: *no-transfer
    fix: read UCX's line before this one; print `ulimit -l` and `df /dev/shm` in a rank
  - name: ucx-gdrcopy
    source: uct/cuda/gdr_copy/gdr_copy_md.c
    outranks: true
    other: ['gdr_pin_buffer failed', 'GPU memory pin failed', 'UCX *gdr_map failed', 'failed to open gdr copy',
            'could not open gdr copy', 'failed to register * on md[*]=gdr_copy']
    rule: memory-registration-failed
    weight: survivable
    quote: true
    message: GDRCopy could not map GPU memory for UCX
    effect: small transfers from that buffer fail, or are slower
    fix: check that the `gdrdrv` module fits the GPU driver and the library, or leave `gdr_copy` out of `UCX_TLS`
  - name: ucx-gpu-ipc
    source: uct/cuda/cuda_ipc/cuda_ipc_cache.c
    other: ['failed to open ipc mem handle', 'UCX *cuIpcOpenMemHandle*failed', 'UCX *cuIpcGetMemHandle*failed',
            'UCX *cuMemImportFromShareableHandle*failed']
    rule: ucx-connect-failed
    weight: survivable
    quote: true
    message: UCX could not open another process's GPU memory
    effect: transfers between those GPUs fail
    fix: let both processes see both GPUs and share a PID namespace, or leave `cuda_ipc` out of `UCX_TLS`
  - name: ucx-gpu-call
    source: uct/cuda
    other: ['UCX  ERROR *cuMem', 'UCX  ERROR *cuCtx', 'UCX  ERROR *cuDevice', 'UCX  ERROR *cuStream', 'UCX  ERROR *cuEvent',
            'UCX  ERROR *cuPointer', 'UCX  ERROR *cudaMem', 'UCX  ERROR *cudaStream', 'UCX  ERROR *cudaEvent',
            'cuda memcpy without active context', 'no cuda context bound to calling thread']
    rule: cuda-error
    weight: symptom
    quote: true
    message: a call of UCX to the GPU failed
    effect: that transfer fails
    fix: select the rank's GPU before MPI or NIXL starts, and keep it until they end; look for an earlier CUDA error
  - name: ucx-shm-full
    source: uct/sm/mm/posix/mm_posix.c
    other: ['Not enough memory to write total of']
    rule: shm-too-small
    weight: fatal
    message: UCX could not create a segment in `/dev/shm`
    effect: ranks of one node cannot connect through shared memory
    fix: "run Docker with `--shm-size=1g`; in a Pod, mount an `emptyDir` with `medium: Memory` there"
  - name: ucx-shm-limit
    source: ucs/sys/sys.c
    other: ['UCX *shmget(size=*failed']
    rule: system-error
    weight: survivable
    quote: true
    message: the kernel refused UCX a segment of shared memory
    effect: UCX fails to start, or cannot receive
    fix: compare `ipcs -l` with `ipcs -u` inside the job, or leave `sysv` out of `UCX_TLS`
  - name: ucx-neighbour-hidden
    source: uct/sm
    other: ['UCX *open(file_name=/proc/*failed', 'UCX *shm_open(file_name=*failed', 'UCX *shmat(shmid=',
            'mm ep failed to connect to remote FIFO', 'process_vm_*Operation not permitted']
    rule: ucx-connect-failed
    weight: survivable
    quote: true
    message: UCX may not open the memory of another rank on its node
    effect: ranks of one node cannot connect, as when each has a container of its own
    fix: let them share their IPC, PID and user namespaces, or set `UCX_POSIX_USE_PROC_LINK=n` and leave `cma` out of `UCX_TLS`

  # Events and the end of a run.
  - name: ucx-queue-event
    source: uct/ib/base/ib_device.c
    sign: AdapterEvent
    other: ['IB Async event on * on QPN ', 'IB Async event on * on CQ ', 'IB Async event on * on SRQ ']
    rule: adapter-failed
    weight: symptom
    quote: true
    message: the adapter reported an error on one of UCX's queues
    effect: that connection is lost
    fix: look at the errors on the other end, and read the node's `dmesg`
  - name: ucx-leftovers
    source: ucs/datastruct/mpool.c, ucp/tag/tag_match.c, uct/ib
    other: ['was not returned to mpool', 'some eps were not destroyed', 'send ops were not released',
            'pending operations were not flushed', 'tag-receive descriptor * was not matched',
            'async_events_hash not empty', 'ucs_debug_disable_signal: signal',
            'UCX *pending request * was not purged']
    normal: UCX lists what was still open as it closes
  - name: ucx-old-library
    source: ucp/core/ucp_context.c; Open MPI's common/ucx
    other: ['UCP version is incompatible', 'UCP API version is incompatible']
    rule: library-failed
    weight: slows
    quote: true
    message: the program was built for a newer UCX than the one that it loaded
    effect: it may fail in any call
    fix: put the UCX that came with MPI or NIXL first in `LD_LIBRARY_PATH`

  # What Open MPI and NIXL say. Any line of UCX's own says more.
  - name: ucx-unused-by-mpi
    source: Open MPI's pml/ucx and pml/base
    other: ['PML ucx cannot be selected', 'No components were able to be opened in the pml framework']
    rule: library-failed
    weight: symptom
    quote: true
    message: Open MPI cannot use the layer that it was told to send with
    effect: MPI fails to start
    fix: run `ucx_info -d` inside the job; without a Mellanox card, Open MPI takes UCX only with `--mca pml_ucx_tls any
      --mca pml_ucx_devices any`
  - name: ucx-on-some-ranks
    source: Open MPI's pml/base and pml/ucx
    other: ['selected pml ucx, but peer', 'but peer * selected pml ucx', 'Failed to receive UCX worker address']
    rule: library-failed
    weight: symptom
    quote: true
    message: UCX started on some of Open MPI's ranks, and not on others
    effect: MPI cannot connect them
    fix: read the output of the other nodes, and compare `ucx_info -d` on them; `--mca pml ucx` makes the odd ones say why
  - name: ucx-start-reported
    source: Open MPI's pml/ucx and osc/ucx; NIXL's src/plugins/ucx
    other: ['Failed to create UCP worker', 'Failed to create UCX worker', 'Failed to create UCX context',
            'ucp_worker_create failed', 'ucp_init failed', "backend initialization error for 'UCX'",
            "backend creation failed for 'UCX'"]
    rule: library-failed
    sign: UcxNotOpened
    weight: symptom
    quote: true
    message: MPI or NIXL could not start UCX
    effect: UCX fails to start; Open MPI may go on without it, over TCP
    fix: &first-error read UCX's first error, with UCX_LOG_LEVEL=diag if there is none, and run `ucx_info -d` inside the job
  - name: ucx-plugin-missing
    source: NIXL's src/core
    other: ["unsupported backend 'UCX'", 'Failed to load plugin*libplugin_UCX']
    rule: library-failed
    weight: symptom
    quote: true
    message: NIXL could not load its UCX plugin
    effect: it has no way to move data
    fix: run `ldd` on libplugin_UCX.so, and check `NIXL_PLUGIN_DIR`
  - name: ucx-failure-reported
    source: Open MPI's pml/ucx and osc/ucx; NIXL
    other: ['ucp_ep_create*failed', 'Error: Failed to connect to proc',
            'Failed to resolve UCX endpoint', 'Error: ucx * failed', 'UCX endpoint create failed',
            'ucp_mem_map failed', 'failed to ucp_mem_map', 'Failed to unpack UCX rkey', 'UCX AM send failed',
            'Unexpected UCX error', 'NIXL_ERR_BACKEND', 'registration failed for the specified or all potential backends']
    rule: library-failed
    weight: symptom
    quote: true
    message: MPI or NIXL reports that a call to UCX failed
    effect: that transfer fails, and mostly the rank with it
    fix: *first-error

  - {name: unknown, source: ucs/debug/log.c, sign: Warning, yields: true, other: ['UCX  WARN', 'UCX WARN']}
