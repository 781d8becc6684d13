#include "catalog/Secrets.h"
#include "support/Catch.h"

using namespace weft;

TEST_CASE("only a variable of the fabric shows its value") {
    for (const char* name : {"NCCL_IB_PKEY", "NCCL_NEWER_THAN_WEFT", "OFI_NCCL_MR_KEY_SIZE", "LD_LIBRARY_PATH"})
        CHECK(mayShowValueOf(name));
    for (const char* name : {"HF_TOKEN", "DATABASE_URL", "NCCL_UPLOAD_TOKEN", "FI_API_KEY", "OFI_NCCL_PASSWORD", ""})
        CHECK_FALSE(mayShowValueOf(name));
}

TEST_CASE("foreign text loses its secrets, and nothing else") {
    for (const char* text :
         {"MY_VAR=hush", "A1='a hush'", "--export=NCCL_DEBUG=INFO,MINE=hush", "train --hf-token hush", "--api-key=hush",
          "https://me:hush@host/x", "Authorization: Bearer hush", "password: hush", R"({"token": "hush"})",
          "login hf_hush0123456789abcdef"}) {
        CHECK_THAT(withoutSecrets(text), !HasText("hush"));
        CHECK(withoutSecrets(withoutSecrets(text)) == withoutSecrets(text));
    }
    const std::string plain = "set NCCL_IB_HCA==mlx5_0 and `LimitMEMLOCK=infinity`; status=12, a basic test";
    CHECK(withoutSecrets(plain) == plain);
}

TEST_CASE("a command is plain only if each of its words is known to be harmless") {
    for (const char* command :
         {"", "train.py --lr 3e-4 --steps=1000 --bf16", "python3 -m pkg.train --config conf/llama3-8b.yaml -v",
          "vllm serve meta-llama/Llama-3.1-8B --dtype bfloat16", "./all_reduce_perf -b 8 -e 8G -f 2",
          "NCCL_DEBUG=INFO torchrun --nproc_per_node 8 /opt/run/train.py model.name=gpt2 --resume true"})
        CHECK((isPlainCommand(command) ? "" : std::string(command)).empty());
    for (const char* command :
         {"get -p hush", "get -phush", "get --pw=hush", "login me hush", "get -u me:hush", "MINE=hush train.py",
          "bash -c 'login hush'", "train.py db.pw=hush", "get --name wJalrXUtnFEMI/K7MDENG/bPxRfiCY", "get 'open",
          "get https://hooks.example/T0/B0/x9Kq", "get /x9KqZ7pLm2Vb/8RtY", "get 123456789012345678901234"})
        CHECK((isPlainCommand(command) ? std::string(command) : "").empty());
}
