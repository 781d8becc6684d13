- kinds: [PyTorchJob]
  source: "kubeflow/trainer v1.9.4: pkg/controller.v1/pytorch"
  gives: {RANK: unknown, WORLD_SIZE: unknown, MASTER_ADDR: unknown, MASTER_PORT: unknown, PET_NODE_RANK: unknown,
          PET_MASTER_ADDR: unknown, PET_MASTER_PORT: unknown, PET_NPROC_PER_NODE: unknown, PET_NNODES: nodes}
  jobs:
  - oneRun: true
    pods: [{each: object.spec.pytorchReplicaSpecs.*, template: <pod.template>, count: <pod.replicas|1>}]

- kinds: [TFJob, JAXJob, PaddleJob, XGBoostJob]
  source: "kubeflow/trainer v1.9.4: pkg/apis/kubeflow.org/v1"
  jobs:
  - pods:
    - each: object.spec.tfReplicaSpecs.*|object.spec.jaxReplicaSpecs.*|object.spec.paddleReplicaSpecs.*|object.spec.xgbReplicaSpecs.*
      template: <pod.template>
      count: <pod.replicas|1>

- kinds: [MPIJob]
  source: "kubeflow/mpi-operator: pkg/controller/mpi_job_controller.go"
  jobs:
  - mpi:
      implementation: <object.spec.mpiImplementation>
      launcherHasRanks: <object.spec.runLauncherAsWorker>
      # Before v2 the operator started ranks with `kubectl exec`.
      keepsVariables: {unless: "object[apiVersion~/v2]", then: true}
    pods: [{each: object.spec.mpiReplicaSpecs.*, template: <pod.template>, count: <pod.replicas|1>}]

- kinds: [TrainJob]
  source: "kubeflow/trainer v2.3.0: pkg/runtime/framework/plugins, pkg/runtime/core/trainingruntime.go"
  uses:
    runtime:
      noun: training runtime
      kinds: [<object.spec.runtimeRef.kind|ClusterTrainingRuntime>]
      named: object.spec.runtimeRef.name
  let:
    asked: <object.spec.trainer>
    steps: <runtime.spec.template.spec.replicatedJobs>
    policy: <runtime.spec.mlPolicy>
  gives: {JOB_COMPLETION_INDEX: unknown}
  givesLast:
    if: asked
    unless: policy.mpi
    then: {PET_NNODES: nodes, PET_NPROC_PER_NODE: <asked.numProcPerNode|unknown>, PET_NODE_RANK: unknown,
           PET_MASTER_ADDR: unknown, PET_MASTER_PORT: unknown}
  jobs:
  - mpi: {implementation: <policy.mpi.mpiImplementation>}
    pods:
    - each: steps[name=launcher]
      template: &patched
      - <pod.template.spec.template>
      - spec: <object.spec.podSpecOverrides[targetJobs[].name=pod.name]>
      - <object.spec.podTemplateOverrides[targetJobs[].name=pod.name]>
      - <object.spec.runtimePatches[].trainingRuntimeSpec.template.spec.replicatedJobs[name=pod.name].template.spec.template>
      container:
      - <own>
      - &program {command: <asked.command>, args: <asked.args>, env: <asked.env>}
    - each: steps[name=node]|steps[template.metadata.labels.'trainer.kubeflow.org/trainjob-ancestor-step'=trainer]|steps[name!~initializer][name!=launcher]|object
      name: node
      count: <asked.numNodes|policy.numNodes|unknown>
      template: *patched
      own: template.spec.containers[name=node]|template.spec.containers[0]
      container:
      - {name: node}
      - <own>
      - {image: <asked.image>, resources: <asked.resourcesPerNode>}
      # The controller copies only limits and requests.
      - {if: asked.resourcesPerNode, resources: {claims: none}}
      - {unless: "steps[name=launcher]", then: *program}

- kinds: [TrainingRuntime, ClusterTrainingRuntime]
  source: "kubeflow/trainer v2.3.0: pkg/apis/trainer/v1alpha1"
  gives: {JOB_COMPLETION_INDEX: unknown}
  givesLast: {PET_NNODES: unknown, PET_NPROC_PER_NODE: unknown, PET_NODE_RANK: unknown, PET_MASTER_ADDR: unknown,
              PET_MASTER_PORT: unknown}
  jobs:
  # A TrainJob may still give it nodes and devices.
  - partial: true
    pods:
    - each: object.spec.template.spec.replicatedJobs[name!~initializer]
      template: <pod.template.spec.template>
      count: unknown
