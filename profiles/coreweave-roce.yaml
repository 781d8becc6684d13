title: CoreWeave RoCE on Spectrum-X
summary: CoreWeave's GB300 racks, with IPv6 RoCE and the Spectrum-X plugin. The devices are called ibp all the same.
extends: [parts/ethernet, parts/coreweave]
without: [nccl-conf]

recognise:
  needs:
    - {fact: technology, is: RoCE}
    - {fact: gpu, is: GB300, unseen: "yes"}
  proof:
    - {fact: label.backend.coreweave.cloud/flavor, is: roce}
    - {fact: label.cks.coreweave.com/cluster, is: "*"}
  hints: [{fact: rail-name, is: "ibp[0-9]p[0-9]"}]

questions:
  - {id: attachment, default: [{answer: macvlan, reason: Without its attachments a Pod has no GID on the fabric.}]}
  - {id: address-family, default: [{answer: AF_INET6, reason: CoreWeave's RoCE fabric is IPv6.}]}
  - {id: traffic-class, default: [{answer: "96", reason: CoreWeave's value for this fabric.}]}
  - id: machine
    default:
      - {when: {seen.machine: "?*"}, answer: "{seen.machine}", reason: Recognised on the nodes.}
      - {answer: gb300-nvl72, reason: This profile is for those racks.}
  - id: networks
    default:
      - when: {attachment: macvlan}
        reason: CoreWeave's attachments, one for each port.
        answer: >-
          cw-multus/ibs0p0-macvlan cw-multus/ibs0p1-macvlan cw-multus/ibs0p2-macvlan cw-multus/ibs0p3-macvlan
          cw-multus/ibs1p0-macvlan cw-multus/ibs1p1-macvlan cw-multus/ibs1p2-macvlan cw-multus/ibs1p3-macvlan
          cw-multus/ibs2p0-macvlan cw-multus/ibs2p1-macvlan cw-multus/ibs2p2-macvlan cw-multus/ibs2p3-macvlan
          cw-multus/ibs3p0-macvlan cw-multus/ibs3p1-macvlan cw-multus/ibs3p2-macvlan cw-multus/ibs3p3-macvlan
  - id: plugin
    step: fabric
    kind: flag
    text: Does the image have HPC-X 2.50 or later?
    help: The Spectrum-X plugin needs it. Older images use NCCL's built-in transport.
    default: [{answer: "yes", reason: CoreWeave's documents use the plugin at every job size.}]
  - id: benchmark-tuning
    step: tuning
    kind: flag
    text: Add the tuning of CoreWeave's benchmark jobs?
    help: An experiment. Measure with and without it.
  - id: ucx
    help: >-
      NCCL does not use UCX, but MPI and NIXL do. Over these rails it needs rdma-core 54 or later; older builds start,
      and then fail with vendor error 0x89.

settings:
  - {set: NCCL_NET, value: IB, when: {plugin: "no", nodes: "!1"}, source: NCCL,
     reason: "Verbs or nothing, on RoCE too, so a silent fall-back to TCP becomes an error."}
  - {set: NCCL_NET_PLUGIN, value: none, when: {plugin: "no"}, source: CoreWeave,
     reason: "The image is too old for the Spectrum-X plugin."}
  - {unset: NCCL_NET_PLUGIN, when: {plugin: "yes"}, source: CoreWeave,
     reason: "A value from the image would keep NCCL from finding the Spectrum-X plugin."}
  - {prepend: LD_LIBRARY_PATH, value: /opt/hpcx/nccl_spectrum-x_plugin/lib, when: {plugin: "yes"}, source: CoreWeave,
     reason: "Puts the Spectrum-X plugin ahead of any other."}
  - {set: UCX_TLS, value: tcp, when: {ucx: tcp}, source: CoreWeave,
     reason: "MPI only starts the job, so UCX stays off the rails."}
  - {set: UCX_TLS, value: "rc_mlx5,ud_mlx5,cuda_copy", when: {ucx: "rdma|gpu", ucx-version: ">=1.18"},
     source: CoreWeave, reason: "RDMA with GPU buffers. It needs rdma-core 54 or later."}
  - {set: UCX_TLS, value: "rc,ud,cuda_copy", when: {ucx: "rdma|gpu", ucx-version: "!>=1.18"}, source: UCX,
     reason: "RDMA with GPU buffers, in names that also work before UCX 1.18. It needs rdma-core 54 or later."}
  - {set: UCX_MAX_RMA_RAILS, value: "4", when: {ucx: "rdma|gpu"}, source: CoreWeave,
     reason: "A transfer may use all four ports of a NIC."}

extras:
  - {set: NCCL_IB_ADDR_RANGE, value: "fd02::/16", when: {benchmark-tuning: "yes", nccl: ">=2.21"}, source: CoreWeave,
     reason: "Only the fabric's addresses count when a GID is picked."}
  - {set: NCCL_IB_ADAPTIVE_ROUTING, value: "1", when: {benchmark-tuning: "yes"}, source: CoreWeave,
     reason: "An experiment: large messages may arrive out of order."}
  - {set: NCCL_P2P_NET_CHUNKSIZE, value: "524288", when: {benchmark-tuning: "yes", chunk-size: ""}, source: CoreWeave,
     reason: "An experiment: larger chunks for all-to-all."}
  - {set: NCCL_NVLS_NCHANNELS, value: "24", when: {benchmark-tuning: "yes"}, source: CoreWeave,
     reason: "An experiment: channels for reductions in the NVSwitches."}
  - {set: NCCL_NVLS_CHUNKSIZE, value: "262144", when: {benchmark-tuning: "yes", nccl: ">=2.21"}, source: CoreWeave,
     reason: "An experiment: larger chunks for those reductions."}
  - {set: NCCL_NVLSTREE_MAX_CHUNKSIZE, value: "262144", when: {benchmark-tuning: "yes", nccl: ">=2.20"},
     source: CoreWeave, reason: "An experiment: the same limit for their trees across nodes."}

plugin:
  when: {plugin: "yes"}
  name: Spectrum-X
  files: [libnccl-net.so]
  version-file: /opt/hpcx/VERSION
  oldest: "2.50"

usual:
  - {recipe: NCCL_IB_ADDR_FAMILY=AF_INET6, why: it needs NCCL 2.21 and IPv6 addresses on the rails}
  - {recipe: NCCL_IB_TC=96, why: the class must be one that these ports keep lossless}
  - {recipe: "UCX_TLS=rc_mlx5,ud_mlx5,cuda_copy", when: {ucx: "rdma|gpu"},
     why: "UCX has those transports on ConnectX-8 only from 1.18, so name the version"}
  - {recipe: UCX_IB_GID_INDEX=11, when: {ucx: "rdma|gpu"}, why: the index differs between Pods; look it up inside one}
  - {recipe: NCCL_IB_NET_LATENCY=50, when: {benchmark-tuning: "yes"}, why: no release of NCCL reads it}
