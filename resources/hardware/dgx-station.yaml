title: DGX Station GB300
summary: One GB300 in a desk-side case, with no NVLink to other nodes. Two are joined by two cables.
source: "NVIDIA/dgx-spark-playbooks: nvidia/station-connect-two-stations"
recognise: {gpu: GB300, dmi.product_name: "*Station*"}
rails: {optional: true}
