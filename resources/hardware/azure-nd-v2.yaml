title: Azure ND v2
summary: Eight V100, and one rail for them all.
source: "Azure/azurehpc-health-checks: conf; Azure/azhpc-images: components/customizations"
recognise: {cloud: azure, gpu: V100, gpus: ">=5"}
rails: {count: 1, rate: 100, fabric: infiniband}
gpus: 8
