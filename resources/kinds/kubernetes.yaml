# ../kinds.md describes the keys.
- kinds: [Pod]
  source: "kubernetes/api: core/v1/types.go"
  peers: true
  jobs:
  - pods: [{template: <object>}]

- kinds: [PodTemplate]
  source: "kubernetes/api: core/v1/types.go"
  jobs:
  - pods: [{template: <object.template>, count: unknown}]

- kinds: [Deployment, ReplicaSet, ReplicationController, StatefulSet]
  source: "kubernetes/api: apps/v1/types.go"
  jobs:
  - copies: true
    pods: [{template: <object.spec.template>, count: <object.spec.replicas|1>}]

- kinds: [DaemonSet]
  source: "kubernetes/api: apps/v1/types.go"
  agent: true
  jobs:
  - copies: true
    pods: [{template: <object.spec.template>, count: unknown}]

- kinds: [Job, CronJob]
  unless: object.spec.tasks
  source: "kubernetes/api: batch/v1/types.go"
  gives: {JOB_COMPLETION_INDEX: unknown}
  jobs:
  - each: object.spec.jobTemplate.spec|object.spec
    open: true
    completions: <job.completions>
    pods: [{template: <job.template>, count: <job.parallelism|1>}]

- kinds: [JobSet]
  source: "kubernetes-sigs/jobset: api/jobset/v1alpha2"
  gives: {JOB_COMPLETION_INDEX: unknown}
  jobs:
  - pods:
    - each: object.spec.replicatedJobs[]
      template: <pod.template.spec.template>
      count: <pod.replicas|1> * <pod.template.spec.parallelism|1>

- kinds: [LeaderWorkerSet, DisaggregatedSet]
  source: "kubernetes-sigs/lws v0.10.0: api/, pkg/utils/pod/pod_utils.go"
  recognisedBy: leaderWorkerTemplate
  gives: {LWS_LEADER_ADDRESS: unknown, LWS_WORKER_INDEX: unknown, LWS_GROUP_SIZE: <group.size|1>}
  jobs:
  - each: object.spec.roles[]|object
    let: {group: <job.spec.leaderWorkerTemplate|job.leaderWorkerTemplate>}
    oneRun: true
    waitsForFirst: {if: "job.spec[startupPolicy=LeaderReady]", then: <job.spec.startupPolicy>}
    pods:
    - {name: leader, template: <group.leaderTemplate>}
    - {name: worker, template: <group.workerTemplate>, count: "<group.size|1> - <?group.leaderTemplate>"}

- kinds: [Kustomization, Component]
  source: "kubernetes-sigs/kustomize: api/types/kustomization.go"
  advice: check what `kustomize build` prints

- kinds: [HelmRelease]
  source: "fluxcd/helm-controller: api/v2"
  advice: check what `helm template` prints for its chart and values

# The objects of these API groups, and of those below them, start no Pods that could hold ranks.
- source: each group's API reference
  harmlessGroups: [v1, k8s.io, autoscaling, policy, kueue.x-k8s.io, networking.x-k8s.io, scheduling.x-k8s.io,
                   secrets-store.csi.x-k8s.io, k8s.cni.cncf.io, resource.nvidia.com, mellanox.com,
                   sriovnetwork.openshift.io, route.openshift.io, security.openshift.io, networking.gke.io,
                   cloud.google.com, monitoring.googleapis.com, monitoring.coreos.com, scheduling.volcano.sh,
                   scheduling.run.ai, cert-manager.io, external-secrets.io, istio.io, keda.sh, kyverno.io,
                   karpenter.sh, karpenter.k8s.aws, envoyproxy.io, kgateway.dev, traefik.io, cilium.io]
