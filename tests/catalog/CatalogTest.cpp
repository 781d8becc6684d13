#include "catalog/Catalog.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

using namespace weft;

TEST_CASE("a variable has its type, range and versions") {
    const Variable* variable = findVariable("NCCL_IB_ROCE_VERSION_NUM");
    REQUIRE(variable);
    CHECK(variable->type == Variable::Type::Int);
    CHECK(variable->least == 1);
    CHECK(variable->most == 2);
    CHECK(variable->firstVersion == "2.21.5");
    CHECK(findVariable("OFI_NCCL_ANYTHING")->name == "OFI_NCCL_*");
    CHECK_FALSE(findVariable("NCCL_MIN_CHANNELS"));
}

TEST_CASE("a near miss suggests the real name") {
    CHECK(didYouMean("NCCL_MIN_CHANNELS") == "NCCL_MIN_NCHANNELS");
    CHECK(didYouMean("nccl_ib_hca") == "NCCL_IB_HCA");
    CHECK(didYouMean("NCCL_IB_TRAFFIC_CLASS") == "NCCL_IB_TC");
    CHECK_FALSE(didYouMean("NCCL_MAKE_IT_FAST"));
}

TEST_CASE("every name in the fact sheets is in the catalog") {
    for (const char* sheet : {"facts/variables.tsv", "facts/ucx-variables.txt"}) {
        const auto path = test::sharedPath(sheet);
        if (!path)
            return;
        const std::string text = test::fileText(*path);
        for (const auto line : splitLines(text))
            if (!line.starts_with('#') && !line.starts_with("name\t"))
                CHECK(findVariable(split(line, '\t').front()));
    }
}
