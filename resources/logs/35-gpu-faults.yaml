# What the GPU's driver reports: CUDA's errors that point to hardware, and the kernel's Xids.
causes:
  - name: nvlink-uncorrectable
    source: CUDA's error strings
    sign: Cuda
    anywhere: ['Cuda failure *uncorrectable NVLink error']
    other: ['rror*uncorrectable NVLink error', 'CUDA failure *uncorrectable NVLink error',
            'CUDA_ERROR_NVLINK_UNCORRECTABLE']
    rule: nvlink-fault
    weight: fatal
    message: an NVLink had an error that it could not correct
    effect: &lost the rank stops, and the others lose their peer
    fix: &nvlink-fix read the Xids in the node's `dmesg`, Fabric Manager's log and `nvidia-smi nvlink -e`; reset the GPUs,
      and have the node repaired if it recurs

  - name: peer-memory-gone
    source: CUDA's error strings
    sign: Cuda
    anywhere: ['Cuda failure *Invalid access of peer GPU memory']
    other: ['rror*Invalid access of peer GPU memory', 'CUDA failure *Invalid access of peer GPU memory']
    rule: cuda-error
    weight: symptom
    message: a GPU could not reach another's memory over NVLink
    effect: *lost
    fix: look for a rank that exited first; if there is none, read the Xids in `dmesg` for a fault of NVLink

  - name: memory-uncorrectable
    source: CUDA's error strings
    sign: Cuda
    anywhere: ['Cuda failure *uncorrectable ECC error']
    other: ['uncorrectable ECC error encountered', 'CUDA_ERROR_ECC_UNCORRECTABLE']
    rule: gpu-fault
    weight: fatal
    message: &memory a GPU's memory had an error that it could not correct
    effect: *lost
    fix: &memory-fix reset the GPU, and read `nvidia-smi -q -d ECC,ROW_REMAPPER`; have it replaced if it recurs

  - name: nvlink-degraded
    source: init.cc, from 2.32
    anywhere: ['NVLink fabric health reports DEGRADED_BANDWIDTH']
    rule: nvlink-fault
    weight: slows
    quote: true
    message: a GPU's NVLink fabric runs at less than its full bandwidth
    effect: every collective that includes it is slower
    fix: read `Fabric` in `nvidia-smi -q`, and look for links that are down in `nvidia-smi nvlink -s`

  - name: switch-fatal
    source: &nvswitch src/common/nvswitch of NVIDIA's open kernel modules
    sign: Xid
    other: ['SXid (*, Fatal, ', 'SXid (*Shutting Down', 'SXid (*SOE HALTED', 'SXid (*Heartbeat Shutdown']
    rule: nvlink-fault
    weight: fatal
    message: an NVSwitch had a fatal error
    effect: &links-lost the work of every GPU that used the link is lost
    fix: *nvlink-fix

  - name: nvlink-survived
    source: *nvswitch
    sign: Xid
    other: ['SXid (*, Non-fatal, ', 'NVRM: Xid* Nonfatal ']
    rule: nvlink-fault
    weight: slows
    message: an NVLink had an error that the driver calls non-fatal
    effect: the link stays up, though the work that was using it may have ended
    fix: if it recurs, read Fabric Manager's log and `nvidia-smi nvlink -e`

  - name: switch-corrected
    source: *nvswitch
    sign: Xid
    other: ['SXid (*, Correctable, ']
    rule: nvlink-fault
    weight: remark
    message: an NVSwitch corrected an error
    effect: none, unless it happens often
    fix: read `nvidia-smi nvlink -e`

  - name: switch-error
    source: *nvswitch
    sign: Xid
    other: ['SXid (PCI:']
    rule: nvlink-fault
    weight: slows
    quote: true
    message: an NVSwitch reported an error
    effect: traffic through it may be slower, or lost
    fix: look its number up in NVIDIA's Fabric Manager user guide, and read Fabric Manager's log

  - {name: xid-recovered, source: NVIDIA's Xid catalog, other: ['GPU recovery action changed * to 0x0 (None)'],
     normal: the GPU needs no further recovery}

  # By number. An Xid that names an earlier one as its cause counts as that one.
  - {name: xid-nvlink, source: &catalog NVIDIA's Xid catalog, sign: Xid,
     code: [74, 136, 144, 145, 146, 147, 148, 149, 150, 155, 166, 170],
     rule: nvlink-fault, weight: fatal, message: an NVLink failed, effect: *links-lost, fix: *nvlink-fix}
  - {name: xid-memory, source: *catalog, sign: Xid, code: [48, 64, 94, 95, 140, 157, 161, 171, 172],
     rule: gpu-fault, weight: fatal, message: *memory, effect: *lost, fix: *memory-fix}

  - name: xid-memory-worn
    source: *catalog
    sign: Xid
    code: [63, 92, 156, 160]
    rule: gpu-fault
    weight: slows
    message: a GPU's memory has faulty cells, which it corrects or sets aside
    effect: none yet; errors that it cannot correct may follow
    fix: read `nvidia-smi -q -d ECC,ROW_REMAPPER`, and reset the GPU if a remapping is pending

  - name: xid-off-the-bus
    source: *catalog
    sign: Xid
    code: [79]
    other: ['NVRM: *fallen off the bus']
    rule: gpu-fault
    weight: fatal
    message: a GPU has fallen off the PCIe bus
    effect: *lost
    fix: power-cycle the node, and have its power, cooling and the GPU's seating checked

  - name: xid-firmware
    source: *catalog
    sign: Xid
    code: [62, 110, 119, 120, 143, 169]
    rule: gpu-fault
    weight: fatal
    message: a GPU's firmware failed, or stopped answering
    effect: calls to that GPU hang or fail
    fix: reset the GPU or power-cycle the node; if it recurs, update the driver

  - name: xid-cut-off
    source: nverror.h of NVIDIA's open kernel modules
    sign: Xid
    code: [158, 167, 173]
    rule: gpu-fault
    weight: fatal
    message: a GPU, or its link to the host, stopped answering
    effect: *lost
    fix: power-cycle the node, and have it repaired if it recurs

  - name: xid-stuck-kernel
    source: *catalog
    sign: Xid
    code: [109]
    rule: cuda-error
    weight: survivable
    message: a GPU hung, and could not switch to other work
    effect: *lost
    fix: reset the GPU; suspect it if it is always the same one, and otherwise the driver or the program

  - name: xid-recovery
    source: *catalog
    sign: Xid
    code: [154]
    rule: gpu-fault
    weight: symptom
    quote: true
    message: the driver asks for a GPU to be reset, or its node restarted
    effect: no job should use it until then
    fix: do as the line says, and look at the Xid before it

  - name: xid-program
    source: *catalog
    sign: Xid
    code: [13, 31, 43, 137]
    rule: cuda-error
    weight: survivable
    message: a kernel used a bad address or instruction
    effect: *lost
    fix: this is mostly the program's fault, which `compute-sanitizer` finds; suspect the GPU only if it is always the same one

  - name: xid-clean-up
    source: *catalog
    sign: Xid
    code: [45]
    rule: job-failed
    weight: symptom
    message: the driver cleared away a process's work on a GPU
    effect: the process was killed, or an earlier error ended it
    fix: look for an earlier Xid, and at how the job ended

  - name: xid
    source: *catalog
    sign: Xid
    other: ['NVRM: Xid']
    rule: cuda-error
    weight: survivable
    quote: true
    message: the GPU's driver reported an error
    effect: *lost
    fix: look its number up in NVIDIA's Xid catalog
