- kinds: [DynamoGraphDeployment, DynamoComponentDeployment]
  if: object[apiVersion~v1alpha1]|object.spec.services
  source: "ai-dynamo/dynamo: deploy/operator/api/v1alpha1, internal/dynamo"
  gives: &injected {POD_NAME: unknown, POD_NAMESPACE: unknown, POD_UID: unknown, DYN_NAMESPACE: unknown,
                    DYN_SYSTEM_PORT: unknown, GROVE_PCLQ_POD_INDEX: unknown, GROVE_HEADLESS_SERVICE: unknown,
                    LWS_LEADER_ADDRESS: unknown, LWS_WORKER_INDEX: unknown, LWS_GROUP_SIZE: nodes}
  flags: &flags {if: job.multinode.nodeCount, nnodes: <job.multinode.nodeCount>}
  imex: &imex object.metadata.annotations.'grove.io/mnnvl-group'|template.metadata.annotations.'grove.io/mnnvl-group'
  shm: {unless: job.sharedMemory.disabled, then: <job.sharedMemory.size|8Gi>}
  jobs:
  - each: object.spec.services.*|object.spec
    pods:
    - count: <job.multinode.nodeCount|1>
      template:
      - {metadata: {annotations: <object.spec.annotations>}}
      - {metadata: {annotations: <job.annotations>}}
      - {metadata: <job.extraPodMetadata>, spec: <job.extraPodSpec>}
      container:
      - {name: main, command: [/bin/sh, -c], env: {if: object.spec.services, then: <object.spec.envs>}}
      - {if: job.envFromSecret, envFrom: [{secretRef: {name: <job.envFromSecret>}}]}
      - resources: {limits: <job.resources.limits.custom>, requests: <job.resources.requests.custom>}
      - resources:
          limits: {nvidia.com/gpu: <job.resources.limits.gpu|job.resources.requests.gpu>}
          claims: <job.resources.claims>
      - <job.extraPodSpec.mainContainer>
      - {env: <job.envs>}

- kinds: [DynamoGraphDeployment, DynamoComponentDeployment]
  source: "ai-dynamo/dynamo: deploy/operator/api/v1beta1, internal/dynamo/backend_sglang.go"
  gives: *injected
  flags: *flags
  imex: *imex
  shm: {unless: "job[sharedMemorySize=0]", then: <job.sharedMemorySize|8Gi>}
  jobs:
  - each: object.spec.components[]|object.spec
    pods:
    - count: <job.multinode.nodeCount|1>
      template: [{metadata: {annotations: <object.spec.annotations>}}, <job.podTemplate>]
      own: template.spec.containers[name=main]
      container: [{name: main, command: [/bin/sh, -c], env: <object.spec.env>}, <own>]

- kinds: [PodCliqueSet, PodGangSet]
  source: "ai-dynamo/grove fcc3b3bbbc5e: operator/api, docs/user-guide/auto-mnnvl.md"
  let:
    cliques: <object.spec.template.cliques>
    groups: <object.spec.template.podCliqueScalingGroups>
    mnnvl: <object.metadata.annotations>
  gives: {GROVE_PCS_NAME: unknown, GROVE_PCS_INDEX: unknown, GROVE_PCLQ_NAME: unknown, GROVE_PCLQ_POD_INDEX: unknown,
          GROVE_HEADLESS_SERVICE: unknown, GROVE_PCSG_NAME: unknown, GROVE_PCSG_INDEX: unknown,
          GROVE_PCSG_TEMPLATE_NUM_PODS: unknown}
  imex: pod.annotations.'grove.io/mnnvl-group'|job.annotations.'grove.io/mnnvl-group'|mnnvl.'grove.io/mnnvl-group'
  template: {metadata: {annotations: <pod.annotations>}, spec: <pod.spec.podSpec>}
  count: <pod.spec.replicas|1>
  jobs:
  - each: groups[]
    oneRun: true
    pods: [{each: "cliques[name=job.cliqueNames[]]"}]
  - each: cliques[name!=groups[].cliqueNames[]]
    copies: true
    pods: [{each: job}]
