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
