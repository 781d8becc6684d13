title: TCP
summary: Nodes without RDMA, joined by ordinary Ethernet. Firewalls must pass the ephemeral ports between them.
fabric: tcp
priority: 10
without: [prefill-decode]

recognise:
  needs: [{fact: rails, is: "0"}]

questions:
  - id: attachment
    choices: {pod: The Pod network, host: The host's network}
    default: [{answer: pod, reason: TCP needs nothing else.}]
  - id: fast-link
    step: fabric
    kind: flag
    text: Does the link run at 100 Gb/s or more?
    help: One socket cannot fill such a link.
    default: [{when: {seen.interface-speed: ">=100"}, answer: "yes", reason: Seen on the nodes.}]

settings:
  - set: NCCL_SOCKET_IFNAME
    value: "{interface}"
    reason: All traffic between nodes goes over this interface.
    source: NCCL
  - {set: NCCL_IB_DISABLE, value: "1", source: NCCL, reason: "There is no RDMA fabric, so no rank should look for one."}
  - {set: NCCL_SOCKET_NTHREADS, value: "4", when: {fast-link: "yes"}, source: NCCL,
     reason: "Threads for each connection, as NVIDIA suggests at 100 Gb/s."}
  - {set: NCCL_NSOCKS_PERTHREAD, value: "4", when: {fast-link: "yes"}, source: NCCL,
     reason: "Sockets for each of those threads."}
