name: an MPI program
source: "Each program's manual, on GPU-aware MPI"
started-as: [IMB-*, gmx_mpi, lmp, lmp_*, pw.x, cp2k.psmp, wrf.exe]
flows:
  - {carries: gpu-messages, over: mpi, when: [imb-mpi1-gpu, gpu/aware on, GMX_ENABLE_DIRECT_GPU_COMM=*]}
  - {carries: messages, over: mpi}
