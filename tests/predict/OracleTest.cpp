#include "predict/Oracle.h"
#include "base/Json.h"
#include "predict/nccl/Predict.h"
#include "resolve/Resolver.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

using namespace weft;

namespace {

template <class T> Json asTheOracleWrites(const Choice<T>& choice) {
    return choice.chosen() ? Json(choice.value) : choice.fails() ? Json() : Json("unknown: " + choice.reason);
}

Json asTheOracleWrites(Choices choices) {
    std::ranges::sort(choices.ports, {}, [](const PortChoice& p) { return std::pair(p.hca->name, p.port->number); });
    Json ports = Json::array();
    for (const PortChoice& choice : choices.ports)
        ports.push_back({{"device", choice.hca->name},
                         {"port", choice.port->number},
                         {"gid_index", asTheOracleWrites(choice.gidIndex)}});
    return {{"bootstrap", asTheOracleWrites(choices.bootstrap)},
            {"network", asTheOracleWrites(choices.network)},
            {"ports", ports}};
}

} // namespace

TEST_CASE("the prediction equals what NCCL's own code chose") {
    test::forEachVector("oracle", 1007 + 96 + 160,
                        [](const Node& node, const Names& settings, const std::string& nccl, const Json& expected) {
                            const Job job = test::jobWith(settings, nccl);
                            CHECK(asTheOracleWrites(predict(resolve(job, node))).dump() == expected.dump());
                        });
}
