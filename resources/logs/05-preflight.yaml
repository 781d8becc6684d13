# What the preflight of an export prints.
causes:
  - {name: preflight-passed, source: &source Weft's core/export, sign: Hint, outranks: true,
     other: ['weft preflight: *: ok, ', 'weft preflight: $']}

  - name: preflight-memlock
    source: *source
    sign: Preflight
    outranks: true
    other: ['weft preflight: *: memlock is ']
    rule: memlock-low
    weight: fatal
    message: the preflight stopped the job because locked memory is limited
    effect: &effect no rank was started on that node
    fix: raise the hard limit of `ulimit -l` where the ranks start, as with `LimitMEMLOCK=infinity` for slurmd; a
      container needs `IPC_LOCK` or `--ulimit memlock=-1`

  - name: preflight-rail-down
    source: *source
    sign: Preflight
    outranks: true
    other: ['weft preflight: *: rail * is down']
    rule: hca-port-down
    weight: fatal
    message: the preflight stopped the job because a port is down
    effect: *effect
    fix: check the cable, the transceiver and the switch port, or leave the node out

  - name: preflight-rail-missing
    source: *source
    sign: Preflight
    outranks: true
    other: ['weft preflight: *: rail * is missing']
    rule: rail-missing
    weight: fatal
    message: the preflight stopped the job because a rail is missing
    effect: *effect
    fix: look for the card in `lspci` and `dmesg`, or leave the node out; then probe and export again

  - name: preflight-no-device
    source: *source
    sign: Preflight
    outranks: true
    other: ['weft preflight: *has no usable device file', 'weft preflight: *: no RDMA device']
    rule: rdma-resource-missing
    weight: fatal
    message: the preflight stopped the job because it cannot use an RDMA device
    effect: *effect
    fix: run `ibv_devinfo` inside the job; a container needs /dev/infiniband, and a Pod its RDMA resource

  - name: preflight-gid
    source: *source
    sign: Preflight
    outranks: true
    other: ['weft preflight: *: rail * has no *GID']
    rule: gid-empty
    weight: fatal
    message: the preflight stopped the job because a port lacks the GID that it needs
    effect: *effect
    fix: compare `show_gids` inside the job with the plan; the port's interface needs its address there

  - name: preflight-plugin
    source: *source
    sign: Preflight
    outranks: true
    other: ['weft preflight: *: plugin ', 'weft preflight: *: the * plugin ']
    rule: plugin-missing
    weight: fatal
    message: the preflight stopped the job because NCCL would not load its network plugin
    effect: *effect
    fix: use an image with a plugin that fits its NCCL, on the library path

  - name: preflight-other
    source: *source
    sign: Preflight
    outranks: true
    other: ['weft preflight: ']
    rule: preflight-stopped
    weight: fatal
    message: the preflight stopped the job
    effect: *effect
    fix: correct what the line says, or leave the node out
