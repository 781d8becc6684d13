name: OSU Micro-Benchmarks
source: "osu-micro-benchmarks 7.5: README"
started-as: [osu_*]
runs-in-pairs: [osu_latency*, osu_bw, osu_bibw, osu_put_*, osu_get_*, osu_acc_*, osu_fop_*, osu_cas_*, osu_*ccl_latency,
                osu_*ccl_bw, osu_*ccl_bibw]
flows:
  - {carries: collectives, over: nccl, when: [osu_nccl_*, osu_xccl_*]}
  - {carries: start-up, over: mpi, when: [osu_nccl_*, osu_xccl_*]}
  - {carries: gpu-messages, over: mpi, when: ["d [dh]", h d, "m* m[dh]", -d cuda, -d rocm, -d managed, -d openacc,
                                               --accelerator cuda, --accelerator rocm, --accelerator managed]}
  - {carries: messages, over: mpi}
