title: Azure ND MI300X v5
summary: Eight MI300X in a guest, with an InfiniBand rail for each.
source: "Azure/azurehpc-health-checks: conf; Azure/azhpc-images: components/customizations"
extends: instinct-mi300
recognise: {cloud: azure, gpu: MI300X, gpus: ">=5"}
rails: {count: 8, rate: 400, fabric: infiniband}
