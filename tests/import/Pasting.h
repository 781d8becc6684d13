#pragma once

#include "collect/Import.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

namespace weft::test {

inline Imported importText(std::string text, std::string file = "node-n.txt") {
    return must(importPastes({{std::move(file), std::move(text), {}}}));
}

inline Node nodeOfPaste(std::string text) {
    const Imported imported = importText(std::move(text));
    REQUIRE(imported.cluster.nodes.size() == 1);
    return imported.cluster.nodes.front();
}

inline std::string importError(std::string text) {
    const auto result = importPastes({{"in.txt", std::move(text), {}}});
    return result ? "no error" : result.error().text();
}

template <class T> Names namesIn(const std::vector<T>& things) {
    Names names;
    for (const T& thing : things)
        names.push_back(thing.name);
    return names;
}

inline const Port& portOf(const Node& node, std::string_view device, std::size_t index = 0) {
    REQUIRE(node.hca(device));
    return node.hca(device)->ports.at(index);
}

inline std::string addressesOf(const Node& node, std::string_view name) {
    REQUIRE(node.netdev(name));
    Names texts;
    for (const Prefix& address : items(node.netdev(name)->addresses))
        texts.push_back(address.text());
    return node.netdev(name)->addresses ? join(texts, " ") : "unknown";
}

} // namespace weft::test
