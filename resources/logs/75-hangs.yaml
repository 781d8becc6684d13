# What core/logs/HangReports.h finds. RANKS stands for those that the report names.
causes:
  - name: ras-dead
    source: ras/client_support.cc
    sign: Laggard
    rule: rank-lagging
    weight: symptom
    message: RANKS died, or can no longer be reached
    effect: &wait the other ranks wait until they time out
    fix: read that node's output and its `dmesg`, and see that the node is up

  - name: ras-silent
    source: ras/client_support.cc
    sign: Laggard
    rule: rank-lagging
    weight: symptom
    message: RANKS did not answer NCCL's RAS
    effect: *wait
    fix: see whether the process still runs, and read that node's output and its `dmesg`

  - name: ras-error
    source: ras/client_support.cc
    sign: Laggard
    rule: rank-lagging
    weight: symptom
    message: NCCL has an error on RANKS
    effect: *wait
    fix: read the `NCCL WARN` lines of that node

  - name: ras-stuck
    source: ras/client_support.cc
    sign: Laggard
    rule: rank-lagging
    weight: symptom
    message: the job stands still, and waits for RANKS
    effect: no count has moved between two reports
    fix: &stack take that process's stack, as with `py-spy dump`, and read its node's `dmesg`

  - name: ras-behind
    source: ras/client_support.cc
    sign: Laggard
    rule: rank-lagging
    weight: slows
    message: the other ranks wait for RANKS
    effect: the job hangs, unless the report only caught it between two calls
    fix: ask `ncclras` again, with `-v` if it lists no rank; if the counts stay, take that process's stack, as with
      `py-spy dump`

  - name: ras-ahead
    source: ras/client_support.cc
    sign: Laggard
    rule: rank-lagging
    weight: slows
    message: most ranks have not launched a collective that RANKS did
    effect: the job hangs, unless the report only caught it between two calls
    fix: ask `ncclras -v`, which lists the ranks that are behind; if the counts stay, take their stacks, and look for a
      call that only some ranks make

  - name: ras-status
    source: ras/client_support.cc
    sign: Laggard
    rule: rank-lagging
    weight: slows
    message: RAS shows RANKS in another state than the rest
    effect: the job hangs, unless it was just starting or ending
    fix: ask `ncclras` again; if nothing changes, read that node's output

  - name: ras-moving
    source: ras/client_support.cc
    sign: Laggard
    rule: rank-lagging
    weight: remark
    message: the last report caught RANKS out of step
    effect: none; the counts have risen since the report before
    fix: if it is always the same rank, look at its GPU's clocks and its data loader

  - name: ras-unnamed
    source: ras/client_support.cc
    sign: Laggard
    rule: rank-lagging
    weight: slows
    message: NCCL's RAS reports that something is wrong
    effect: the job may hang
    fix: give the whole output of `ncclras -v`

  - name: recorder-missing
    source: PyTorch's flight recorder
    sign: Laggard
    rule: rank-lagging
    weight: symptom
    message: the other ranks wait for RANKS in a collective
    effect: *wait
    fix: look at what that rank did instead; its own output and its node's `dmesg` may tell

  - name: recorder-state
    source: PyTorch's flight recorder
    sign: Laggard
    rule: rank-lagging
    weight: symptom
    message: a collective had come to another state on RANKS than on the rest
    effect: *wait
    fix: compare the states; a collective that all ranks began and some did not finish points to a GPU or the network

  - name: recorder-mismatch
    source: PyTorch's flight recorder
    sign: Laggard
    rule: ranks-disagree
    weight: symptom
    message: RANKS called a collective with another kind, size or type than others
    effect: the collective hangs, or gives wrong values
    fix: make every rank issue the same calls in the same order; the fabric is not at fault

  - name: recorder-no-dump
    source: PyTorch's flight recorder
    sign: Laggard
    rule: rank-lagging
    weight: slows
    message: the flight recorder has no dump from RANKS
    effect: it cannot tell what the others wait for; a rank that has died, or hangs in the driver, writes none
    fix: see that the dumps of every node were gathered; then read that rank's output and its node's `dmesg`

  - name: desync-together
    source: PyTorch's TraceUtils.h
    sign: Laggard
    rule: job-failed
    weight: symptom
    message: every rank began a collective, and none finished it
    effect: no rank lags, so the report cannot name a node
    fix: see whether the ranks called it with different sizes; if not, look at the ports, and read each node's `dmesg`

  - name: desync-missing
    source: PyTorch's TraceUtils.h
    sign: Laggard
    rule: rank-lagging
    weight: symptom
    message: the other ranks wait for RANKS of their process group
    effect: *wait
    fix: look at what that rank did instead; PyTorch counts within the group, so the host holds only for the default one

  - name: desync-unfinished
    source: PyTorch's TraceUtils.h
    sign: Laggard
    rule: rank-lagging
    weight: symptom
    message: RANKS began a collective, and never finished it
    effect: *wait
    fix: look for a rank that called another collective, then at the GPU and the ports; PyTorch counts within the group, so
      the host holds only for the default one
