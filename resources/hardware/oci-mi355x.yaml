title: OCI BM.GPU.MI355X.8
summary: Eight MI355X with a Pollara rail for each, and two more Pollara for the front end.
source: "oracle-quickstart/oci-hpc-oke: docs/recommended-nccl-rccl-parameters-by-shape.md"
extends: instinct-mi300
recognise: {cloud: oci, gpu: MI355X, card: "Pollara*"}
rails:
  count: 8
  fabric: roce
  names: [ionic_0, ionic_2, ionic_3, ionic_4, ionic_5, ionic_7, ionic_8, ionic_9]
job:
  sources: {OCI: oracle-quickstart/oci-hpc-oke and oci-hpc}
  settings:
    - {set: NCCL_IB_FIFO_TC, value: "185", when: {traffic-class: "41"}, source: OCI,
       reason: "The class of the control messages, which OCI keeps apart from the data."}
