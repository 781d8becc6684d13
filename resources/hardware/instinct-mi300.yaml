title: Instinct MI300X, MI325X, MI350X and MI355X
summary: Eight GPUs, each with an xGMI link to every other. The rails' maker, not the GPU, decides on the plugin.
source: "ROCm/cvs: cvs/input/env_file/rccl; ROCm/gpu-cluster-networking; oracle-quickstart/oci-hpc-oke"
recognise: {gpu: "MI300X|MI325X|MI35[05]X"}
gpus: 8
gpu-links: 7
job:
  extends: parts/instinct
