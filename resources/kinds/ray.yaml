- kinds: [RayCluster, RayJob, RayService]
  source: "ray-project/kuberay v1.7.0: ray-operator/apis/ray/v1, controllers/ray/common/pod.go"
  uses:
    chosen:
      if: object.spec.clusterSelector
      noun: RayCluster
      kinds: [RayCluster]
      named: object.spec.clusterSelector.'ray.io/cluster'
  let:
    cluster: <object.spec.rayClusterSpec|object.spec.rayClusterConfig|chosen.spec|object.spec>
  gives: {KUBERAY_GEN_RAY_START_CMD: ray start --block, RAY_ADDRESS: unknown, RAY_IP: unknown, FQ_RAY_IP: unknown,
          RAY_PORT: unknown}
  shm: {unless: pod.rayStartParams.plasma-directory, then: unlimited}
  own: template.spec.containers[0]
  container:
  - <own>
  - unless:
    - template.metadata.annotations.'ray.io/overwrite-container-cmd'
    - own.command[~ray start]
    - own.args[~ray start]
    command: [bash, -c]
    args: ["<own.command|> <own.args|>\nray start --block"]
  variables:
  - <object.spec.runtimeEnvYAML.env_vars>
  - <job.runtime_env.env_vars>
  - <job.args.llm_configs[0].runtime_env.env_vars>
  jobs:
  - each: object.spec.serveConfigV2.applications[]|object
    starts: [ray, start]
    driver: <object.spec.entrypoint>
    pods:
    - {each: cluster.headGroupSpec, name: head, template: <pod.template>}
    - each: cluster.workerGroupSpecs[]
      template: <pod.template>
      count: <pod.replicas|pod.minReplicas|0> * <pod.numOfHosts|1>
      most: {if: cluster.enableInTreeAutoscaling, then: <pod.maxReplicas|unknown>}
    - {if: object.spec.clusterSelector, unless: chosen, count: unknown, template: {spec: {containers: [{name: ray}]}}}
