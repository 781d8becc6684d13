name: a server on one node
source: "huggingface/text-generation-inference: launcher/src/main.rs; ollama/ollama: docs/faq.md; ggml-org/llama.cpp: tools/server"
started-as: [text-generation-launcher, text-embeddings-router, ollama serve, llama-server]
images: ["*/text-generation-inference"]
starts-own-workers: true
size:
  gpus: [num-shard]
flows:
  - {carries: collectives, over: nccl, when: [text-generation-launcher]}
