# What NCCL's own diagnostics print, from 2.31. [INFO] marks a problem, a state, or a check that could not run.
causes:
  - name: diagnostic-passed
    source: &source diagnostics.cc, ras/diagnostics*.cc
    sign: Diagnostic
    outranks: true
    other: ['NCCL DIAG [OK]', 'NCCL DIAG === ', 'NCCL DIAG *diagnostics completed in']
    normal: a check of NCCL's own found nothing wrong

  - name: diagnostic-aside
    source: *source
    sign: Diagnostic
    outranks: true
    other: ['NCCL DIAG *p2p: temporarily enabled', 'NCCL DIAG *No user action or further', 'NCCL DIAG *only the first device is tested',
            'NCCL DIAG *net devices are shared across ranks', 'NCCL DIAG *ECC: no uncorrected volatile errors',
            'NCCL DIAG *env var(s) differ across ranks', 'NCCL DIAG *p2p: resource cleanup failed']
    normal: NCCL's diagnostics say how they went about a check, or what needs no action

  - name: diagnostic-ecc
    source: *source
    sign: Diagnostic
    outranks: true
    other: ['NCCL DIAG *ECC: uncorrected volatile errors', 'NCCL DIAG *ECC: corrected volatile errors']
    rule: gpu-fault
    weight: slows
    message: NCCL's diagnostics found errors in a GPU's memory
    effect: the GPU may end the job
    fix: read `nvidia-smi -q -d ECC,ROW_REMAPPER` there, and reset the GPU; have it replaced if they recur

  - name: diagnostic-xid
    source: *source
    sign: Diagnostic
    outranks: true
    other: ['NCCL DIAG *Xid * detected *on host']
    rule: gpu-fault
    weight: slows
    message: NCCL's diagnostics found a fault of a GPU or an NVSwitch in the kernel's log
    effect: it may end the job
    fix: give `weft log` the output of `dmesg` from that node, which says what the number means

  - name: diagnostic-nvlink
    source: *source
    sign: Diagnostic
    outranks: true
    other: ['NCCL DIAG *: inactive link(s)', 'NCCL DIAG *: link-count mismatch', 'NCCL DIAG *: inconsistent link speeds']
    rule: nvlink-fault
    weight: slows
    message: NCCL's diagnostics found links between GPUs that are down, missing or slow
    effect: every collective that includes such a GPU is slower, or fails
    fix: read `nvidia-smi nvlink -s` there, or `amd-smi xgmi`

  - name: diagnostic-peer-data
    source: *source
    sign: Diagnostic
    outranks: true
    other: ['NCCL DIAG *p2p: write mismatch', 'NCCL DIAG *p2p: read mismatch']
    rule: &rule nccl-diagnostic
    weight: fatal
    message: NCCL's diagnostics sent data from one GPU to another, and other data arrived
    effect: the job may hang, or compute wrong results
    fix: &peers look at ACS and the IOMMU on that node, and at the pair in `nvidia-smi topo -p2p r`; between nodes, at IMEX

  - name: diagnostic-peer-access
    source: *source
    sign: Diagnostic
    outranks: true
    other: ['NCCL DIAG *peer accesses passed verification', 'NCCL DIAG *GPU P2P edges verified', 'NCCL DIAG *p2p: * srcRank=']
    rule: *rule
    weight: slows
    message: NCCL's diagnostics could not move data between some GPUs
    effect: a collective that uses such a pair may fail or hang
    fix: *peers

  - name: diagnostic-slow-rank
    source: *source
    sign: Diagnostic
    outranks: true
    other: ['NCCL DIAG *% off median']
    rule: *rule
    weight: slows
    message: NCCL's diagnostics measured a rank's network far from the others'
    effect: a collective is as slow as its slowest link
    fix: "`weft verify` measures each rail by itself"

  - name: diagnostic-transfer-failed
    source: *source
    sign: Diagnostic
    outranks: true
    other: ['NCCL DIAG *server_rank=*tool run', 'NCCL DIAG *server_rank=*no bandwidth data']
    rule: *rule
    weight: slows
    message: NCCL's diagnostics could not run `ib_write_bw` between two ranks
    effect: either the path fails, or perftest does not work there
    fix: "`weft verify` tests that pair, and says why it fails"

  - name: diagnostic-settings
    source: *source
    sign: Diagnostic
    outranks: true
    other: ['NCCL DIAG *NCCL environment: mismatch', 'NCCL DIAG *NCCL environment: * on rank(s)']
    rule: *rule
    weight: remark
    message: NCCL's diagnostics found settings that differ between ranks
    effect: that is right for a node's own devices, interface or GID index, and otherwise seldom meant
    fix: mpirun forwards only the names given with -x

  - name: diagnostic-ranks-differ
    source: *source
    sign: Diagnostic
    outranks: true
    other: ['NCCL DIAG *mismatch across']
    rule: *rule
    weight: slows
    message: NCCL's diagnostics found that the nodes differ in their GPUs or drivers
    effect: the job may fail, or run at the pace of the slowest
    fix: bring those nodes in line with the others, or leave them out

  - name: diagnostic-not-run
    source: *source
    sign: Diagnostic
    outranks: true
    other: ['NCCL DIAG *unavailable', 'NCCL DIAG *incomplete', 'NCCL DIAG *diagnostics skipped', 'NCCL DIAG *not usable',
            'NCCL DIAG *unable to ', 'NCCL DIAG *: cannot ', 'NCCL DIAG *could not locate', 'NCCL DIAG *tool missing',
            'NCCL DIAG *net bw: failed: ', 'NCCL DIAG *net bw: invalid ', 'NCCL DIAG *setup failed on rank',
            'NCCL DIAG *probe timed out', 'NCCL DIAG *aborting check', 'NCCL DIAG *check returned', 'NCCL DIAG *detect returned',
            'NCCL DIAG *truncated', 'NCCL DIAG *no kernel-log source', 'NCCL DIAG *require root access',
            'NCCL DIAG *inaccessible', 'NCCL DIAG *comparison may be partial', 'NCCL DIAG *no driver installed',
            'NCCL DIAG *server_rank=']
    normal: a check of NCCL's own could not run here, and so says nothing

  - name: diagnostic-state
    source: *source
    sign: Diagnostic
    outranks: true
    other: ['NCCL DIAG *IOMMU ', 'NCCL DIAG *ATS state: ', 'NCCL DIAG *Paths: ', 'NCCL DIAG *min/median/max',
            'NCCL DIAG *rdma_topo check: mixed']
    rule: *rule
    weight: remark
    message: NCCL's diagnostics point to how the nodes are set up
    effect: none, unless the job is slow or fails between GPUs and NICs

  - name: diagnostic-other
    source: *source
    sign: Diagnostic
    outranks: true
    other: ['NCCL DIAG [']
    rule: *rule
    weight: slows
    message: NCCL's diagnostics report a problem
    effect: NCCL goes on in spite of it
    fix: look the check up in NCCL's guide to its diagnostics
