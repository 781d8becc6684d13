#include "jobfile/Reading.h"

using namespace weft;
using namespace weft::test;

TEST_CASE("sbatch directives are read up to the first command") {
    const Job job =
        jobIn("#!/bin/bash\n#SBATCH -N2 --gres=gpu:h100:8 # all\n#SBATCH -w 'gpu[01-02]'\n#SBATCH --exclude=gpu09\n"
              "ulimit -l unlimited\n#SBATCH --nodes=9\nsrun -K1 --mpi pmix ./app\n");
    CHECK(job.scheduler == Scheduler::Slurm);
    CHECK(job.launcher == Launcher::Srun);
    CHECK(job.nodeCount == 2);
    CHECK(job.gpusPerNode == 8);
    CHECK(job.nodes == Names{"gpu01", "gpu02"});
    CHECK(job.excludedNodes == Names{"gpu09"});
    CHECK(job.limits.memlockKib == -1);
}

TEST_CASE("a job knows what its ranks run, and how many GPUs they drive where it says so") {
    const auto work = [](const std::string& script) {
        const Job job = jobIn(script);
        return job.command + " " + (job.gpusDriven ? std::to_string(*job.gpusDriven) : "?");
    };
    CHECK(work("srun -N 4 --ntasks-per-node=8 python -u src/t.py") == "t.py 32");
    CHECK(work("srun -N 4 numactl -l ./app") == "app 4");
    CHECK(work("srun -N 4 -n $TASKS python -m pkg.t") == "pkg.t ?");
    CHECK(work("torchrun --standalone --nproc-per-node=4 t.py") == "t.py 4");
    CHECK(work("torchrun --standalone --nproc-per-node=gpu t.py") == "t.py ?");
    CHECK(work("mpirun -np 2 -H a,b all_reduce_perf -g 8") == "all_reduce_perf 16");
    CHECK(work("docker run --gpus 2 image torchrun --standalone --nproc-per-node=8 t.py") == "t.py 2");
}

TEST_CASE("the node count comes from the innermost command that settles it") {
    const auto nodes = [](const std::string& script) { return jobIn(script).nodeCount.value_or(0); };
    CHECK(nodes("torchrun --standalone t.py") == 1);
    CHECK(nodes("torchrun --nproc_per_node=8 t.py --nnodes 4") == 1);
    CHECK(nodes("python3 -u -m torch.distributed.run --nnodes=2:4 t.py") == 4);
    CHECK(nodes("torchrun --nnodes $N t.py") == 0);
    CHECK(nodes("torchrun $ARGS t.py") == 0);
    CHECK(nodes("#SBATCH --nodes 3\nsrun torchrun --nnodes $SLURM_NNODES t.py") == 3);
    CHECK(nodes("srun -n 16 --ntasks-per-node=8 ./app") == 2);
    CHECK(nodes("mpirun -np 16 -H a:8,b:8 ./app") == 2);
    CHECK(nodes("mpirun -np 32 --map-by ppr:8:node --hostfile hosts ./app") == 4);
    CHECK(nodes("mpirun -np 8 ./app") == 1);
    CHECK(nodes("mpirun -np 8 --hostfile hosts ./app") == 0);
    CHECK(nodes("deepspeed --num_nodes 2 t.py") == 2);
    CHECK(nodes("sbatch -N 5 --wrap 'srun ./app'") == 5);
    CHECK(nodes("export NCCL_A=1") == 0);
}

TEST_CASE("srun passes on what --export allows") {
    CHECK(fateOfA("#SBATCH --export=NONE\nexport NCCL_A=1\nsrun ./app") == "not forwarded");
    CHECK(fateOfA("#SBATCH --export=NONE\nexport NCCL_A=1\nsrun --export=ALL ./app") == "1");
    CHECK(fateOfA("#SBATCH --export=NONE\nexport NCCL_A=1 SLURM_EXPORT_ENV=ALL\nsrun ./app") == "1");
    CHECK(fateOfA("#SBATCH --export=NONE\nexport NCCL_A=1\nunset SLURM_EXPORT_ENV\nsrun ./app") == "1");
    CHECK(fateOfA("export NCCL_A=1\nsrun --export=PATH,NCCL_A ./app") == "1");
    CHECK(fateOfA("export NCCL_A=1\nsrun --export=B=2 ./app") == "not forwarded");
    CHECK(fateOfA("srun --export=ALL,NCCL_A=mlx5_0,mlx5_1 ./app") == "mlx5_0");
}

