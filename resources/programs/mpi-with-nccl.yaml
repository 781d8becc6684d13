name: an MPI program with NCCL
source: "NVIDIA HPC Benchmarks: the manual; VASP: the OpenACC port"
started-as: [xhpl*, hpl.sh, xhpcg, hpcg.sh, vasp_*]
flows:
  - {carries: messages, over: mpi}
  - {carries: collectives, over: nccl, perhaps: true}
