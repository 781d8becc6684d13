# The system's own errors, in Linux's numbers and words. They explain any of NCCL's warnings that says no more itself.
causes:
  - name: open-files
    source: errno(3)
    outranks: true
    errno: {24: Too many open files}
    other: ['Too many open files']
    rule: system-error
    weight: survivable
    quote: true
    message: a rank has as many files and sockets open as it may
    effect: it can make no further connection
    fix: raise `ulimit -n` where the ranks start, and the hard limit with it; a container needs `--ulimit nofile=1048576`
    unless:
      - fact: open-files-raised
        fix: print `ulimit -n` in a rank to be sure; then count /proc/PID/fd, and look for communicators or files that
          are never closed, and at `fs.file-max`

  - name: disk-full
    source: errno(3)
    errno: {28: No space left on device, 122: Disk quota exceeded}
    other: ['Error*No space left on device', 'Error*Disk quota exceeded']
    rule: system-error
    weight: survivable
    quote: true
    message: a file system is full
    effect: the rank cannot write, and stops
    fix: run `df` and `df -i` in the job, on the path that the line names and on /dev/shm and /tmp

  - name: no-memory
    source: errno(3); include/alloc.h, include/checks.h
    errno: {12: Cannot allocate memory, 105: No buffer space available}
    warn: ['Failed to malloc', 'Allocation failed', 'returned null', 'Failed to allocate failure queue', 'Failed to allocate memory']
    rule: out-of-memory
    weight: survivable
    quote: true
    message: the system refused a rank more of the host's memory
    effect: the rank stops, and the others lose their peer
    fix: ask for more memory, or use less; check `ulimit -v` and `vm.max_map_count` too

  - name: no-threads
    source: pthread_create(3)
    warn: ['Thread creation failed', 'pthread_create failed*Resource temporarily unavailable']
    rule: system-error
    weight: survivable
    quote: true
    message: a rank could not start a thread
    effect: NCCL failed to start
    fix: raise `ulimit -u`, or the container's limit on processes

  - name: port-taken
    source: errno(3)
    errno: {98: Address already in use}
    other: ['Error*ddress already in use', 'Error*EADDRINUSE']
    rule: system-error
    weight: survivable
    quote: true
    message: a TCP port that the job wants to listen on is taken
    effect: the ranks cannot find each other there
    fix: end the process that `ss -ltnp` shows on it, or choose another `MASTER_PORT` or port in `NCCL_COMM_ID`; only one
      process of a job may listen there

  - name: address-not-own
    source: errno(3)
    errno: {99: Cannot assign requested address, 97: Address family not supported}
    rule: system-error
    weight: survivable
    quote: true
    message: a rank tried to use an address that its node does not have
    effect: the connection cannot be set up
    fix: see that `NCCL_COMM_ID` is rank 0's own address; where IPv6 is off, set NCCL_SOCKET_FAMILY=AF_INET

  - name: not-permitted
    source: errno(3)
    errno: {13: Permission denied, 1: Operation not permitted, 30: Read-only file system}
    rule: system-error
    weight: survivable
    quote: true
    message: the system did not permit one of NCCL's calls
    effect: the call fails
    fix: check the job's user, its container's devices and capabilities, and the rights on what the line names

  - name: not-supported
    source: errno(3)
    errno: {95: Operation not supported, 38: Function not implemented, 93: Protocol not supported}
    rule: system-error
    weight: survivable
    quote: true
    message: the kernel or a driver lacks something that NCCL called
    effect: the call fails
    fix: see that the image's libraries fit the host's drivers, and that no sandbox filters the call; leave a device that
      is no rail out of `NCCL_IB_HCA`

  - name: unreachable
    source: errno(3)
    errno: {110: Connection timed out, 101: Network is unreachable, 111: Connection refused, 113: No route to host,
            103: Software caused connection abort}
    rule: system-error
    weight: symptom
    quote: true
    message: NCCL or its plugin could not reach what the line names
    effect: the call fails
    fix: see that the other end is running, and that a route and the firewall lead to it

  - name: connection-reset
    source: errno(3)
    sign: PeerClosed
    errno: {104: Connection reset, 32: Broken pipe}
    rule: peer-lost
    weight: symptom
    message: a peer closed its connection
    effect: that peer failed first, and the cause is in its output
    fix: read the log of the peer, and its `dmesg` for the OOM killer

  # These mean something only beside the call that failed.
  - name: by-call
    source: errno(3)
    errno: {22: Invalid argument, 19: No such device, 61: No data available, 14: Bad address}

  - name: system-call
    source: include/checks.h, misc/socket.cc, os/, proxy.cc
    yields: true
    warn: ['Call to * failed', 'Socket creation failed', 'UDS: Socket creation error', 'UDS: Binding to socket', 'Poll failed',
           'ocketTryAccept: ', 'Could not map * size', 'etaffinity failed', 'close failed: ', 'Thread join failed',
           'Error waiting for pthread_join', 'failed to join thread']
    rule: system-error
    weight: symptom
    quote: true
    message: a call to the system failed
    effect: NCCL cannot go on
    fix: look for an earlier error; otherwise the call's manual page tells what its error means
