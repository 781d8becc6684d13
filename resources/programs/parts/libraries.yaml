# What makes one library hand its traffic to another, whatever the program.
mpi-without-ucx: [-*mca pml ob1, -*mca pml cm, -*mca pml ^ucx, OMPI_MCA_pml=ob1, OMPI_MCA_pml=cm, OMPI_MCA_pml=^ucx]
nccl-over-ucx: [NCCL_PLUGIN_P2P=ucx*]
