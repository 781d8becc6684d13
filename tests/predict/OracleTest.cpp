#include "model/Json.h"
#include "predict/Predict.h"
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
    const auto oracle = test::sharedPath("oracle");
    if (!oracle)
        return;
    std::map<std::string, Node> nodes;
    for (const auto& file : std::filesystem::directory_iterator(*oracle / "nodes"))
        nodes[file.path().stem()] = test::nodeFromJson(test::fileText(file));

    const std::string vectors = test::fileText(*oracle / "vectors.jsonl");
    REQUIRE(splitLines(vectors).size() >= 1007);
    for (const auto line : splitLines(vectors)) {
        const Json vector = Json::parse(line);
        Job job{.nccl = Version::parse(vector["nccl"].get<std::string>())};
        for (const auto& [name, value] : vector["env"].items())
            job.settings.push_back({.name = name, .value = value.get<std::string>()});
        INFO(vector["id"] << vector["nccl"] << vector["node"] << vector["env"]);
        CHECK(asTheOracleWrites(predict(resolve(job, nodes.at(vector["node"])))).dump() == vector["expect"].dump());
    }
}
