title: AWS EFA
summary: >-
  EC2 instances with the Elastic Fabric Adapter, through the aws-ofi-nccl plugin. Advice on GIDs, traffic classes and
  NCCL_IB_HCA does not apply. The security group must allow all traffic to and from itself.
fabric: efa
cloud: aws
priority: 90
without: [nccl-conf]
sources:
  AWS: aws/aws-ofi-nccl and aws-samples/awsome-distributed-training

recognise:
  needs:
    - {fact: technology, is: EFA}
    - {fact: rail-vendor, is: 1d0f, unseen: "yes"}

questions:
  - id: instance
    step: fabric
    when: {scheduler: kubernetes, seen.rails: ""}
    kind: choice
    text: Which instance type?
    help: It gives the number of EFA devices.
    choices: {p4d: p4d or p4de, p5: p5 or p5e, p5en: p5en, p6-b200: p6-b200}
    open: the number of EFA devices is not known
    required: {rdma-count: "", rdma-resource: "?*"}
  - id: attachment
    choices: {shared: The Pod network and the EFA devices, host: The host's network, dra: A DRA claim for the EFA devices}
    default: [{answer: shared, reason: EFA needs no interface in the Pod.}]
  - {id: interface, default: [{answer: en, reason: The names of EC2's interfaces all start so.}]}
  - {id: rdma-resource, default: [{answer: vpc.amazonaws.com/efa, reason: The name in AWS's device plugin.}]}
  - id: rdma-count
    default: &efaDevices
      - {when: {seen.rails: ">=1"}, answer: "{seen.rails}", reason: Every EFA device of a node.}
      - {when: {instance: p4d}, answer: "4", reason: Every EFA device of a node.}
      - {when: {instance: p5en}, answer: "16", reason: Every EFA device of a node.}
      - {when: {instance: p6-b200}, answer: "8", reason: Every EFA device of a node.}
      - {when: {instance: p5}, answer: "32", reason: Every EFA device of a node.}
  - {id: device-class, default: [{answer: efa.networking.k8s.aws, reason: The class of AWS's DRA driver.}]}
  - {id: device-selector, when: {attachment: dra, device-class: "!efa.networking.k8s.aws"}}
  - {id: device-count, default: *efaDevices}
  - id: resources
    default:
      - answer: hugepages-2Mi=5120Mi memory=256Gi
        reason: EFA's buffers use huge pages, and Kubernetes grants those only beside a memory limit.
  - {id: srun-options, default: [{answer: --cpu-bind=none, reason: As in AWS's jobs.}]}
  - id: forks
    step: tuning
    kind: flag
    text: Does the job run out of memory when it forks?
    help: Data loaders can, while libfabric holds huge pages.

settings:
  - {set: FI_PROVIDER, value: efa, source: AWS, reason: "libfabric uses EFA or fails, instead of trying TCP."}
  - {set: NCCL_NET, value: AWS Libfabric, when: {nodes: "!1"}, source: AWS,
     reason: "Without the plugin the job fails, instead of falling back to TCP."}
  - prepend: LD_LIBRARY_PATH
    value: /opt/amazon/efa/lib:/opt/amazon/ofi-nccl/lib:/opt/amazon/ofi-nccl/lib/x86_64-linux-gnu
    reason: Where the EFA installer puts libfabric and the plugin.
    source: AWS
  - {set: FI_EFA_USE_HUGE_PAGE, value: "0", when: {forks: "yes"}, source: AWS,
     reason: "A fork no longer has to copy huge pages."}

plugin: {name: aws-ofi-nccl, files: [libnccl-net.so, libnccl-net-ofi.so, libnccl-net-aws-ofi.so]}

usual:
  - {recipe: FI_EFA_USE_DEVICE_RDMA=1, why: libfabric 1.18 with plugin 1.7 or later does this by itself}
  - {recipe: NCCL_PROTO=simple, why: plugins after 1.5 choose the protocol themselves}
  - {recipe: RDMAV_FORK_SAFE=1, why: AWS warns that it does harm}
