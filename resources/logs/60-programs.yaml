# Gloo, PyTorch, the launchers and the scheduler.
causes:
  - {name: gloo-loopback, source: PyTorch's ProcessGroupGloo.cpp, sign: GlooLoopback,
     other: ['Using the loopback address as fallback']}
  - name: gloo-no-interface
    source: Gloo's transport/tcp/device.cc
    other: ['gloo/transport/tcp*Unable to find address for']
    rule: gloo-no-match
    weight: fatal
    quote: true
    message: "`GLOO_SOCKET_IFNAME` names an interface that the node lacks"
    effect: PyTorch fails to start
    fix: give the whole name of an interface; Gloo takes no prefixes
  - {name: gloo-mesh, source: Gloo's transport/tcp/pair.cc, sign: GlooMesh,
     other: ['Gloo connectFullMesh failed', 'gloo/transport/tcp*] connect [']}

  - name: timeout
    source: PyTorch's ProcessGroupNCCL.cpp; nccl-tests
    sign: Timeout
    other: ['Watchdog caught collective operation timeout', 'watchdog got stuck', 'Test timeout (']
    rule: job-failed
    weight: symptom
    message: a collective timed out
    effect: some rank never made its call, or its data never arrived
    fix: compare what each rank was doing; a rank that is stuck elsewhere makes the others wait

  - name: store-timeout
    source: PyTorch's TCPStore.cpp and elastic/rendezvous
    sign: Failure
    other: ['rror: Socket Timeout', 'Timed out after * waiting for clients', 'wait timeout after *keys: ',
            'Timed out initializing process group', 'api.RendezvousTimeoutError']
    rule: job-failed
    weight: symptom
    quote: true
    message: ranks waited in vain for others at PyTorch's store
    effect: some rank never arrived there, or could not reach it
    fix: read the output of the other nodes; check that all of them started, with one number of nodes and one rendezvous
      address

  - name: time-limit
    source: Slurm, PBS and LSF
    sign: TimeLimit
    other: ['DUE TO TIME LIMIT', 'PBS: job killed: walltime', 'TERM_RUNLIMIT: ']
    rule: job-failed
    weight: symptom
    message: the scheduler ended the job at its time limit
    effect: it needs more time, or it had stopped making progress
    fix: compare the time of its last output with the limit

  - name: killed-for-memory
    source: Slurm, PBS, LSF and Kubernetes
    sign: OutOfMemory
    other: ['srun: error*: Out Of Memory', 'oom-kill event', 'oom_kill event', 'OOMKilled', 'PBS: job killed: mem',
            'TERM_MEMLIMIT: ']
    rule: out-of-memory
    weight: fatal
    message: a rank was killed for using too much of the host's memory
    effect: the other ranks lose their peer
    fix: ask for more memory, or use less; the fabric is not at fault

  - name: exception
    source: Python; glog
    sign: Exception
    yields: true
    other: ['Check failed: ']
    rule: application-error
    weight: symptom
    quote: true
    message: the program raised an exception of its own
    effect: that rank stops, and the others lose their peer or wait for it
    fix: read its traceback; nothing in it points to the fabric

  - name: segfault
    source: glibc, PyTorch's elastic agent and Open MPI
    sign: Failure
    yields: true
    other: ['Segmentation fault', 'failed (exitcode: -11)', 'exited on signal 11', 'Signal 11 (SIGSEGV)']
    rule: job-failed
    weight: symptom
    quote: true
    message: &failed the job ended with an error

  - name: failure
    source: PyTorch, nccl-tests, Slurm, Open MPI, MPICH, DeepSpeed, Ray, UCX and bash
    sign: Failure
    yields: true
    other: ['Test NCCL failure', 'NCCL operation* failed', 'terminated with exception', 'terminate called after throwing',
            'failed (exitcode: ', 'DUE TO NODE FAILURE', 'NCCL error*:', ':*NCCL error', 'DistBackendError',
            'DistNetworkError', 'DistStoreError', 'ChildFailedError', 'srun: error: *: task', 'exited on signal',
            'exited with non-zero status', 'Process received signal', 'noticed that process rank',
            'was unable to launch', 'MPI_ABORT was invoked', 'aborting the MPI job', 'BAD TERMINATION OF ONE',
            'Terminating process * via signal', 'exits with return code', 'ray.exceptions.*Error', 'Fatal Python error',
            'died from signal', ':0:*Caught signal ', '.c:* Fatal: ']
    rule: job-failed
    weight: symptom
    quote: true
    message: *failed

  - name: invented
    source: tutorials
    sign: Invented
    other: ['transport selected:']
    info: ['transport selected:', 'Using * channels, ']
    rule: log-not-from-nccl
    weight: slows
    message: NCCL prints no lines such as `transport selected:`; they come from a tutorial, not from a run
    effect: they say nothing of which network was used
    fix: "look for `Using network IB` or `Using network Socket`, and for `Channel 00/0 : ... via NET/IB/0`"
