# What the patterns in core/logs/FailureLines.cpp stand for, beside `failure`, `timeout` and `cuda`.
causes:
  - name: crash
    source: glibc, bash and the launchers
    sign: Failure
    rule: job-failed
    weight: symptom
    quote: true
    message: the job ended with an error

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
    source: NVSHMEM and libfabric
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
