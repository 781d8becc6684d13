# RDMA through libibverbs: completions, queue pairs, memory and events.
causes:
  - name: completion
    source: transport/net_ib/p2p.cc; UCX's uct/ib; rdma-core's providers/mlx5/cq.c
    sign: Completion
    anywhere: ['Got completion *with ']
    other: ['(synd 0x', 'vendor_err 0x', 'got completion with error']
    fix: read `dmesg` and the port counters on both ends

  # By status. The message follows the status's name.
  - name: retries-exceeded
    source: ibv_wc_status
    sign: Completion
    code: [12]
    message: the peer never acknowledged
    fix: at the first transfer, check the GID, the routes between rails and the traffic class; in mid-run, look for a
      link flap, congestion or a peer that died
    unless:
      - fact: was-running
        fix: look for a link flap, congestion or a peer that died
      - fact: infiniband
        fix: at the first transfer, check that the two ports are on one fabric and in one partition; in mid-run, look
          for a link flap, congestion or a peer that died
      - fact: gids-routable
        fix: at the first transfer, check the routes between rails and the traffic class; in mid-run, look for a link
          flap, congestion or a peer that died
  - name: flushed
    source: ibv_wc_status
    sign: Completion
    code: [5]
    message: the queue pair had already failed
    fix: look for an earlier error on either end; if there is none, check ACS and the platform's firmware
    unless:
      - {fact: acs-off, fix: "look for an earlier error on either end; if there is none, check the platform's firmware"}
  - name: local-protection
    source: ibv_wc_status
    sign: Completion
    code: [4]
    message: the NIC could not reach GPU memory
    fix: check ACS and the IOMMU on that node; if the error goes away with NCCL_NET_GDR_LEVEL=LOC, it is one of them
    unless:
      - fact: gpudirect-unused
        message: the NIC could not reach a buffer
        fix: read the node's `dmesg` for faults of the IOMMU, and look for a buffer that was freed while in use
      - fact: acs-off
        fix: read the node's `dmesg` for faults of the IOMMU or the GPU; NCCL_NET_GDR_LEVEL=LOC tells whether it is GPU memory
  - name: remote-failure
    source: ibv_wc_status
    sign: Completion
    code: [10, 11]
    message: the operation failed on the peer's side
    fix: look at the peer, which often logs status 4
  - name: wrong-length
    source: ibv_wc_status
    sign: Completion
    code: [1, 9]
    message: the two ends disagree on a length
    fix: compare the ports' MTUs, then the ranks' plugins and settings
    unless:
      - {fact: mtus-agree, fix: "compare the ranks' plugins and settings, and the sizes in their calls"}
  - name: receiver-not-ready
    source: ibv_wc_status
    sign: Completion
    code: [13]
    message: the receiver was not ready
    fix: NCCL retries this without limit, so suspect the plugin or the peer's adapter
  - name: adapter-status
    source: ibv_wc_status
    sign: Completion
    code: [19, 21]
    message: the adapter reported a fault
    fix: read the node's `dmesg`

  - name: queue-pair-retry
    source: misc/ibvwrap.cc
    sign: QpRetry
    anywhere: ['Call to ibv_modify_qp failed*retrying']
    info: ['Call to ibv_modify_qp failed']
    normal: a later try succeeded

  - name: memlock
    source: misc/ibvwrap.cc; aws-ofi-nccl; UCX's uct/ib
    anywhere: ['Call to ibv_*Cannot allocate memory', 'Call to ibv_reg_*Operation not permitted']
    warn: ['NET/OFI*Cannot allocate memory', 'mlx5dv_*Cannot allocate memory']
    other: ['UCX *max locked memory', 'UCX *ibv_*failed: Cannot allocate memory',
            'UCX *mlx5dv_*failed: Cannot allocate memory']
    rule: memlock-low
    weight: fatal
    message: a verbs call could not lock memory
    effect: RDMA cannot register its buffers
    fix: raise `ulimit -l` to unlimited where the ranks start; a container needs `IPC_LOCK` or `--ulimit memlock=-1`
    unless:
      - fact: memlock-lifted
        rule: memory-registration-failed
        message: a verbs call ran out of memory, though locked memory is not limited
        fix: print `ulimit -l` in a rank to be sure; then read `dmesg`, and check the node's free memory, a recent change
          of kernel or driver, and how many queue pairs the job opens

  - name: memlock-announced
    source: rdma-core's libibverbs/init.c; bash
    sign: MemlockLimit
    other: ['libibverbs: Warning*RLIMIT_MEMLOCK', 'ulimit: max locked memory: cannot modify limit']
    rule: memlock-low
    weight: slows
    message: the output warns that locked memory is limited
    effect: registering buffers may fail
    fix: raise `ulimit -l` to unlimited where the ranks start, and the hard limit with it

  - name: queue-pair
    source: misc/ibvwrap.cc
    sign: QpConnect
    anywhere: ['Call to ibv_modify_qp failed']
    message: "`ibv_modify_qp` failed"
    fix: check the GID and the port's state on both ends

  # By errno.
  - name: gid-unresolved
    source: the kernel's drivers/infiniband/core/verbs.c
    sign: QpConnect
    code: [110]
    message: the remote GID did not resolve (errno 110)
    fix: check that the GID is routable and that the rails reach each other; if they do not, try NCCL_CROSS_NIC=0
    unless:
      - fact: gids-routable
        fix: check that the two addresses reach each other, with `ping -I`; if only like rails do, try NCCL_CROSS_NIC=0
  - name: address-refused
    source: the kernel's drivers/infiniband/core/verbs.c
    sign: QpConnect
    code: [22]
    message: the kernel refused its address (errno 22)
    fix: check a forced `NCCL_IB_GID_INDEX`, and that both ends use one address family
    unless:
      - fact: unset NCCL_IB_GID_INDEX
        fix: check that both ends use one link layer and one address family, and any `NCCL_IB_PKEY` or `NCCL_IB_SL`
  - name: gid-unrouted
    source: the kernel's drivers/infiniband/core/addr.c
    sign: QpConnect
    code: [101, 113]
    message: there is no route to the remote GID
    fix: check the routes from the local GID's interface
  - name: gid-absent
    source: the kernel's drivers/infiniband/core/cache.c
    sign: QpConnect
    code: [19, 61]
    message: the local GID is empty, or in another network namespace
    fix: compare `show_gids` inside the job with `NCCL_IB_GID_INDEX` and `NCCL_IB_HCA`; from NCCL 2.21, leave the index unset
    unless:
      - fact: unset NCCL_IB_GID_INDEX
        fix: compare `show_gids` inside the job with `NCCL_IB_HCA`; each port needs an address in the job's own namespace

  - name: partition-key-absent
    source: transport/net_ib/connect.cc, from 2.31
    anywhere: ['NCCL_IB_PKEY_VALUE=* not found in PKey table']
    rule: qp-connect-failed
    weight: fatal
    quote: true
    message: a port is not in the partition that `NCCL_IB_PKEY_VALUE` names
    effect: no connection can be made through it
    fix: compare the value with /sys/class/infiniband/*/ports/*/pkeys; the subnet manager gives a port its keys

  - name: gid-table-unreadable
    source: transport/net_ib/connect.cc
    warn: ['failed in ncclIbRoceGetVersionNum', 'Call to ibv_query_gid failed']
    rule: gid-empty
    weight: survivable
    quote: true
    message: NCCL could not read a port's GID table
    effect: it cannot choose a GID, and the connection fails
    fix: compare `show_gids` inside the job with the host's; set `NCCL_IB_GID_INDEX` to an entry that the job sees, or
      use NCCL 2.26 or later, which skips the others

  - name: registration
    source: misc/ibvwrap.cc, misc/mlx5dvwrap.cc
    anywhere: ['Call to ibv_reg_*failed']
    warn: ['mlx5dv_reg_dmabuf_mr failed']
    rule: memory-registration-failed
    weight: survivable
    quote: true
    message: memory could not be registered with the NIC
    effect: the connection cannot be set up
    fix: check the peer-memory module and the GPU's BAR1 size; NCCL_NET_GDR_LEVEL=LOC tells whether it is GPU memory
    unless:
      - fact: peer-memory-loaded
        fix: check the GPU's BAR1 size, and `dmesg` for a module that does not fit the driver; NCCL_NET_GDR_LEVEL=LOC
          tells whether it is GPU memory

  - name: user-buffer-unregistered
    source: transport/net.cc, coll_net.cc, nvls.cc and p2p.cc
    warn: ['failed to NET register userbuff', 'COLLNET failed to register userbuff', 'failed to NVLS register sendbuff',
           'failed to IPC register userbuff']
    normal: NCCL copies through its own buffers when it cannot register the program's

  - name: device-closed
    source: transport/net_ib/init.cc
    sign: DeviceClosed
    anywhere: ['Call to ibv_open_device failed', 'NET/IB*Unable to open device']
    normal: a container sees every device, and may open only those given to it

  - name: device-mute
    source: transport/net_ib/init.cc, misc/ibvwrap.cc
    warn: ['NET/IB : Unable to query device', 'NET/IB : Unable to query port', 'Call to ibv_query_device failed',
           'Call to ibv_query_port failed']
    rule: adapter-failed
    weight: slows
    quote: true
    message: an RDMA device did not answer NCCL's query
    effect: NCCL goes on without that device or port
    fix: run `ibv_devinfo` inside the job, and read the node's `dmesg`

  - name: device-list
    source: misc/ibvwrap.cc
    warn: ['Call to ibv_get_device_list failed']
    rule: rdma-resource-missing
    weight: remark
    message: libibverbs could not list the RDMA devices
    effect: NCCL goes on without its built-in RDMA network
    fix: if the node has RDMA, load `ib_uverbs`, and give the job /dev/infiniband

  - name: device-without-pci
    source: transport/net_ib/init.cc
    warn: ['Could not find real path of * (']
    normal: a software RDMA device has no place on the PCI bus, and NCCL uses it all the same

  - {name: port-down, source: transport/net_ib/common.cc, sign: PortDown,
     anywhere: [' async *port error'], other: ['IB Async event on *port error']}
  - {name: port-up, source: transport/net_ib/common.cc, sign: PortUp, normal: a port came up,
     anywhere: [' async *port active'], other: ['IB Async event on *port active']}
  - {name: gid-changed, source: transport/net_ib/common.cc, sign: GidChanged, anywhere: ['GID table change'],
     info: ['NET/IB: *GID table changed on', 'NET/IB : * GID refreshed: ']}
  - name: manager-activity
    source: transport/net_ib/common.cc; UCX's uct/ib
    sign: ManagerActivity
    anywhere: [' async *client reregistration', ' async *SM change', ' async *LID change', ' async *P_Key change',
               ' async *communication established']
    other: ['IB Async event on *client reregistration', 'IB Async event on *SM change', 'IB Async event on *LID change',
            'IB Async event on *P_Key change']

  - name: adapter-dead
    source: transport/net_ib/common.cc
    sign: AdapterEvent
    anywhere: [' async *: local catastrophic error']
    other: ['RDMA_CM_EVENT_DEVICE_REMOVAL', 'IB Async event on *: local catastrophic error']
    rule: adapter-failed
    weight: fatal
    message: an adapter reported a catastrophic error, or went away
    effect: every connection through it is lost
    fix: read the node's `dmesg`, and keep jobs off it

  - name: queue-pair-event
    source: transport/net_ib/common.cc
    sign: AdapterEvent
    anywhere: ['NET/IB* async ']
    rule: adapter-failed
    weight: symptom
    quote: true
    message: the adapter reported an error on a queue pair
    effect: that connection is lost
    fix: look at the errors on the other end

  - name: unknown-event
    source: transport/net_ib/common.cc
    warn: ['NET/IB*unknown event type']
    normal: the driver is newer than NCCL, which acknowledges the event and goes on

  - name: work-refused
    source: include/ibvwrap.h
    warn: ['Call to ibv_poll_cq() returned', 'ibv_post_send() failed', 'ibv_post_recv() failed']
    rule: adapter-failed
    weight: symptom
    quote: true
    message: the adapter refused work on a connection
    effect: that connection is lost
    fix: look for an earlier error on it, and read the node's `dmesg`

  - name: verbs-call
    source: misc/ibvwrap.cc, misc/mlx5dvwrap.cc, transport/net_ib
    yields: true
    warn: ['Call to ibv_*failed', 'NET/MLX5: Call to *failed', 'mlx5dv_create_qp failed',
           'Error in mlx5dv_get_data_direct_sysfs_path']
    rule: adapter-failed
    weight: survivable
    quote: true
    message: the RDMA driver refused a call
    effect: the device cannot be used
    fix: read the node's `dmesg`, and see that the image's rdma-core fits the host's driver; leave a device that is no
      rail out of `NCCL_IB_HCA`

  - name: link-layer-clash
    source: transport/net_ib/connect.cc
    sign: LinkLayerClash
    anywhere: ['net devices with different link_layer', 'together with different link_layer',
               'Attempted to connect incompatible devices', 'device is incompatible with the local']

  - {name: merge-refused, source: transport/net_ib/init.cc, anywhere: ['Attempted to merge incompatible devices'],
     normal: ports of different link layers stay separate}

  - name: fusion-failed
    source: graph/topo.cc
    anywhere: ['Tried merging multiple devices together and failed']
    rule: start-fails
    weight: survivable
    message: NCCL could not fuse the ports of one card
    effect: NCCL 2.24 and 2.25 fail to start
    fix: set NCCL_NET_MERGE_LEVEL=LOC, or select ports of one link layer

  - name: fusion-impossible
    source: graph/topo.cc, transport/net_ib/init.cc
    warn: ['Tried to merge too many NICs', 'TOPO/NET : Only matched * devices', 'which has too many devices',
           "Couldn't find net with name", 'Could not force merge NICs', 'Fusing NET devices from different NUMA',
           'together when NCCL_IB_MERGE_NICS=0', "Can't make virtual NIC with", 'Cannot allocate any more virtual devices',
           'NET/IB : Cannot use physical device']
    rule: start-fails
    weight: survivable
    quote: true
    message: NCCL could not fuse ports as its settings ask
    effect: NCCL failed to start
    fix: correct or remove `NCCL_NET_FORCE_MERGE`, `NCCL_NET_MERGE_LEVEL` and `NCCL_IB_MERGE_NICS`
    unless:
      - fact: unset NCCL_NET_FORCE_MERGE NCCL_NET_MERGE_LEVEL NCCL_IB_MERGE_NICS
        fix: name fewer ports in `NCCL_IB_HCA`, or set NCCL_NET_MERGE_LEVEL=LOC to fuse none

  - name: fused-unevenly
    source: transport/net_ib.cc
    warn: ['Local mergedDev*has a different number of devices']
    rule: rail-missing
    weight: slows
    quote: true
    message: the two ends of a connection fused different numbers of ports
    effect: a port is down or missing on one of them, and the connection is slower or fails
    fix: compare `ibstat` on the two nodes; NCCL_IB_MERGE_NICS=0 keeps the ports apart

  - name: device-counts-differ
    source: init.cc
    warn: ['Detected mixed local Net device counts', 'Detected mixed local CollNet device counts']
    rule: rail-missing
    weight: survivable
    quote: true
    message: the ranks found different numbers of NICs
    effect: NCCL refuses to start
    fix: compare the ranks' `NET/IB` lines, and look for a port that is down or a different `NCCL_IB_HCA`

  - name: no-router-lid
    source: transport/net_ib/connect.cc
    warn: ['remote FLID configured as zero']
    rule: rail-unreachable
    weight: slows
    message: the two ports are in different InfiniBand subnets, and the peer has no floating LID
    effect: NCCL addresses it as if it were local, which fails unless the subnets are really one
    fix: keep each rail to itself with NCCL_CROSS_NIC=0, or ask the fabric's operator for FLIDs on the router

  - name: out-of-order-forced
    source: transport/net_ib/connect.cc
    warn: ['OOO RQ is force enabled']
    rule: value-invalid
    weight: survivable
    quote: true
    message: the job forces out-of-order receiving on a connection that cannot have it
    effect: the connection cannot be set up
    fix: remove `NCCL_IB_OOO_RQ`, or turn adaptive routing on with adapters that support it at both ends

  - name: failed-over
    source: transport/net_ib/p2p_resiliency.cc
    sign: FailedOver
    warn: ['NET/IB*Device * marked as failed']
    rule: adapter-failed
    weight: slows
    message: NCCL gave up on one port of a fused device
    effect: its traffic moves to the other port, at less bandwidth
    fix: check that port's cable and counters

  - name: not-recovered
    source: transport/net_ib/p2p_resiliency_recovery.cc
    sign: FailedOver
    info: ['NET/IB: *: Port recovery failed for ']
    rule: adapter-failed
    weight: slows
    message: NCCL tried to take a failed port back into use, and could not
    effect: the connection stays on the other port, and does not survive a second failure
    fix: check that port's cable and counters

  - {name: speed-changed, source: transport/net_ib/common.cc, sign: SpeedChange,
     info: ['NET/IB : * speed change detected: '], normal: the port is not shown to have become slower}

  - name: request-slow
    source: transport/net_ib/wqe_lat_mon.cc
    info: ['NET/IB: WQE slow']
    rule: fabric-event
    weight: remark
    quote: true
    message: a transfer took longer than the limit that the job set for it
    effect: that collective was slower
    fix: if it recurs with one port or peer, look there for congestion or a poor link

  - name: request-stalled
    source: transport/net_ib/wqe_lat_mon.cc
    warn: ['NET/IB: WQE stall (no CQE)']
    info: ['NET/IB: WQE stall (no CQE)']
    rule: hang-reported
    weight: symptom
    quote: true
    message: a transfer outlasted the limit that the job set for it
    effect: nothing shows that the job went on
    fix: look at the port and the peer in that line, for congestion or a link that is down

  - name: no-port-to-fail-over
    source: transport/net_ib/p2p_resiliency.cc
    warn: ['No support for more than a single failed device', 'NET/IB*The error is fatal', 'NET/IB*Cannot replace QP with',
           'Could not find a replacement QP', 'Maximum number of probing attempts', 'Could not find a functional device',
           'NET/IB*Unsupported completion status']
    rule: adapter-failed
    weight: symptom
    quote: true
    message: NCCL could not move a failed connection to another port
    effect: that connection is lost
    fix: look at the completion errors before it; when all ports fail at once, the peer has usually died

  - name: resiliency-remark
    source: transport/net_ib/p2p_resiliency.cc and common.cc
    warn: ['Resiliency requires pre-posted', 'Resiliency is enabled on a * with a single device', 'Resiliency context is NULL',
           'It might be a CTS message', 'Encountered a stale CQE with error', 'outstanding recovery operations on']
    normal: it is NCCL's bookkeeping for failing over between ports, and NCCL goes on

  - name: gin-unavailable
    source: transport/net_ib/gin.cc, gdaki/, plugin/gin/ and gin/
    warn: ['No network devices that support GDAKI', 'IB device * not found', 'Unable to use GIN', 'DOCA failure', 'DOCA Error',
           'GIN plugin*does not support', 'GIN_IB_PROXY does not support', 'requires GIN PROXY type', 'GIN not supported',
           'GIN is disabled', 'No GIN-capable devices found', 'GIN-capable device type mismatch',
           'Invalid GIN * backend version', 'requires DMABUF support with GIN', 'GIN Proxy: RMA backend not found']
    rule: start-fails
    weight: survivable
    quote: true
    message: networking from the GPU (GIN) is not available as the program asks for it
    effect: kernels that use it cannot run; ordinary collectives do not need it
    fix: check the adapter, peer memory or DMA-BUF, and the plugin's version; NCCL_GIN_TYPE chooses another backend

  - name: gdrcopy
    source: transport/net.cc, misc/gdrwrap.cc
    warn: ['GDR Flush only supported on x86_64', 'GDRCOPY failure', 'GDRCOPY lib wrapper not initialized', 'gdr_pin_buffer',
           'gdr_map(*failed', 'gdr_get_info(*failed', 'gdr_copy_*failed']
    rule: memory-registration-failed
    weight: survivable
    quote: true
    message: GDRCopy could not map GPU memory
    effect: the connection cannot be set up
    fix: load `gdrdrv` and give the job /dev/gdrdrv, or remove the `NCCL_GDRCOPY_` settings

  # What other checks say, and the facts that rule it out.
  - name: no-peer-memory
    source: transport/net_ib/gdr.cc
    fix: load `nvidia_peermem`, or use the open GPU driver with a kernel that has DMA-BUF
    unless:
      - fact: peer-memory-loaded
        fix: the module was loaded when the node was probed, so probe again; if it still is, see that the job can read
          /sys/module and /sys/kernel/mm, and that NCCL is new enough to know the module
  - name: staged
    source: graph/paths.cc
    fix: check `nvidia_peermem` or DMA-BUF, `NCCL_NET_GDR_LEVEL`, and that each GPU has a NIC beside it
    unless:
      - {fact: peer-memory-loaded, fix: "check `NCCL_NET_GDR_LEVEL`, any topology file, and that each GPU has a NIC beside it"}
  - name: no-listed-port
    source: transport/net_ib/init.cc
    message: the names are wrong, or the ports are down
    fix: compare the list with `ibv_devinfo` inside the job
    unless:
      - fact: ports-active
        message: the job does not see the node's devices, or they have gone down since
        fix: run `ibv_devinfo` inside the job; a container needs /dev/infiniband and rdma-core's providers
  - name: port-skipped
    source: transport/net_ib/init.cc
    fix: check the ports with `ibstat`, or leave the node out
    unless:
      - {fact: ports-active, fix: "probe again; if the ports are still active, the job was not given their devices"}
