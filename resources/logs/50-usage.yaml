# Settings, plugins, the program's calls, and NCCL's checks of itself.
causes:
  - {name: no-builtin-device, source: transport/net_ib/init.cc, sign: NoDevice, outranks: true,
     info: ['NET/IB : No device found', 'Failed to initialize NET plugin IB'],
     normal: &unneeded no traffic of this run is shown to need the built-in RDMA network}
  - {name: no-verbs-library, source: misc/ibvsymbols.cc, sign: NoVerbsLibrary, normal: *unneeded,
     warn: ['Failed to open libibverbs'],
     info: ['Failed to open libibverbs', 'Count not open*libibverbs.so.1', 'Could not open*libibverbs.so.1']}
  - name: no-verbs-provider
    source: rdma-core's libibverbs/init.c
    sign: NoVerbsProvider
    other: ['libibverbs: Warning*does not support the kernel ABI', 'libibverbs: Warning*no userspace device-specific driver',
            "libibverbs: Warning*couldn't open config directory"]
    normal: it concerns a device that this run did not need
  - {name: network-missing, source: plugin/net.cc, sign: NetworkMissing,
     anywhere: ['Error: network * not found', 'Failed to initialize any NET plugin']}
  - name: version-clash
    source: init.cc, ras/ras.cc
    sign: VersionClash
    anywhere: ['Mismatched NCCL version detected']
    warn: ['NCCL version mismatch with remote peer']

  - name: builds-differ
    source: init.cc, from 2.32
    anywhere: ['Mismatched NCCL git versions detected']
    rule: version-mismatch
    weight: slows
    quote: true
    message: the ranks run different builds of one release of NCCL
    effect: they may misread each other
    fix: use one image or environment on every node, and look for a second copy on the library path

  - name: symbol-probe
    source: plugin/net.cc, misc/mlx5dvsymbols.cc
    warn: ['dlvsym failed on']
    info: ['NET/Plugin* symbol', 'dlvsym failed']
    normal: NCCL asks each library for its newest interface first, and settles for an older one
  - name: no-plugin
    source: plugin/net.cc
    sign: NoPlugin
    info: ['NET/Plugin*Could not find', 'NET/Plugin*No plugin found', 'NET/Plugin*Plugin load', 'NET/Plugin*Using internal']
    normal: NCCL looks for a network plugin and otherwise uses its own, which serves InfiniBand and RoCE
  - name: optional-plugin
    source: plugin/; RCCL's init.cc
    warn: ['MSCCL++: Cannot enable', 'Continue without profiler']
    info: ['ncclOsDlopen(', 'TUNER/Plugin', 'PROFILER/Plugin', 'ENV/Plugin', 'GIN/Plugin* to ', 'GIN/Plugin: Could not',
           'RMA/Plugin: Could not', 'RMA/Plugin: Failed', 'Failed to initialize any GIN plugin']
    normal: tuners, profilers and the other plugins are optional
  - name: library-probe
    source: misc/mlx5dvsymbols.cc, misc/gdrwrap.cc; RCCL's rocmwrap.cc; rdma-core
    warn: ['pfn_hsa_system_get_info failed', 'Failed to open libgdrapi']
    info: ['Failed to open libmlx5', 'Count not open']
    other: ["libibverbs: Warning*couldn't load driver"]
    normal: several names and providers are tried, and one is enough
  - {name: no-one-sided-sockets, source: "transport/rma_socket.cc, from 2.32", warn: ['rma_socket requires GDRCopy'],
     normal: "it concerns one-sided calls over TCP, which collectives do not use"}
  - {name: other-plugin-unfit, source: plugin/, info: ['External env plugin*unsupported', 'External tuner plugin*unsupported',
     'External profiler plugin*unsupported'], normal: "NCCL goes on without a tuner, a profiler or an env plugin that it cannot use"}
  - {name: device-renumbered, source: graph/topo.cc, info: ['TOPO/NET : Changing * dev index from'],
     normal: "a plugin or a topology file numbers the devices otherwise, and NCCL follows the plugin in use"}
  - {name: no-multicast, source: transport/nvls.cc, info: ['NVLS multicast support is not'],
     normal: only NVSwitch systems from Hopper on have NVLink multicast}
  - {name: host-plugin, source: plugin/net.cc, info: ['Using non-device net plugin'],
     normal: "it says only that the CPU drives the network, as it nearly always does"}
  - {name: no-speed, source: transport/net_socket.cc, info: ['Could not get speed from'],
     normal: "the interface reports no speed, and NCCL assumes one"}
  - {name: distant-pair, source: graph/paths.cc, info: ['GPU Direct RDMA Disabled for GPU'],
     normal: "NCCL rates every GPU against every NIC, and uses the near ones"}
  - {name: abort, source: init.cc, sign: Abort,
     normal: "the application closed the communicator; if it failed, the cause is earlier"}

  - name: plugin-unfit
    source: plugin/net.cc, transport/net.cc and coll_net.cc
    warn: ['plugin has incompatible version', 'Unknown device code index', 'plugin returned invalid value for',
           'returned invalid context for connection']
    rule: start-fails
    weight: survivable
    quote: true
    message: the network plugin does not fit this NCCL
    effect: NCCL cannot use it
    fix: use the plugin that was released for this NCCL; NCCL_NET_PLUGIN=none does without

  - name: plugin-daemon-gone
    source: Google's TCPXO plugin
    warn: ['NET/FasTrak*connect() error']
    rule: start-fails
    weight: survivable
    quote: true
    message: the network plugin cannot reach its daemon on the node
    effect: NCCL failed to start
    fix: read the log of `tcpxo-daemon`, which has exited or is not up yet

  - name: plugin-recommends
    source: Google's checker of settings
    warn: ['(shim) mismatch recommended']
    rule: host-advice
    weight: remark
    quote: true
    message: the network plugin recommends another value for a setting
    effect: performance may vary

  - name: sharp-failed
    source: transport.cc, init.cc; the SHARP plugin and library
    sign: SharpFailed
    anywhere: ['SHARP coll init error', 'SHARP group create', 'sharp_coll_caps_query failed', 'Cannot initialize CollNet']
    warn: ['CollNet currently only supports up to', 'CollNet is not supported or fails to initialize',
           'fails to share parent comms']
    other: ['No Aggregation Manager', 'Failed to connect to Aggregation Manager', 'no AM service record found',
            'Failed to lock SAT tree', ' unique id * ERROR ', ' ERROR sharp_']
    normal: NCCL works without SHARP, and no line shows that it was asked for
  - {name: sharp-types, source: the SHARP plugin, anywhere: ['SHARP*Datatypes not supported'],
     normal: "the switches reduce the other data types, and NCCL reduces these itself"}
  - name: sharp-declined
    source: the SHARP plugin
    anywhere: ['fallback to non-sharp']
    info: ['SHARP: Group size', 'SHARP: Set to disable']
    normal: the plugin leaves this communicator to the ordinary network, by its settings

  - name: bad-value
    source: graph/tuning.cc, graph/topo.cc, bootstrap.cc, misc/socket.cc, transport/net_ib
    sign: BadValue
    anywhere: ['Unrecognized element token', 'Unrecognized prefix token', 'Invalid NCCL_COMM_ID']
    warn: ['All entries except the first must have a prefix', 'Net : string is null', 'Net : No valid * pair found',
           'Invalid number of network devices', 'Unknown netDevs policy', 'NCCL_IB_SUBNET_PREFIX_LEN=*out of range',
           'NCCL cannot use a plane ID', 'user-defined plane IDs', 'Requested alive message batch size', '_POOL_SIZE has invalid value',
           'NCCL_WORK_FIFO_DEPTH=*is too small', 'NET/IB: Ip address *is invalid for family', 'NCCL_NET_MERGE_POLICY: unknown value']
    info: ['Invalid value']
    rule: value-invalid
    weight: survivable
    quote: true
    message: NCCL could not read a setting
    effect: it stops, or uses the default
    fix: correct the value; `weft check` finds it in the job

  - name: value-adjusted
    source: graph/connect.cc and tuning.cc, init.cc, transport/net_socket.cc and shm.cc
    warn: ['User asked for a m*imum of', 'Invalid NCCL_*(must be a multiple of', 'Invalid NCCL_*imum ', 'is being ignored because it is not a power of 2',
           'is too big. Limiting value to', 'CTAs * is larger than ', 'is not a valid value 0/1',
           'is greater than the maximum allowed, setting', 'Ignoring SHM locality', 'Unsetting POLICY_EFFICIENCY',
           'falling back to graphStreamOrdering']
    rule: value-out-of-range
    weight: remark
    quote: true
    message: NCCL replaced a setting's value with one that it allows
    effect: the setting does not do what it says
    fix: correct the value, or remove the setting

  - name: no-algorithm
    source: enqueue.cc
    sign: NoAlgorithm
    anywhere: ['algorithm/protocol available']
    rule: algorithm-too-narrow
    weight: fatal
    message: no algorithm or protocol is left for a collective
    effect: the call fails
    fix: remove `NCCL_ALGO` and `NCCL_PROTO`, or restrict only one collective, as in `allreduce:tree`
    unless:
      - fact: unset NCCL_ALGO NCCL_PROTO
        fix: look for `NCCL_ALGO` and `NCCL_PROTO` in the image and in what a plugin or the framework sets, and for a tuner plugin

  - name: root-given-twice
    source: bootstrap.cc
    warn: ['should not be called when NCCL_COMM_ID is set']
    rule: value-invalid
    weight: survivable
    message: "`NCCL_COMM_ID` is set, and the program makes an id of its own to grow a communicator"
    effect: the call fails
    fix: remove `NCCL_COMM_ID`

  - name: bad-rank
    source: init.cc
    warn: ['invalid device count (', 'exceeds ndev=', 'Invalid rank requested', 'Invalid device count requested',
           'Invalid device * (totalnDev', 'improper usage of ncclCommInitRank', 'ncclCommGrow: ']
    rule: application-error
    weight: survivable
    quote: true
    message: the program gave NCCL a rank, a count or a GPU that cannot be
    effect: NCCL failed to start
    fix: compare the launcher's rank and world size with what the program passes, and with the GPUs that it sees

  - name: bad-call
    source: init.cc, bootstrap.cc, plugin/net.cc, misc/argcheck.cc, group.cc, enqueue.cc, transport/net_ib/gin.cc
    warn: ['argument not initialized via NCCL_', 'Invalid config *attribute value', 'Invalig config *attribute value',
           'is different from child comm netName', 'does not match the parent', 'has already been destroyed',
           'ncclCommSetAsyncError: error comm', 'Invalid arguments comm', 'Invalid handle 0x', 'register fails, buffer',
           'bcastGrowHandle: parent comm', 'bootstrapInit: handles and parent', 'is not a valid pointer',
           'mismatchs with NCCL device', 'argument is NULL', ': invalid root', ': invalid type', ': invalid reduction operation',
           'unknown to this communicator', 'corrupted comm object', 'to self without a matching', 'ncclGroupEnd: not in a group',
           'are not allowed in the same group', 'must either be all uncaptured', 'can be CUDA graph captured',
           'Unsupported signalOp', 'invalid rank stride', 'trying to send to non-connected peer']
    rule: application-error
    weight: survivable
    quote: true
    message: the program called NCCL in a way that it does not allow
    effect: the call fails
    fix: correct the call, and see that the program runs with the NCCL that it was built for; the fabric is not at fault

  - name: too-many-requests
    source: transport/net_socket.cc, transport/net_ib/p2p.cc
    warn: [': unable to allocate requests', ': unable to allocate subtasks', 'Cannot store sizes of * requests']
    rule: nccl-internal-error
    weight: symptom
    quote: true
    message: a connection has more transfers under way than NCCL has room for
    effect: the communicator is lost
    fix: remove settings for sockets, queue pairs and buffers; then update NCCL

  - name: internal
    source: proxy.cc, transport/, plugin/, misc/
    warn: ['Mismatched response size for opId', 'Storing response for already completed', "doesn't match any expected response",
           "Couldn't find opId", 'Attempting to dequeue n', 'Could not find pool of op', 'List loop at element',
           'Inactive op has next set', 'Proxy append ', 'Unable to post incomplete proxy op', 'P2p operation is neither send',
           'ncclProxyConnect: *out of bounds', 'Get listenSock fd fails', 'Initialize peers[*fails', 'Get peers[*fails',
           'PXN should not use host buffers', 'lib wrapper not initialized', 'devices of an uninitialized',
           'failed to set the number of devices for', 'called when comm->', 'NET/IB: sendReq(', 'Trying to use non-exist',
           'trying to connect already connected', 'Listencomm in unknown state', 'NET/IB : Requested properties for',
           'IBV_WC_RECV_RDMA_WITH_IMM and req->type', 'No format specified for opcode', 'could not retreive a request',
           'NET/IB*request but got', 'NET/IB*Unknown completion (', 'NET/IB*Invalid request index', 'NET/IB*Attempting to ',
           'Unsupported type of request reposting', 'NET/IB*Invalid wr_id', 'NET/IB*Unrecognized request type',
           'Failed to initialize a resiliency send request', 'Unexpected GoToPrevState', 'could not find mr * inside cache',
           'Not enough space to get elements', 'test called with NULL request', 'ncclNetSocketListen dev=', 'invalid IPC peer',
           'Invalid argument desc', 'Invalid argument comm', 'name*socket. Name too large']
    rule: nccl-internal-error
    weight: symptom
    quote: true
    message: NCCL failed one of its own checks
    effect: the communicator is lost
    fix: look for an earlier error, and see that all ranks have one NCCL and use each communicator from one thread; then
      update NCCL, and report the line if it stays
