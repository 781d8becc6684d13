title: The slow first token
chapter: Serving
lesson: containers
rules: [library-transport-wrong]

symptom: >-
  A model was split into a prefill and a decode server, to cut the time to the first token. With long prompts it has
  tripled. Both servers are healthy, and neither logs an error. While a request runs, the Pod network is full and the
  InfiniBand counters stand still. This is the decode server. The prefill server takes the same `env`.
cluster: {demo: coreweave-ib}

job:
  name: decode.yaml
  runs: sglang.launch_server
  text: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: decode}
    spec:
      replicas: 1
      selector:
        matchLabels: {app: decode}
      template:
        metadata:
          labels: {app: decode}
        spec:
          containers:
            - name: server
              image: server:0.5
              command: [python3, -m, sglang.launch_server, --model-path, /models/chat, --tp, "8",
                        --host, 0.0.0.0, --disaggregation-mode, decode]
              env:
                - {name: NCCL_IB_HCA, value: ibp}
                - {name: MC_TE_FILTERS, value: ibp}
                - {name: MC_FORCE_TCP, value: "0"}
                - name: SGLANG_HOST_IP
                  valueFrom: {fieldRef: {fieldPath: status.podIP}}
              securityContext:
                capabilities: {add: [IPC_LOCK]}
              resources:
                limits: {nvidia.com/gpu: 8, rdma/ib: 1}
              volumeMounts:
                - {name: shm, mountPath: /dev/shm}
          volumes:
            - {name: shm, emptyDir: {medium: Memory}}

signs: The first token is as slow as before, and the Pod network is still full.
cause: A variable that was meant as "off" keeps Mooncake on TCP.
wrong_causes:
  "`NCCL_IB_HCA` is a prefix, so the cache finds no rail.":
    NCCL takes prefixes, and it does not carry the cache.
  The Pod has no RDMA device, and may not lock its memory.:
    The manifest asks for both.
  "`SGLANG_HOST_IP` puts the cache on the Pod network.":
    The servers only meet at that address. It has no say in how the cache travels.
hints:
  - SGLang sends its cache through Mooncake unless it is told otherwise. Which of the variables are Mooncake's?
  - "`weft explain MC_FORCE_TCP` says which values count."
  - Mooncake also takes TCP when it finds no device. Its list does not have the syntax of NCCL's.
solutions:
  - edit:
      "            - {name: MC_FORCE_TCP, value: \"0\"}\n": ""
      "MC_TE_FILTERS, value: ibp": 'MC_TE_FILTERS, value: "ibp0,ibp1,ibp2,ibp3,ibp4,ibp5,ibp6,ibp7"'
  - edit:
      "            - {name: MC_TE_FILTERS, value: ibp}\n            - {name: MC_FORCE_TCP, value: \"0\"}\n": ""
near_misses:
  - edit: {'value: "0"': 'value: "false"'}
    why: Mooncake asks only whether the variable is there.
  - edit: {"            - {name: MC_FORCE_TCP, value: \"0\"}\n": ""}
    why: Now Mooncake looks for a device that is called `ibp`, finds none, and takes TCP after all.
  - edit:
      "            - {name: MC_FORCE_TCP, value: \"0\"}\n": ""
      "MC_TE_FILTERS, value: ibp": "MC_TE_FILTERS, value: ibp0"
    why: That is RDMA, but eight GPUs now share one rail.
debrief: >-
  The cache is not NCCL's traffic. It has a library of its own, with its own settings, and that library takes TCP
  without an error. `MC_FORCE_TCP` counts whenever it is set, and `MC_TE_FILTERS` takes only whole names. A health
  check shows none of this, since the servers first meet on a request: watch the rails' counters while one runs.
