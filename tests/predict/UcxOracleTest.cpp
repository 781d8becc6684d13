#include "base/Json.h"
#include "predict/ucx/UcxPredictor.h"
#include "report/UcxReport.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

using namespace weft;

TEST_CASE("the prediction equals what released UCX libraries chose, with the twin and with a peer like itself") {
    const auto oracle = test::dataPath("oracle/ucx");
    std::map<std::string, Cluster> pairs;
    for (const auto& file : std::filesystem::directory_iterator(oracle / "nodes"))
        pairs[file.path().stem()].nodes = {
            test::nodeFromJson(test::fileText(file)),
            test::nodeFromJson(test::fileText(oracle / "twins" / file.path().filename()))};
    std::string vectors;
    for (const auto& file : std::filesystem::directory_iterator(oracle))
        vectors += file.path().extension() == ".jsonl" ? test::fileText(file) : "";
    REQUIRE(splitLines(vectors).size() >= 696);
    for (const auto line : splitLines(vectors)) {
        const Json vector = Json::parse(line);
        Job job{.ucx = Version::parse(vector["ucx"].get<std::string>())};
        for (const auto& [name, value] : vector["env"].items())
            job.settings.push_back({.name = name, .value = value.get<std::string>()});
        const Cluster& pair = pairs.at(vector["node"]);
        for (const UcxChoices& choices : {predictUcx(job, pair, pair.nodes[0]), predictUcx(job, {}, pair.nodes[0])}) {
            const Json predicted = ucxJson(choices);
            INFO(vector["id"] << vector["ucx"] << vector["node"] << vector["env"] << predicted);
            for (const auto& [key, expected] : vector["expect"].items())
                CHECK(predicted.value(key, Json("unknown")) == expected);
            CHECK((choices.cause || !choices.fails()));
        }
    }
}