TEST_CASE("mpirun forwards by its kind and its way of starting ranks") {
    CHECK(fateOfA("export NCCL_A=1\nmpirun -H a,b ./app") == "not forwarded");
    CHECK(fateOfA("export NCCL_A=1\nmpirun -H a,b --mca pml ob1 -x NCCL_A ./app") == "1");
    CHECK(fateOfA("export NCCL_A=1\nmpirun -H a,b --mca mca_base_env_list 'B=1;NCCL_A' ./app") == "1");
    CHECK(fateOfA("export NCCL_A=1\nmpirun -H a,b $MORE ./app") == "?");
    CHECK(fateOfA("export NCCL_A=1\nmpirun -H localhost:8 ./app") == "1");
    CHECK(fateOfA("#SBATCH -N2\nexport NCCL_A=1\nmpirun --hostfile h ./app") == "1");
    CHECK(fateOfA("export NCCL_A=1\nmpirun -hosts a,b -ppn 8 ./app") == "1");
    CHECK(fateOfA("mpiexec -f hosts -genv NCCL_A 2 -genv B=3 ./app") == "2");
    CHECK(fateOfA("NCCL_A=1\n$MPI/bin/mpirun -H a,b -x NCCL_A=$NCCL_A ./app") == "1");
    CHECK(fateOfA("NCCL_A=1\nmpirun -H a,b -x NCCL_A ./app") == "not exported");
    CHECK(fateOfA("o='-x NCCL_A=1'; [ -e x ] && o=\"$o -x B=2\"\nmpirun -H a,b $o ./app") == "1");
    CHECK(fateOfA("[ -e x ] && o='-x NCCL_A=1'\nmpirun -H a,b $o ./app") == "?");
    CHECK(fateOfA("o=(-x B=1); [ -e x ] && o+=(-x NCCL_A=1)\nmpirun -H a,b \"${o[@]}\" ./app") == "?");
    CHECK(fateOfA("for i in $(seq $N); do export NCCL_A=1; mpirun -H a,b -x NCCL_A=2 ./app; done") == "2");
    CHECK_FALSE(jobIn("ulimit -l unlimited\nmpirun -H a,b ./app").limits.memlockKib);
}

TEST_CASE("docker gives a container only what its options name") {
    CHECK(fateOfA("export NCCL_A=1\ndocker run img:1 ./app") == "not forwarded");
    CHECK(fateOfA("export NCCL_A=1\ndocker run -it --rm -e NCCL_A $IMAGE ./app") == "1");
    CHECK(fateOfA("echo 'NCCL_A=\"1\"' >vars\nsudo docker run --env-file vars img:1") == "\"1\"");

    const Container bare = *jobIn("docker run --gpus all $IMAGE torchrun t.py").container;
    CHECK(bare.attachment == Attachment::Private);
    CHECK(bare.hasRdmaDevices == false);
    CHECK(bare.mayLockMemory == false);
    CHECK(bare.hasDefaultShm == true);

    const Container full =
        *jobIn("docker run --net=host --device /dev/infiniband --ulimit memlock=-1 --shm-size 2g -v /a:/b:ro img:1")
             .container;
    CHECK(full.attachment == Attachment::Host);
    CHECK(full.hasRdmaDevices == true);
    CHECK(full.mayLockMemory == true);
    CHECK(full.shmKib == 2 * 1024 * 1024);
    CHECK(full.images == Names{"img:1"});
    CHECK(full.mounts == Names{"/b"});

    CHECK(jobIn("docker run --device /dev/infiniband/rdma_cm img:1").container->hasRdmaDevices == false);
    CHECK_FALSE(jobIn("docker run --device /dev/infiniband/uverbs0 img:1").container->hasRdmaDevices.has_value());

    const Container doubtful = *jobIn("docker run $OPTIONS img:1 ./app").container;
    CHECK_FALSE(doubtful.hasRdmaDevices.has_value());
    CHECK_FALSE(doubtful.hasDefaultShm.has_value());
}

TEST_CASE("pyxis and Apptainer keep the host's variables, but not its search paths") {
    const Job pyxis = jobIn(
        "export NCCL_A=1 LD_LIBRARY_PATH=/host\nsrun --container-image=hub.lab#a:1 --no-container-mount-home ./app");
    CHECK(pyxis.container->runtime == Runtime::Pyxis);
    CHECK(pyxis.container->images == Names{"hub.lab#a:1"});
    CHECK(fateOfA("srun --container-image=a --container-env=NCCL_A=1 ./app") == "not forwarded");
    CHECK(fate(pyxis, "NCCL_A") == "1");
    CHECK(fate(pyxis, "LD_LIBRARY_PATH") == "none");

    CHECK(fateOfA("export NCCL_A=1\nsrun apptainer exec --nv a.sif ./app") == "1");
    CHECK(fateOfA("export NCCL_A=1\nsrun apptainer exec --cleanenv a.sif ./app") == "not forwarded");
    CHECK(fateOfA("export NCCL_A=1 SINGULARITYENV_NCCL_A=2\nsingularity exec -e -B /a $SIF ./app") == "2");
    CHECK(fateOfA("apptainer run --env NCCL_A=a,b a.sif") == "a,b");
    CHECK(fate(jobIn("export APPTAINERENV_LD_LIBRARY_PATH='/a:$LD_LIBRARY_PATH'\napptainer exec a.sif ./app"),
               "LD_LIBRARY_PATH") == "prepend /a");
}

TEST_CASE("a job's limits are those that its ranks start with") {
    CHECK(jobIn("ulimit -s unlimited -n 4096\nulimit -Sl 64\nsrun ./app").limits == Limits{64, -1, 4096});
    CHECK(jobIn("ulimit -l 64\ndocker run --ulimit stack=67108864 --ulimit nofile=1024:2048 image ./app").limits ==
          Limits{{}, 65536, 1024});
}
