# UCX as it starts: its settings and its devices. Sources are below UCX's src/.
causes:
  # A program that handles a peer's failure, as NIXL does, gets failed operations at the level DIAG.
  - {name: ucx-handled-completion, source: uct/ib/mlx5/ib_mlx5_log.c, sign: Completion, outranks: true,
     other: ['UCX  DIAG*(synd 0x1', 'UCX  DIAG*(synd 0x4'], fix: read `dmesg` and the port counters on both ends}
  - {name: ucx-chatter, source: ucs/debug/log.c, sign: Hint, outranks: true,
     other: ['UCX  DEBUG', 'UCX  TRACE', 'UCX  INFO', 'UCX  DIAG', 'UCX DEBUG', 'UCX TRACE', 'UCX INFO', 'UCX DIAG']}

  # Settings. core/rules/runs/LogUcx.cpp judges the rows without a weight.
  - {name: ucx-no-device, source: ucp/core/ucp_context.c, sign: UcxNoDevice,
     other: ["UCX *network device*' *not available", "UCX  WARN  device '*' is not available"]}
  - {name: ucx-no-transport, source: ucp/core/ucp_context.c, sign: UcxNoTransport,
     other: ["UCX *transport*' *not available"]}
  - {name: ucx-no-local-device, source: ucp/core/ucp_context.c,
     other: ['intra-node device*not available, please use', 'accelerator device*not available, please use',
             'loopback device*not available, please use'],
     normal: such a device does not lead to another node}
  - {name: ucx-device-twice, source: ucp/core/ucp_context.c, other: ["device '*' is specified multiple times"],
     normal: UCX takes the device once}
  - name: ucx-nothing-left
    source: ucp/core/ucp_context.c
    sign: UcxNothingLeft
    other: ['no usable transports/devices']
    message: "`UCX_TLS` and `UCX_NET_DEVICES` leave UCX no transport"
    fix: list TCP with an interface, or the RDMA transports with `device:port`
  - name: ucx-list-empty
    source: ucp/core/ucp_context.c
    sign: UcxNothingLeft
    other: ['The TLs list is empty', 'The device lists are empty']
    message: "`UCX_TLS` or a list of UCX's devices is empty"
    fix: unset it; to UCX, an empty list allows nothing
  - {name: ucx-bad-value, source: ucs/config/parser.c, sign: UcxBadValue,
     other: ['UCX  *Invalid value for ', 'UCX ERROR Invalid value for ']}
  - {name: ucx-unused-name, source: ucs/config/parser.c, sign: UcxUnusedName, other: ['UCX *unused env']}
  - {name: ucx-deprecated, source: ucs/config/parser.c, other: ['UCX_* is deprecated (set UCX_'], rule: unknown-variable,
     weight: remark, quote: true, message: UCX no longer reads a variable, fix: remove it}
  - {name: ucx-hint, source: ucs/config/parser.c, sign: Hint, other: ['UCX *(set UCX_WARN_UNUSED_ENV_VARS']}
  - name: ucx-file-malformed
    source: ucs/config/parser.c
    other: ['UCX *failed to parse config file']
    rule: value-invalid
    weight: slows
    quote: true
    message: UCX could not read a line of a ucx.conf
    effect: that line is ignored
    fix: write it as `UCX_NAME=value`, in at most 199 characters; the message ends with its number
  - name: ucx-list-cut
    source: ucs/config/parser.c
    other: ['UCX *value of * was truncated to ']
    rule: value-invalid
    weight: slows
    quote: true
    message: a list is too long for UCX
    effect: its last entries are ignored
    fix: name only the devices that the job needs
  - name: ucx-subnets-unmatched
    source: uct/ib/base/ib_device.c
    other: ['failed to find a gid which matches']
    rule: value-invalid
    weight: fatal
    quote: true
    message: a RoCE port has no GID in the subnets of `UCX_IB_ROCE_SUBNETS`
    effect: &no-start UCX failed to start
    fix: cover the address of every port that UCX opens, or name only the rails in `UCX_NET_DEVICES`
  - name: ucx-subnets-malformed
    source: uct/ib/base/ib_device.c
    other: ['failed to parse RoCE subnet']
    rule: value-invalid
    weight: fatal
    quote: true
    message: UCX could not read `UCX_IB_ROCE_SUBNETS`
    effect: *no-start
    fix: write each subnet with its length, as `10.50.0.0/16`
  - name: ucx-subnets-and-index
    source: uct/ib/base/ib_iface.c
    other: ['both GID_INDEX and ROCE_SUBNET']
    rule: value-invalid
    weight: fatal
    message: "`UCX_IB_GID_INDEX` and `UCX_IB_ROCE_SUBNETS` are both set"
    effect: *no-start
    fix: remove one of them
  - name: ucx-prefix-too-long
    source: uct/ib/base/ib_iface.c
    other: ['invalid parameter for ROCE_SUBNET_PREFIX_LEN']
    rule: value-invalid
    weight: fatal
    quote: true
    message: "`UCX_IB_ROCE_SUBNET_PREFIX_LEN` is longer than a port's address"
    effect: *no-start
    fix: remove it, or give at most 32 for IPv4
  - name: ucx-partition
    source: uct/ib/base/ib_iface.c
    other: ['unable to find specified pkey', 'there is no valid pkey to use', 'requested pkey * is invalid']
    rule: ucx-open-failed
    weight: fatal
    quote: true
    message: a port is not in the partition that UCX asks for
    effect: *no-start
    fix: compare `UCX_IB_PKEY` with /sys/class/infiniband/DEVICE/ports/1/pkeys, or leave the port out of `UCX_NET_DEVICES`
  - name: ucx-service-level
    source: uct/ib/mlx5/ib_mlx5.c
    other: ['AR=* was requested for SL=']
    rule: value-invalid
    weight: fatal
    quote: true
    message: a port has no service level that fits `UCX_IB_SL` and `UCX_IB_AR_ENABLE`
    effect: *no-start
    fix: remove both, or choose a level that the line lists
  - name: ucx-feature-forced
    source: uct/ib/base/ib_md.c, uct/ib/mlx5, uct/ib/rc, uct/cuda
    other: ['DEVX requested but not supported', 'MP SRQ is requested, but not supported', 'cannot set ECE value to',
            'cannot set ar_enable=', 'none of the provided SRQ topology modes', 'dmabuf support requested but not found',
            'multi-node NVLINK support is requested but not supported']
    rule: ucx-open-failed
    sign: UcxNotOpened
    weight: survivable
    quote: true
    message: a setting demands a feature that the device or its driver lacks
    effect: &no-device UCX fails to start, or goes on without that device
    fix: remove the `UCX_` variable that turns it on, or set it to `try`

  # Opening devices.
  - name: ucx-gid-beyond-table
    source: uct/ib/base/ib_device.c
    other: ['ibv_query_gid(dev=*) failed']
    rule: gid-empty
    weight: fatal
    quote: true
    message: UCX could not read the GID at its index on a port
    effect: it leaves that port out, and without any it has at most TCP between nodes
    fix: remove `UCX_IB_GID_INDEX`, so that UCX chooses for each port, or take an index from `show_gids` inside the job
  - name: ucx-gpudirect-forced
    source: uct/ib/base/ib_md.c
    other: ["Couldn't enable GPUDirect RDMA"]
    rule: gdr-off
    weight: fatal
    message: "`UCX_IB_GPU_DIRECT_RDMA` demands GPUDirect RDMA, and UCX finds neither a peer-memory module nor DMA-BUF"
    effect: UCX leaves out every RDMA card, so it has at most TCP between nodes
    fix: load `nvidia_peermem` or use the open GPU driver; `try` lets UCX go on without GPUDirect
  - {name: ucx-doorbell-fallback, source: uct/ib/mlx5/ib_mlx5.c, outranks: true,
     other: ['mlx5dv_devx_alloc_uar(*, fallback to '], normal: UCX takes the card's other kind of doorbell page}
  - name: ucx-doorbells-exhausted
    source: uct/ib/mlx5/ib_mlx5.c
    outranks: true
    other: ['mlx5dv_devx_alloc_uar(*failed', 'ibv_alloc_td() on * failed']
    rule: ucx-open-failed
    sign: UcxNotOpened
    weight: survivable
    quote: true
    message: the card gave UCX no doorbell page
    effect: &no-worker UCX fails to start; Open MPI may go on without it, over TCP
    fix: start fewer ranks or workers on the card, or raise its `PF_LOG_BAR_SIZE`; `UCX_TLS=rc_v,sm,cuda` needs fewer pages
  - name: ucx-no-own-gid
    source: ucp/core/ucp_worker.c
    other: ['uct_iface_open(*) failed: Address not valid']
    rule: ucx-open-failed
    sign: UcxNotOpened
    weight: symptom
    quote: true
    message: UCX could not open a port with the GID that it chose
    effect: *no-worker
    fix: compare `show_gids` inside the job with `UCX_IB_GID_INDEX`, and name in `UCX_NET_DEVICES` only ports
      that have an address in the job's own network namespace
  - name: ucx-queue-refused
    source: uct/ib
    other: ['UCX *ibv_create_cq(*failed', 'UCX *ibv_create_qp(*failed', 'UCX *ibv_create_srq*failed',
            'UCX *failed to create * QP', 'UCX *mlx5dv_create_*failed', 'UCX *mlx5dv_devx_obj_create(*failed',
            'UCX *mlx5dv_devx_general_cmd(*failed', 'UCX *mlx5dv_devx_create_event_channel(*failed',
            'UCX *mlx5dv_devx_subscribe_devx_event(*failed', 'UCX *ibv_alloc_p*failed',
            'UCX *ibv_create_comp_channel() failed', 'UCX *ibv_open_device(*failed', 'UCX *ibv_query_device*returned',
            'UCX *ibv_query_port() returned', 'UCX *Failed to modify * QP to ', 'UCX *error modifying DCT to ',
            'UCX *ibv_modify_qp(DCI, ', 'UCX *error modifying QP to INIT']
    rule: ucx-open-failed
    sign: UcxNotOpened
    weight: survivable
    quote: true
    message: the RDMA driver refused UCX a queue or another resource
    effect: *no-worker
    fix: read the node's `dmesg`, and see that the job's rdma-core and UCX fit the host's driver; leave a device that is no
      rail out of `UCX_NET_DEVICES`, and try `UCX_IB_MLX5_DEVX=n` if the line names DEVX
  - name: ucx-too-many-devices
    source: ucp/core/ucp_context.c, ucp/wireup/address.c
    other: ['exceeded transports/devices limit', 'failed to parse address: number of addresses exceeds']
    rule: ucx-open-failed
    weight: fatal
    message: the node has more devices than UCX can handle
    effect: *no-start
    fix: name the rails in `UCX_NET_DEVICES`
  - name: ucx-interface-unusable
    source: uct/tcp/tcp_iface.c, ucs/sys/sock.c
    other: ['UCX *bind(fd=*) failed: Cannot assign', 'UCX *scandir(/sys/class/net) failed',
            'UCX *opendir(/sys/class/net) failed']
    rule: ucx-open-failed
    sign: UcxNotOpened
    weight: survivable
    quote: true
    message: UCX could not use an interface for TCP
    effect: *no-device
    fix: name in `UCX_NET_DEVICES` an interface that has a lasting address inside the job
  - name: ucx-port-taken
    source: ucs/sys/sock.c, uct/ib/rdmacm/rdmacm_listener.c
    other: ['UCX *bind*failed: Address already in use']
    rule: system-error
    weight: survivable
    quote: true
    message: the TCP port that UCX wants to listen on is taken
    effect: that rank cannot be reached
    fix: choose another port, or widen `UCX_TCP_PORT_RANGE`
  - name: ucx-domain-unread
    source: uct/base/uct_md.c
    other: ['Failed to read MD config']
    rule: ucx-open-failed
    sign: UcxNotOpened
    weight: symptom
    message: UCX could not read the settings of a device
    effect: it goes on without that device, and may be left with TCP
    fix: &line-before correct the variable that the line before it names
  - name: ucx-transport-unread
    source: uct/base/uct_md.c
    other: ['Failed to read iface config']
    rule: ucx-open-failed
    sign: UcxNotOpened
    weight: symptom
    message: UCX could not read the settings of a transport
    effect: *no-worker
    fix: *line-before
  - name: ucx-not-opened
    source: ucp/core/ucp_worker.c
    other: ['uct_iface_open(*) failed', 'UCX *Failed to query resources']
    rule: ucx-open-failed
    sign: UcxNotOpened
    weight: symptom
    quote: true
    message: UCX could not open a transport on a device
    effect: *no-worker
    fix: run `ucx_info -d` inside the job, and leave a device that is no rail out of `UCX_NET_DEVICES`
