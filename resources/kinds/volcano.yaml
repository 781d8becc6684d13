- kinds: [Job]
  if: object.spec.tasks
  source: "volcano-sh/volcano v1.15.1: pkg/controllers/job/plugins"
  gives:
  - {if: object.spec.plugins.env, VC_TASK_INDEX: unknown, VK_TASK_INDEX: unknown}
  - {if: object.spec.plugins.pytorch, MASTER_ADDR: unknown, MASTER_PORT: unknown, RANK: unknown, WORLD_SIZE: nodes}
  - {if: object.spec.plugins.mpi, MPI_HOST: unknown}
  # The `svc` plugin's VC_<TASK>_HOSTS and VC_<TASK>_NUM come from a ConfigMap of its own.
  givesMore: <?object.spec.plugins.svc>
  jobs:
  - oneRun: <?object.spec.plugins.pytorch>
    pods: [{each: "object.spec.tasks[]", template: <pod.template>, count: <pod.replicas|1>}]
