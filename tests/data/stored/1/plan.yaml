# weft export --plan THIS_FILE --cluster SNAPSHOT
format: weft-plan
version: 1
target: slurm
profile: profile.yaml
answers:
  command: "train.py"
  nccl: "2.21.5"
  shape: "H100"
