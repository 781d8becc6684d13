- kinds: [InferenceService]
  source: "kserve/kserve v0.20.0: pkg/apis/serving/v1beta1, pkg/controller/v1beta1/inferenceservice/components/predictor.go"
  uses:
    runtime:
      unless: object.spec.predictor.containers
      noun: serving runtime
      kinds: [ServingRuntime, ClusterServingRuntime]
      named: object.spec.predictor.model.runtime|object.spec.predictor.model.modelFormat.name
  let:
    predictor: <object.spec.predictor>
    workers: [<runtime.spec.workerSpec>, <object.spec.predictor.workerSpec>]
    gpus: <workers.containers[].resources.limits.'nvidia.com/gpu'|1>
    annotations: [<runtime.spec.annotations>, <object.metadata.annotations>, <predictor.annotations>]
  jobs:
  - oneRun: true
    pods:
    - each: predictor
      name: predictor
      template:
      - {metadata: {annotations: <annotations>}, spec: <runtime.spec>}
      - {spec: <predictor>}
      own: template.spec.containers[name=kserve-container]
      container:
      - {name: kserve-container}
      - &oneGpu {if: predictor.workerSpec, resources: {limits: {nvidia.com/gpu: 1}}}
      - <own>
      - <predictor.model>
      # The model's arguments follow the runtime's.
      - {if: predictor.model.args, args: ["<own.args[]>", "<predictor.model.args[]>"]}
    - if: predictor.workerSpec
      name: worker
      count: (<workers.tensorParallelSize|1> * <workers.pipelineParallelSize|1> - 1) / <gpus>
      template: {metadata: {annotations: <annotations>}, spec: <workers>}
      own: template.spec.containers[name=worker-container]
      container: [{name: worker-container}, *oneGpu, <own>]

- kinds: [ServingRuntime, ClusterServingRuntime]
  source: "kserve/kserve v0.20.0: pkg/apis/serving/v1alpha1/servingruntime_types.go"
  jobs:
  # An InferenceService may still give it nodes and devices.
  - partial: true
    pods:
    - {name: predictor, template: {spec: <object.spec>}, count: {if: object.spec.workerSpec, then: unknown, else: 1}}
    - {name: worker, template: {spec: <object.spec.workerSpec>}, count: unknown}

- kinds: [LLMInferenceService, LLMInferenceServiceConfig]
  source: "kserve/kserve v0.20.0: pkg/apis/serving/v1alpha2, config/llmisvcconfig"
  uses:
    base:
      if: object.spec.baseRefs[]
      noun: LLMInferenceServiceConfig
      kinds: [LLMInferenceServiceConfig]
      named: object.spec.baseRefs[].name
  let:
    service: [<base.spec>, <object.spec>]
    annotations: <object.metadata.annotations>
  shm: {if: job.worker, then: 8Gi, else: 1Gi}
  gives: {LWS_LEADER_ADDRESS: unknown, LWS_WORKER_INDEX: unknown, LWS_GROUP_SIZE: nodes}
  template:
  - {metadata: {annotations: <annotations>}}
  - {metadata: {annotations: <job.annotations>}, spec: <pod>}
  own: template.spec.containers[name=main]
  container:
  - {name: main}
  - {if: job.worker, securityContext: {capabilities: {add: [IPC_LOCK]}}}
  - if: "annotations[.'serving.kserve.io/exp-dra-device-class'~gpu]"
    resources: {limits: {nvidia.com/gpu: "<annotations.'serving.kserve.io/exp-dra-device-count'|1>"}}
  # The preset's script fills in those that are unset.
  - if: own.env[name=KSERVE_INFER_ROCE][value=true]
    unless: own.command
    env:
    - {name: NCCL_IB_HCA, valueFrom: script}
    - {name: NCCL_IB_GID_INDEX, valueFrom: script}
    - {name: NVSHMEM_HCA_LIST, valueFrom: script}
    - {name: NVSHMEM_IB_GID_INDEX, valueFrom: script}
    - {name: UCX_NET_DEVICES, valueFrom: script}
    - {name: UCX_IB_GID_INDEX, valueFrom: script}
  - <own>
  # Earlier presets ran the arguments as a script.
  - {if: &script "own.args[~vllm serve]|own.args[~vllm.entrypoints]", unless: own.command, command: [bash, -c]}
  - unless: [own.command, *script]
    command: [bash, -c, 'eval "exec vllm serve /mnt/models ${VLLM_ADDITIONAL_ARGS:-} \"\$@\""', --]
    args:
    - {if: job.parallelism.tensor, then: --tensor-parallel-size=<job.parallelism.tensor>}
    - {if: job.parallelism.pipeline, then: --pipeline-parallel-size=<job.parallelism.pipeline>}
    - {if: job.parallelism.data, then: --data-parallel-size=<job.parallelism.data>}
    - {if: job.parallelism.data, then: --data-parallel-size-local=<job.parallelism.dataLocal|1>}
    - {if: job.parallelism.expert, then: --enable-expert-parallel}
    - <own.args[]>
  jobs:
  - each: service
    name: {if: service.prefill, then: decode}
    partial: <?object[kind=LLMInferenceServiceConfig]>
    oneRun: true
    pods: &servers
    - {each: job.template|job, name: leader}
    - each: job.worker
      name: worker
      count:
        if: job.parallelism.data
        then: (<job.parallelism.data> - 1) / <job.parallelism.dataLocal|1>
        else: <job.parallelism.pipeline|unknown> - 1
  - each: service.prefill
    name: prefill
    partial: <?object[kind=LLMInferenceServiceConfig]>
    oneRun: true
    pods: *servers
