title: Google Cloud A3 Ultra and A4
summary: Google's gIB plugin owns the settings, so its script is read as the job starts. A3 High and Mega are unsupported.
extends: parts/verbs
fabric: roce
cloud: gcp
priority: 90
without: [nccl-conf]
sources:
  Google: GoogleCloudPlatform/container-engine-accelerators and cluster-toolkit

recognise:
  needs:
    - {fact: dmi.product_name, is: Google Compute Engine, unseen: "yes"}
    - fact: technology
      is: RoCE
      otherwise: if these are Google's A3 High or Mega, their TCPX or TCPXO is unsupported
    - {fact: gpu, is: "H200|B200|GB200|GB300", unseen: "yes", otherwise: Google gives gIB only for those GPUs}
  proof: [{fact: dmi.product_name, is: Google Compute Engine}]
  hints: [{fact: netdev, is: "gpu[0-9]rdma0"}]

questions:
  - id: attachment
    choices: {gke: GKE's additional networks, host: The host's network, dra: A DRA claim for the NICs}
    default: [{answer: gke, reason: GKE moves each NIC into the Pod.}]
  - {id: interface, default: [{answer: "enp0s19,enp192s20", reason: The two gVNIC interfaces.}]}
  - id: networks
    help: The names of GKE's Network objects, one for each rail. `kubectl get networks` lists them.
    default:
      - {answer: rdma-0 rdma-1 rdma-2 rdma-3 rdma-4 rdma-5 rdma-6 rdma-7, reason: The names in Google's guide.}
  - {id: device-class, default: [{answer: mrdma.google.com, reason: The class of GKE's DRA driver.}]}
  - {id: device-selector, when: {attachment: dra, device-class: "!mrdma.google.com"}}
  - {id: mpi, default: [{answer: pmi2, reason: As in Google's jobs.}]}
  - {id: hcas, open: ""}

drop: [NCCL_NET]
settings:
  - {prepend: LD_LIBRARY_PATH, value: "/usr/local/gib/lib64:/usr/local/nvidia/lib64", when: {scheduler: kubernetes},
     source: Google, reason: "The gIB plugin, and the driver's libraries that GKE installs."}
  - {prepend: LD_LIBRARY_PATH, value: /usr/local/gib/lib64, when: {scheduler: "!kubernetes"}, source: Google,
     reason: "The gIB plugin."}
  - script: /usr/local/gib/scripts/set_nccl_env.sh
    reason: Sets the network, traffic classes and tuner for this machine and this release of gIB.
    source: Google

mounts:
  - {mount: "/home/kubernetes/bin/nvidia:/usr/local/nvidia", when: {scheduler: kubernetes}}
  - {mount: "/home/kubernetes/bin/gib:/usr/local/gib", when: {scheduler: kubernetes}}
  - {mount: /usr/local/gib, when: {scheduler: "!kubernetes"}}

plugin: {name: gIB, files: [libnccl-net.so]}

usual:
  - {recipe: NCCL_NET=gIB, why: "Google's script sets it and the rest, and its values change with the plugin"}
