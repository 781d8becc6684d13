#pragma once

#include "base/Json.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

namespace weft::test {

// Calls `check` with the node, settings, NCCL version and expectation of each vector in a folder of tests/data.
template <class Check> void forEachVector(std::string_view folder, std::size_t leastVectors, Check check) {
    const auto oracle = dataPath(folder);
    std::map<std::string, Node> nodes;
    for (const auto& file : std::filesystem::directory_iterator(oracle / "nodes"))
        nodes[file.path().stem()] = nodeFromJson(fileText(file));
    std::string vectors;
    for (const auto& file : std::filesystem::directory_iterator(oracle))
        vectors += file.path().filename().string().starts_with("vectors") ? fileText(file) : "";
    REQUIRE(splitLines(vectors).size() >= leastVectors);
    for (const auto line : splitLines(vectors)) {
        const Json vector = Json::parse(line);
        Names settings;
        for (const auto& [name, value] : vector["env"].items())
            settings.push_back(name + "=" + value.template get<std::string>());
        INFO(vector["id"] << vector["nccl"] << vector["node"] << vector["env"]);
        check(nodes.at(vector["node"]), settings, vector["nccl"].get<std::string>(), vector["expect"]);
    }
}

} // namespace weft::test
