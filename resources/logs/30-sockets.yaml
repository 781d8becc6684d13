# Bootstrap, TCP and the proxy's own connections.
causes:
  - name: no-interface
    source: bootstrap.cc, transport/net_socket.cc, transport/net_ib/init.cc
    sign: NoInterface
    anywhere: ['Bootstrap : no socket interface found', 'NET/Socket : no interface found', 'NET/IB : No IP interface found']

  - {name: bootstrap-device-ignored, source: bootstrap.cc, warn: ['no device found matching NCCL_OOB_NET_IFNAME=*ignoring'],
     normal: NCCL bootstraps on its first network device instead}

  - name: no-bootstrap-device
    source: bootstrap.cc
    warn: ['verify NCCL_OOB_NET_IFNAME']
    rule: ifname-no-match
    weight: survivable
    quote: true
    message: "`NCCL_OOB_NET_IFNAME` leaves no device to bootstrap on"
    effect: NCCL failed to start
    fix: name one of the network's own devices, such as `mlx5_0`, or remove the setting

  - name: no-interface-on-subnet
    source: bootstrap.cc, misc/socket.cc
    anywhere: ['No usable listening interface found', 'Net : No interface found in the same subnet']
    rule: bootstrap-unreachable
    weight: fatal
    message: no interface is on the subnet of `NCCL_COMM_ID`
    effect: NCCL failed to start
    fix: give `NCCL_COMM_ID` an address on a subnet that all nodes share, or remove it

  - name: root-name-unknown
    source: misc/socket.cc
    warn: ['error encountered when getting address info']
    rule: name-not-resolved
    weight: survivable
    quote: true
    message: the name in `NCCL_COMM_ID` or `NCCL_RAS_ADDR` does not resolve
    effect: NCCL failed to start
    fix: give an address, or a name that `getent hosts` finds inside the job

  - name: rendezvous-name-unknown
    source: PyTorch's torch/csrc/distributed/c10d/socket.cpp
    other: ['network addresses of (*cannot be retrieved']
    rule: name-not-resolved
    weight: survivable
    quote: true
    message: the name of PyTorch's rendezvous host does not resolve
    effect: no connection is tried, and the rank waits until its time is up
    fix: give `MASTER_ADDR` or `--rdzv-endpoint` an address, or a name that `getent hosts` finds inside the job; a Pod's
      name needs a headless Service
    unless:
      - {fact: ranks-met, weight: remark, effect: "none seen: a later look-up succeeded", fix: ""}

  - name: host-name-unknown
    source: OpenSSH and Slurm
    other: ['ssh: Could not resolve hostname', 'Unable to resolve "*": ']
    rule: name-not-resolved
    weight: symptom
    quote: true
    message: the launcher could not resolve a node's name
    effect: no rank starts there
    fix: correct the name, or add it to DNS or /etc/hosts on the launching node

  - {name: reverse-look-up, source: PyTorch's torch/csrc/distributed/c10d/socket.cpp,
     other: ['The hostname of the client socket cannot be retrieved'],
     normal: "PyTorch wants the peer's name only for its messages, and uses the address"}

  - name: connect-retry
    source: misc/socket.cc, os/linux.cc
    sign: ConnectRetry
    anywhere: ['StartConnect*retrying', 'PollConnect*retrying']
    info: ['Call to connect returned', 'socket*retrying', 'ncclOsSocket*retrying']
    normal: the peer was not listening yet, and a later try succeeded

  - name: no-local-port
    source: misc/socket.cc
    warn: ['onnect*Cannot assign requested address']
    rule: system-error
    weight: survivable
    quote: true
    message: the node has no local address or port left to connect from
    effect: the connection cannot be set up
    fix: widen `net.ipv4.ip_local_port_range`; if the address is IPv6, see that the job's interface has one

  - {name: connect-timeouts, source: misc/socket.cc, sign: ConnectFailed, code: [110],
     anywhere: ['Connect: exceeded timeouts'], other: ['client socket has timed out after']}
  - {name: connect-refusals, source: misc/socket.cc, sign: ConnectFailed, code: [111], anywhere: ['Connect: exceeded retries']}

  - name: socket-misused
    source: misc/socket.cc, transport/net_socket.cc
    sign: Aftermath
    warn: ['pass NULL socket', 'file descriptor is -1', 'unexpected socket state', 'wrong socket state', ': socket is invalid',
           'socket state (*) is not ready', 'Socket*: invalid socket', 'ncclSocketMultiOp: invalid',
           'NET/Socket : socket progress error']
    rule: job-failed
    weight: symptom
    quote: true
    message: NCCL used a socket that had failed or been closed
    effect: the communicator is lost
    fix: look for the first warning, on this node or another, or for an abort by the program

  - name: connect-failed
    source: misc/socket.cc, os/linux.cc
    sign: ConnectFailed
    anywhere: ['StartConnect', 'PollConnect', 'onnect*exceeded error retry count', 'Call to connect failed']
    warn: ['onnect to * failed']

  - name: connection-silent
    source: misc/socket.cc, os/linux.cc
    warn: ['ProgressOpt: Call to *Connection timed out', 'ProgressOpt: Call to *No route to host']
    rule: peer-lost
    weight: survivable
    quote: true
    message: an open TCP connection stopped getting answers
    effect: the communicator is lost
    fix: see whether the peer's node is up; if it is, look for a firewall that drops idle connections, or an MTU that
      the path does not carry

  - name: peer-closed
    source: misc/socket.cc, os/linux.cc
    sign: PeerClosed
    anywhere: ['Connection closed by remote peer', 'ProgressOpt: Call to ']
    rule: peer-lost
    weight: symptom
    message: a peer closed its connection
    effect: that peer failed first, and the cause is in its output
    fix: read the log of the peer, and its `dmesg` for the OOM killer

  - name: wrong-handshake
    source: misc/socket.cc, proxy.cc
    anywhere: ['socketFinalizeAccept*: wrong ']
    warn: ['[Service thread] Unknown command', 'Socket magic mismatch from', 'closed before socket hello']
    info: ['socketFinalizeAccept*magic']
    rule: foreign-connection
    weight: symptom
    message: a connection did not speak the expected handshake
    effect: NCCL drops it; if it was a rank's, the job hangs or fails
    fix: compare the ranks' networks, versions and settings, of which mpirun forwards only those given with -x; otherwise
      look for a port scanner or another job

  - name: address-family
    source: misc/socket.cc
    warn: ['is neither AF_INET', 'Net : Unsupported address family type', 'Net : unsupported IP family']
    rule: ranks-disagree
    weight: symptom
    quote: true
    message: a rank was given an address that is neither IPv4 nor IPv6
    effect: it cannot connect
    fix: see that every rank gets rank 0's unique id intact, and that all have the same NCCL and the same network

  - name: size-mismatch
    source: bootstrap.cc, transport/net_socket.cc, transport/net_ib/p2p.cc
    sign: SizeMismatch
    anywhere: ['essage truncated :', 'collective mismatch error']
    warn: ['posted incorrect receive info', 'ProxyConnect: reqSize is', 'ProxyConnect: respSize is', 'CollNet sizes: want=',
           'symmetric registration check failed']
    rule: ranks-disagree
    weight: fatal
    message: the ranks disagree on a message's size
    effect: the collective fails
    fix: check that all ranks make the same calls with the same sizes, and have the same NCCL and settings

  - name: rank-count-mismatch
    source: bootstrap.cc
    sign: SizeMismatch
    anywhere: ['Bootstrap Root : mismatch', 'ranks has already checked in']
    warn: ['Bootstrap Root : localId * is out of range', 'ncclCommGrow: magic mismatch']
    rule: ranks-disagree
    weight: fatal
    quote: true
    message: the ranks disagree on how many they are, or two claim one number
    effect: NCCL failed to start
    fix: compare each process's rank and world size; a fixed `NCCL_COMM_ID` also lets two jobs meet at one port

  - name: service-closed
    source: proxy.cc
    warn: ['[Service thread] Accept failed', '[Service thread] Could not receive type', 'Failed to execute operation Close']
    info: ['[Service thread] Connection closed']
    normal: a rank of the same node has finished with its helper thread

  - {name: socket-called-off, source: misc/socket.cc, info: ['socket*: abort called'],
     normal: NCCL stops waiting on its sockets when a communicator is closed}

  - name: ras-socket
    source: ras/client_support.cc
    from: ras/
    warn: ['bind failed']
    info: ['RAS client listening socket', 'RAS thread terminating']
    normal: NCCL's own diagnostics listen on the loopback, and a run does without them

  - name: ras-confused
    source: ras/
    warn: ['RAS received unknown', 'RAS thread terminating', 'Invalid client status']
    normal: it concerns NCCL's own diagnostics, and a run does without them

  - name: local-peer-gone
    source: os/linux_ipcsocket.cc, proxy.cc
    sign: Aftermath
    warn: ['UDS: Sending data over socket', 'UDS: Receiving data over socket', 'ncclProxyCallBlockingUDS call to',
           'ncclProxyClientGetFd call to', 'ncclProxyClientConvertFd call to', 'ncclProxyClientQueryFdBlocking call to']
    rule: peer-lost
    weight: symptom
    quote: true
    message: a rank could not exchange a memory handle with another on its node
    effect: their GPUs cannot connect
    fix: look for a rank of this node that failed first; ranks in separate containers need one network namespace, or
      NCCL_CUMEM_ENABLE=0

  - name: proxy-crowded
    source: proxy.cc
    warn: ['[Proxy service] Too many connections']
    rule: foreign-connection
    weight: survivable
    message: a rank's helper thread has more connections than it has room for
    effect: it stops, and the job hangs
    fix: look for a port scanner, or for more ranks on the node than NCCL allows

  - name: aftermath
    source: proxy.cc, init.cc, group.cc, transport/net_ib
    sign: Aftermath
    anywhere: ['communicator encountered a fatal error']
    warn: ['[Service thread] Error encountered progressing', '[Proxy Service*Failed to execute operation',
           'Socket recv failed while polling', 'commReclaim:', 'Got CQE with error', 'Attempt to use communicator',
           'is in abort state', 'ncclProxyStop: comm', 'commDestroySync: comm', 'GIN Error', 'Error on GFD test',
           'ncclAsyncJobComplete: job', 'hostStreamPlanCallback() failed', 'communicator was revoked',
           'Unexpected connections are not empty', 'Proxy Call to rank * failed']
    rule: job-failed
    weight: symptom
    quote: true
    message: NCCL gave up after an earlier error
    effect: the communicator is lost
    fix: look for the first warning, on this node or another

  - name: untidy-end
    source: proxy.cc, os/, init.cc, misc/ibvwrap.cc and gdrwrap.cc
    warn: ['[Service thread] shm close failed', 'proxy ops shm unlink failed', 'proxyDestroy failed', 'munmap of shared memory',
           'Legacy IPC cleanup callback failed', 'Tuner plugin refcount is 0', 'gdr_close() failed', 'gdr_unpin_buffer(', 'gdr_unmap(',
           'Call to ibv_dealloc_pd failed', 'Call to ibv_destroy_*failed', 'Call to ibv_close_device failed']
    normal: NCCL could not free something while closing, which the end of the process does anyway
