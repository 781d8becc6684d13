#include "snapshot/Redactor.h"
#include "remote/Exchange.h"
#include "support/Catch.h"

using namespace weft;

TEST_CASE("a redacted snapshot keeps the bare cause of each transport's failures") {
    const auto redacted = [](std::string_view reason) {
        return Redactor().cluster({.unreachable = {{"gpu01", std::string(reason)}}}).unreachable.at(0).reason;
    };
    for (const auto reason :
         {remote::endlessOutputReason, remote::changedKeyReason, remote::closedEarlyReason, remote::cutReason})
        CHECK_THAT(redacted(reason), HasText("the rest is redacted"));
    CHECK(redacted("the name `gpu01.example` cannot be resolved") == "cannot be resolved (the rest is redacted)");
}
