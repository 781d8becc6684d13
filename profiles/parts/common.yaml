# What every profile starts from: the questions about the job, and the optional groups of settings.
sources:
  NCCL: NVIDIA/nccl, its user guide and source
  RCCL: ROCm/rccl, its usage tips and source
  PyTorch: pytorch/pytorch, torch.distributed
  UCX: openucx/ucx, its source
  CoreWeave: coreweave/nccl-tests, and CoreWeave's NCCL configuration reference

questions:
  - id: nccl
    step: fabric
    text: Which version of NCCL or RCCL does the job use?
    help: >-
      It comes from the job's image or wheel, not from the host. There, run:
      python -c 'import torch; print(torch.cuda.nccl.version())'
  - id: machine
    step: fabric
    text: Which machine is it?
    help: It adds the settings that such a machine needs. Left empty, only the profile counts.
    default: [{answer: "{seen.machine}", reason: Recognised on the nodes., when: {seen.machine: "?*"}}]
  - id: attachment
    step: fabric
    when: {scheduler: kubernetes}
    kind: choice
    text: How does a Pod reach the fabric?
    help: Outside the host's network a Pod has its own interface names and GID table, so none of the host's is written.
    choices:
      host: The host's network
      shared: The Pod network and a shared RDMA device
      macvlan: A Multus macvlan on each rail, and a shared RDMA device
      sriov: SR-IOV virtual functions
      dra: A DRA claim, which moves the NICs into the Pod
  - id: interface
    step: fabric
    when: {fabric: "!single-node"}
    text: Which interface do the ranks find each other on?
    help: A value for NCCL_SOCKET_IFNAME. Every node must reach every other through it; `ip -br addr` lists them.
    open: NCCL takes the first interface that has an address, which other nodes may not reach

  - id: name
    step: job
    when: {target: "!env|nccl-conf|healthcheck"}
    text: What is the job called?
    help: Kubernetes makes host names from it, so it is kept short.
    allow: "[a-z]([-a-z0-9]{0,38}[a-z0-9])?"
    expects: up to 40 lower-case letters, digits and hyphens, starting with a letter
    required: true
    default:
      - {when: {command: "", target: "!lws|prefill-decode"}, answer: nccl-test, reason: The job is a benchmark.}
      - {when: {launcher: server}, answer: serve, reason: A placeholder.}
      - {when: {target: "lws|prefill-decode"}, answer: serve, reason: A placeholder.}
      - {answer: train, reason: A placeholder.}
  - id: image
    step: job
    when: {target: "!env|nccl-conf|healthcheck"}
    text: Which container image?
    help: The same for every rank, since NCCL and its plugin live in it. Under Slurm, leave it empty to run on the host.
    allow: '[A-Za-z0-9_/.][!-~]*'
    expects: an image name or a path, without spaces
    required: {container: "!none"}
  - id: container
    step: job
    when: {target: slurm}
    kind: choice
    text: What runs the image?
    help: "`srun --help` lists --container-image where pyxis is installed."
    choices: {none: No container, pyxis: pyxis and enroot, apptainer: Apptainer, singularity: Singularity}
    default:
      - {when: {image: ""}, answer: none, reason: No image is given.}
      - {when: {image: "*.sif|oras://*|library://*"}, answer: apptainer, reason: The image is in Apptainer's format.}
      - {answer: pyxis, reason: An image is given.}
  - id: command
    step: job
    when: {target: "!env|nccl-conf|healthcheck"}
    kind: words
    text: What does it run?
    help: >-
      The program and its arguments, without torchrun, srun, mpirun or the options that join a server's nodes. Left
      empty, a job is an all-reduce test.
    required: {target: "lws|prefill-decode"}
  - id: launcher
    step: job
    when: {target: "!env|nccl-conf|healthcheck", command: "?*"}
    kind: choice
    text: How are the ranks started?
    help: The first two give each GPU a process, with RANK, LOCAL_RANK, WORLD_SIZE and MASTER_ADDR set.
    choices:
      torchrun: torchrun on each node
      tasks: The command itself, once for each GPU
      once: The command itself, once on each node
      server: A model server on each node, joined into one
    default:
      - {when: {target: mpijob}, answer: tasks, reason: mpirun starts the ranks.}
      - {when: {target: pod}, answer: once, reason: A Pod by itself has no peers.}
      - {when: {target: "lws|prefill-decode"}, answer: once, reason: A server starts its own workers.}
      - {answer: torchrun, reason: Most training programs expect it.}
  - id: prefill-decode
    step: job
    when: {target: slurm, launcher: server, fabric: "infiniband|roce|efa"}
    kind: flag
    text: Split it into a prefill and a decode server?
    help: Each has nodes of its own, and the cache travels between them over RDMA.
  - id: decode-command
    step: job
    when: {split: "yes"}
    kind: words
    text: What does the decode server run?
    help: Left empty, the same as the prefill server. Each is told its role.
  - id: port
    step: job
    when: {target: "lws|prefill-decode", launcher: "torchrun|tasks|once"}
    kind: number
    range: [1, 65535]
    text: On which port does it take requests?
    help: The Service leads there, and the first node is ready once it is open.
    required: true
    default: [{answer: "8000", reason: The usual port.}]
  - id: nodes
    step: job
    when: {target: "!pod|healthcheck"}
    kind: number
    range: [1, 100000]
    text: On how many nodes?
    help: It may be more than were probed; the snapshot then counts as a sample.
    required: {target: "!env|nccl-conf"}
    default: [{when: {target: "!env|nccl-conf"}, answer: "2", reason: The fewest that use the fabric.}]
  - id: prefill-nodes
    step: job
    when: {split: "yes"}
    kind: number
    range: [1, 100000]
    text: How many of the nodes are for prefill?
    help: The others decode.
    required: true
  - id: gpus-per-node
    step: job
    when: {target: "!env|nccl-conf|healthcheck"}
    kind: number
    range: [1, 128]
    text: How many GPUs on each?
    help: A node with fewer is left out.
    required: true
    default: [{answer: "8", reason: The usual number.}]
  - id: gpu-vendor
    step: job
    when: {target: "!nccl-conf|healthcheck"}
    kind: choice
    text: Whose GPUs are they?
    help: It decides how a container is given them.
    choices: {nvidia: NVIDIA, amd: AMD}
    default:
      - {when: {seen.gpu-vendor: amd}, answer: amd, reason: Seen on the nodes.}
      - {when: {seen.gpu-vendor: nvidia}, answer: nvidia, reason: Seen on the nodes.}
      - {answer: nvidia, reason: The usual vendor.}
  - id: mounts
    step: job
    when: {target: "!env|nccl-conf|healthcheck", container: "!none"}
    kind: words
    text: What else is mounted in the container?
    help: Each is SOURCE[:PATH[:ro]]. In Kubernetes, a source that is not a path names a PersistentVolumeClaim.
    allow: '/[^:,\\"\x00-\x1f]*|(/[^:,\\"\x00-\x1f]*|[a-z0-9]([-a-z0-9.]*[a-z0-9])?):/[^:,\\"\x00-\x1f]*(:ro)?'
    expects: SOURCE[:PATH[:ro]], with absolute paths that hold no comma, backslash or double quote
  - id: preflight
    step: job
    when: {target: "!env|nccl-conf|healthcheck", fabric: "!single-node"}
    kind: flag
    text: Check each node as the job starts?
    help: A missing rail, GID or plugin then stops the job within seconds, naming the node.
    default: [{answer: "yes", reason: Without it such a job hangs or runs slowly.}]
  - id: min-memlock
    step: job
    when: {target: "!env|nccl-conf", preflight: "!no", fabric: "!single-node|tcp"}
    kind: number
    range: [0, 1099511627776]
    text: How many KiB must a rank be able to lock?
    help: RDMA pins its buffers. Sites normally set no limit; 0 turns the check off.
    default: [{answer: "1048576", reason: "1 GiB, far above the 64 KiB and 8 MiB that systems ship with."}]

  - id: nodelist
    step: placement
    text: On which nodes?
    help: Names and ranges, such as gpu[01-04]. Left empty, any usable node.
  - id: leave-out
    step: placement
    text: Which nodes does the job stay off, by their status?
    help: Any of degraded, broken and unknown, with commas. A node returns once it is ready.
    allow: "(degraded|broken|unknown)(,(degraded|broken|unknown))*"
    expects: degraded, broken or unknown, with commas between them
  - id: account
    step: placement
    when: {target: slurm}
    text: Which Slurm account?
    help: "`sacctmgr show associations user=$USER` lists yours."
    allow: &slurmWord '[\w.,:=+@%/-]+'
    expects: &slurmWordText letters, digits and . , - _ = + @ % / or a colon
  - id: partition
    step: placement
    when: {target: slurm}
    text: Which partition?
    help: "`sinfo -s` lists them."
    allow: *slurmWord
    expects: *slurmWordText
  - id: time
    step: placement
    when: {target: slurm}
    text: For how long at most?
    help: As for sbatch --time.
    allow: '(\d+-)?\d+(:\d+){0,2}|UNLIMITED|INFINITE'
    expects: minutes, HH:MM:SS or D-HH:MM:SS
    default:
      - {when: {command: ""}, answer: "00:20:00", reason: Enough for the benchmark.}
      - {answer: "01:00:00", reason: Enough for a first run.}
  - id: cpus-per-task
    step: placement
    when: {target: slurm}
    kind: number
    range: [1, 4096]
    text: How many CPUs for each task?
    help: Left empty, the tasks share all of the node's.
  - id: mpi
    step: placement
    when: {target: slurm, launcher: "|tasks"}
    text: Which MPI plugin does srun use?
    help: "`srun --mpi=list` shows the site's. Left empty, its default."
    choices: {pmix: PMIx, pmi2: PMI-2, cray_shasta: HPE Cray, none: None}
    allow: *slurmWord
    expects: *slurmWordText
    default: [{answer: pmix, reason: Open MPI needs it.}]
  - id: sbatch-options
    step: placement
    when: {target: slurm}
    kind: words
    text: Any other options for sbatch?
    help: Such as --qos=high or --mem=0.
    allow: '--[a-z][-a-z]*(=[\w.,:=+@%/&|*\[\]-]+)?'
    expects: long options, as --name=value, without spaces or quotes
  - id: srun-options
    step: placement
    when: {target: slurm}
    kind: words
    text: Any other options for srun?
    help: Such as --label or --cpu-bind=cores.
    allow: '--[a-z][-a-z]*(=.+)?'
    expects: long options, as --name=value
  - id: modules
    step: placement
    when: {target: slurm}
    kind: words
    text: Which environment modules are loaded first?
    help: A path is added with `module use`, and anything else is loaded.
    allow: '[\w/][\w.+@/-]*'
    expects: module names or folders
  - id: namespace
    step: placement
    when: {scheduler: kubernetes}
    text: Which namespace?
    help: Left empty, that of kubectl's context.
    allow: "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"
    expects: a DNS label
  - id: queue
    step: placement
    when: {scheduler: kubernetes}
    text: Which Kueue queue?
    help: A queue starts all Pods together or none.
    allow: '[a-z0-9]([-a-z0-9.]{0,61}[a-z0-9])?'
    expects: the name of a LocalQueue
  - id: gpu-resource
    step: placement
    when: {scheduler: kubernetes}
    text: What is the GPU resource called?
    help: As under Allocatable in `kubectl describe node`.
    allow: &resource '[a-z0-9]([-a-z0-9.]*[a-z0-9])?/[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?'
    expects: a resource name, such as nvidia.com/gpu
    required: true
    default: [{answer: "{gpu-vendor}.com/gpu", reason: The name that the vendor's device plugin uses.}]
  - id: rdma-resource
    step: placement
    when: {scheduler: kubernetes, fabric: "!single-node|tcp", attachment: "!gke|dra"}
    kind: words
    text: What is the RDMA resource called?
    help: >-
      The site chooses the name: `kubectl get nodes -o json | weft import - -o FILE` reads it. On the host's network it
      may be left empty, and the container then runs privileged.
    allow: *resource
    expects: resource names, such as rdma/hca_shared_devices_a
    required: {attachment: "!host"}
  - id: rdma-count
    step: placement
    when: {rdma-resource: "?*"}
    kind: number
    range: [1, 1024]
    text: How many of it does a Pod ask for?
    help: A shared device is a seat, so one is enough. Virtual functions and EFA devices are counted.
    required: true
    default:
      - {when: {attachment: sriov, seen.rails: ">=1"}, answer: "{seen.rails}", reason: One for each rail.}
      - {when: {attachment: sriov}, answer: "{gpus-per-node}", reason: One for each GPU.}
      - {answer: "1", reason: One seat gives every device.}
  - id: device-class
    step: placement
    when: {attachment: dra}
    text: Which DeviceClass has the NICs?
    help: The site chooses the name. `kubectl get deviceclasses` lists them.
    allow: &objectName '[a-z0-9]([-a-z0-9.]*[a-z0-9])?'
    expects: the name of a DeviceClass
    required: true
    default: [{answer: dranet, reason: The name in DraNet's guide.}]
  - id: device-count
    step: placement
    when: {attachment: dra}
    kind: number
    range: [1, 32]
    text: How many NICs does a Pod claim?
    help: The host loses them while the Pod runs.
    required: true
    default:
      - {when: {seen.rails: ">=1"}, answer: "{seen.rails}", reason: One for each rail.}
      - {answer: "{gpus-per-node}", reason: One for each GPU.}
  - id: device-selector
    step: placement
    when: {attachment: dra}
    text: Which devices of that class are the rails?
    help: A CEL expression over the driver's attributes. Left empty, any of them.
    default:
      - answer: device.attributes["dra.net"].rdma == true
        reason: Any RDMA device of DraNet, those for storage too.
  - id: networks
    step: placement
    when: {attachment: "macvlan|sriov|gke"}
    kind: words
    text: Which networks are attached to a Pod?
    help: "[NAMESPACE/]NAME for each rail. `kubectl get network-attachment-definitions -A` lists them."
    allow: '([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9.]*[a-z0-9])?'
    expects: "[NAMESPACE/]NAME"
    required: true
  - id: resources
    step: placement
    when: {scheduler: kubernetes}
    kind: words
    text: Any other resources?
    help: Such as cpu=96 or memory=900Gi.
    allow: '(cpu|memory|ephemeral-storage|hugepages-\w+|[a-z0-9.-]+/[\w.-]+)=\d+(\.\d+)?(m|k|[KMGT]i|[MGT])?'
    expects: NAME=QUANTITY
  - id: selector
    step: placement
    when: {scheduler: kubernetes}
    kind: words
    text: Which labels must a node have?
    help: Each is KEY=VALUE.
    allow: '([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?=([A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?)?'
    expects: Kubernetes labels, as KEY=VALUE
  - id: tolerations
    step: placement
    when: {scheduler: kubernetes}
    kind: words
    text: Which taints are tolerated?
    help: Each is KEY[=VALUE][:EFFECT], as for `kubectl taint`.
    allow: '([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?(=[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?)?(:(NoSchedule|PreferNoSchedule|NoExecute))?'
    expects: KEY[=VALUE][:EFFECT]
  - id: keep-together
    step: placement
    when: {scheduler: kubernetes, target: "!pod"}
    text: Which node label must be the same for all Pods?
    help: It keeps the job within one fabric, leaf group or NVLink domain.
    allow: '([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?'
    expects: the key of a label
  - id: compute-domain
    step: placement
    when: {scheduler: kubernetes, gpu-vendor: nvidia, fabric: "!single-node"}
    kind: flag
    text: Write a ComputeDomain?
    help: It gives the Pods NVLink between nodes, and needs NVIDIA's DRA driver. Say no where the nodes run IMEX themselves.
  - id: claim-template
    step: placement
    when: {scheduler: kubernetes}
    text: Which ResourceClaimTemplate of your own does each Pod use?
    help: Such as the channel of a ComputeDomain that you made. It must exist already.
    allow: *objectName
    expects: the name of a ResourceClaimTemplate

  - id: debug
    step: tuning
    kind: flag
    text: Log how NCCL sets itself up?
    help: For the first run; look for `Using network` in the log.
  - id: diagnostics
    step: tuning
    when: {nccl: ">=2.31"}
    kind: flag
    text: Run NCCL's own diagnostics?
    help: They compare the ranks and test the links each time a communicator starts, and `weft log` reads the results.
    default:
      - {when: {debug: "yes"}, answer: "yes", reason: It is a first run.}
      - {when: {target: "!env|nccl-conf|healthcheck", command: ""}, answer: "yes", reason: The job is a benchmark.}
  - id: msccl
    step: tuning
    when: {gpu-vendor: amd}
    kind: choice
    text: Try RCCL's MSCCL kernels?
    help: An experiment, for small and medium messages. ROCm 7.13 removes both kinds.
    choices: {"no": "No", msccl: MSCCL, mscclpp: MSCCL and MSCCL++}
    default: [{answer: "no", reason: RCCL turns them on where AMD has tuned them.}]
  - id: mscclpp-threshold
    step: tuning
    when: {msccl: mscclpp}
    kind: number
    range: [1, 1099511627776]
    text: Up to how many bytes does a message go through MSCCL++?
    help: RCCL's default is 1048576.
  - id: algorithm
    step: tuning
    kind: choice
    text: Force an algorithm?
    help: &experiment An experiment. Measure first, change one thing, and keep it only if it helps.
    choices: {"no": "No", ring: Ring, tree: Tree for all-reduce}
    default: [{answer: "no", reason: NCCL chooses for each call.}]
  - id: protocol
    step: tuning
    kind: choice
    text: Force a protocol?
    help: An experiment. LL128 is not offered, because forcing it skips a test that guards against corrupt data.
    choices: {"no": "No", Simple: Simple, LL: LL}
    default: [{answer: "no", reason: NCCL chooses for each call.}]
  - {id: buffer-size, step: tuning, kind: number, range: [65536, 1073741824], help: *experiment,
     text: "How many bytes for each connection's buffer?"}
  - {id: chunk-size, step: tuning, kind: number, range: [4096, 1073741824], help: *experiment,
     text: "How many bytes in a chunk of point-to-point traffic?"}
  - {id: min-channels, step: tuning, kind: number, range: [1, 64], help: *experiment,
     text: "At least how many channels?"}
  - {id: max-channels, step: tuning, kind: number, range: [1, 64], help: *experiment,
     text: "At most how many channels?"}
  - {id: threads, step: tuning, kind: number, range: [64, 512], help: *experiment,
     text: "How many GPU threads for each channel?"}
  - id: tuner
    step: tuning
    when: {nccl: ">=2.19"}
    text: Load a tuner plugin?
    help: Its name or path. It must be in the image.
  - id: set
    step: tuning
    kind: words
    text: Any other variables?
    help: Each is NAME=VALUE, and replaces the profile's value.
    allow: '(?s)[A-Za-z_]\w*=.*'
    expects: NAME=VALUE

settings:
  - set: NCCL_SOCKET_IFNAME
    value: "{interface}"
    reason: The ranks find each other over this interface; it does not select RDMA ports.
    source: NCCL
  - set: GLOO_SOCKET_IFNAME
    value: "{netdev}"
    when: {launcher: "?*"}
    reason: The same for PyTorch's CPU backend, which may otherwise bind the loopback.
    source: PyTorch

extras:
  - {set: NCCL_DEBUG, value: INFO, when: {debug: "yes"}, source: NCCL,
     reason: "Logs what NCCL chose. Remove it once the job runs well."}
  - {set: NCCL_DEBUG_SUBSYS, value: "INIT,BOOTSTRAP,ENV,NET,GRAPH", when: {debug: "yes"}, source: NCCL,
     reason: "NET alone would hide the line that names the network in use."}
  - {set: NCCL_RUN_RAS_DIAGNOSTICS, value: "1", when: {diagnostics: "yes"}, source: NCCL,
     reason: "From 2.31, NCCL compares the ranks' GPUs, drivers and settings as it starts."}
  - {set: NCCL_RUN_DIAGNOSTICS, value: "1", when: {diagnostics: "yes"}, source: NCCL,
     reason: "It also tests the links, which delays each start. Remove both once the job runs well."}
  - {set: RCCL_MSCCL_FORCE_ENABLE, value: "1", when: {msccl: "msccl|mscclpp"}, source: RCCL,
     reason: "An experiment: MSCCL on GPUs where it is off by default."}
  - {set: RCCL_MSCCL_ENABLE_SINGLE_PROCESS, value: "1", when: {msccl: "msccl|mscclpp", launcher: once}, source: RCCL,
     reason: "Allows MSCCL when one process drives several GPUs."}
  - {set: RCCL_MSCCLPP_ENABLE, value: "1", when: {msccl: mscclpp}, source: RCCL,
     reason: "An experiment: MSCCL++ for small all-reduces and all-gathers."}
  - {set: MSCCLPP_READ_ALLRED, value: "1", when: {msccl: mscclpp}, source: RCCL,
     reason: "Selects the all-reduce of MSCCL++ that reads from its peers."}
  - {set: RCCL_MSCCLPP_THRESHOLD, value: "{mscclpp-threshold}", source: RCCL,
     reason: "An experiment: the largest message that MSCCL++ takes."}
  - {set: NCCL_ALGO, value: Ring, when: {algorithm: ring}, source: NCCL,
     reason: "An experiment: rings only, which gives up the low-latency algorithms."}
  - {set: NCCL_ALGO, value: "allreduce:tree", when: {algorithm: tree, nccl: ">=2.24"}, source: NCCL,
     reason: "An experiment: trees for all-reduce. A bare Tree would leave four collectives with no algorithm."}
  - {set: NCCL_ALGO, value: Tree, when: {algorithm: tree, nccl: "<2.24"}, source: NCCL,
     reason: "An experiment: trees for all-reduce; the other collectives fall back to rings."}
  - {set: NCCL_PROTO, value: "{protocol}", when: {protocol: "!no"}, source: NCCL,
     reason: "An experiment: one protocol for every message size."}
  - {set: NCCL_BUFFSIZE, value: "{buffer-size}", source: NCCL,
     reason: "An experiment: a larger buffer can help to fill a fast link."}
  - {set: NCCL_P2P_NET_CHUNKSIZE, value: "{chunk-size}", source: NCCL,
     reason: "An experiment: larger chunks favour all-to-all bandwidth, smaller ones latency."}
  - {set: NCCL_MIN_CTAS, value: "{min-channels}", source: NCCL,
     reason: "An experiment: more channels. This name replaces NCCL_MIN_NCHANNELS."}
  - {set: NCCL_MAX_CTAS, value: "{max-channels}", source: NCCL,
     reason: "An experiment: fewer channels leave more of the GPU to the model. This name replaces NCCL_MAX_NCHANNELS."}
  - {set: NCCL_NTHREADS, value: "{threads}", source: NCCL,
     reason: "An experiment: fewer threads load the GPU less, and usually move less data."}
  - {set: NCCL_TUNER_PLUGIN, value: "{tuner}", source: NCCL,
     reason: "An experiment: this plugin picks algorithm and protocol."}
