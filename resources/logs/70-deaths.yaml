# What the patterns in core/logs/FailureLines.cpp stand for, beside `failure`, `timeout` and `cuda`.
causes:
  - name: crash
    source: glibc, bash and the launchers
    sign: Failure
    rule: job-failed
    weight: symptom
    quote: true
    message: the job ended with an error

  - name: killed
    source: bash, Kubernetes and the launchers
    sign: Failure
    rule: job-failed
    weight: symptom
    quote: true
    message: a rank was killed with SIGKILL
    effect: it could print no reason, and the others lose their peer
    fix: look for `oom-kill` in the node's `dmesg`, and at the job's memory limit;
      a launcher also kills ranks that do not stop

  - name: stopped
    source: Slurm, torchrun, DeepSpeed and MPICH
    sign: Failure
    rule: job-failed
    weight: symptom
    quote: true
    message: the job was told to stop
    effect: a user or the scheduler cancelled it, or its launcher saw a rank fail
    fix: ask the scheduler why, as with `sacct -j ID -o State,Reason`, and read the output of the other nodes

  - name: library-fatal
    source: NVSHMEM, UCX, libfabric, Open MPI and MPICH
    sign: Failure
    rule: library-failed
    weight: symptom
    quote: true
    message: &message a communication library other than NCCL failed
    effect: &effect that rank stops, and the others lose their peer or wait for it
    fix: &fix look at that library's first error, and at its own choice of devices; it does not read NCCL's variables

  - name: library-error
    source: NVSHMEM, libfabric and UCX
    yields: true
    other: ['UCX  ERROR', 'UCX ERROR']
    rule: library-failed
    weight: symptom
    quote: true
    message: *message
    effect: *effect
    fix: *fix

  - name: stall
    source: Horovod, XLA, vLLM, Cray MPICH and Linux
    rule: hang-reported
    weight: symptom
    quote: true
    message: the framework reports that ranks are waiting
    effect: nothing shows that the job went on
    fix: compare what each rank was doing; a rank that is stuck elsewhere makes the others wait
