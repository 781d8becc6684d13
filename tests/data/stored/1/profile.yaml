title: Our OCI pod
extends: oci-roce
drop: [NCCL_CUMEM_ENABLE]
questions: [{id: queue-pairs, default: [{when: {shape: H100}, answer: "2", reason: Measured here.}]}]
