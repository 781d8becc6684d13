#include "catalog/Recognise.h"
#include "support/Catch.h"

using namespace weft;

TEST_CASE("every built-in family says what it is, how it is known, and whence") {
    for (const Family& family : families()) {
        INFO(family.id);
        CHECK((!family.title.empty() && family.summary.ends_with('.') && !family.source.empty()));
        CHECK_FALSE(family.signs.empty());
    }
}

TEST_CASE("a machine is known by its GPUs and its DMI, and never by a part of a GPU's name") {
    const auto [model, gpus, field, value, expected] =
        GENERATE(table<const char*, int, const char*, const char*, std::string>({
            {"NVIDIA H100 80GB HBM3", 8, "product_name", "Some server", "hgx-h100"},
            {"NVIDIA H100 80GB HBM3", 7, "product_name", "DGXH100", "dgx-h100"},
            {"NVIDIA H100 80GB HBM3", 4, "product_name", "Some server", ""},
            {"NVIDIA H100 PCIe", 8, "product_name", "Some server", ""},
            {"NVIDIA H200", 8, "product_name", "PowerEdge XE9680", "dell-xe9680"},
            {"NVIDIA GH200 480GB", 1, "product_name", "Some server", "gh200"},
            {"NVIDIA B300 SXM6 AC", 8, "chassis_asset_tag", "OracleCloud.com", "oci-b300"},
            {"NVIDIA GB300", 4, "chassis_asset_tag", "OracleCloud.com", "oci-gb300"},
            {"NVIDIA GB200", 4, "sys_vendor", "Amazon EC2", "gb200-nvl72"},
            {"NVIDIA GB10", 1, "product_name", "Some desktop", "dgx-spark"},
            {"AMD Instinct MI325X", 8, "product_name", "Some server", "instinct-mi300"},
        }));
    const Node node{.gpus = std::vector<Gpu>(static_cast<std::size_t>(gpus), {.model = model}),
                    .dmi = {{field, value}}};
    const Family* family = recogniseFamily(node);
    CHECK((family ? family->id : "") == expected);
}
