#include "snapshot/Snapshot.h"

#include "catalog/Secrets.h"
#include "snapshot/Demos.h"

#include <simdjson.h>

#include <filesystem>

namespace weft {
namespace {

std::string withoutSpacing(const std::string& json) {
    std::string tight(json.size() + simdjson::SIMDJSON_PADDING, '\0');
    std::size_t size = 0;
    tight.resize(simdjson::minify(json.data(), json.size(), tight.data(), size) ? 0 : size);
    return tight;
}

} // namespace

Result<Cluster> loadCluster(const std::string& source) {
    if (source.starts_with(demoPrefix))
        return demoCluster(source.substr(demoPrefix.size()));
    auto text = readText(source, largestSnapshot);
    if (!text)
        return fail(text.error());
    return readSnapshot(std::move(*text), source == "-" ? "standard input" : source);
}

Result<Written> saveCluster(const Cluster& cluster, const std::string& path, Lineage lineage) {
    return writeFile(path, snapshotText(cluster), [&](std::string text) -> std::string {
        const std::string stored = withoutSpacing(text);
        const auto earlier = readSnapshot(std::move(text), path);
        if (!earlier)
            return notWeftsOwn;
        std::string lost = whatIsLost(*earlier, cluster, lineage);
        // Keys that the reader skips would go too.
        return lost.empty() && stored != withoutSpacing(snapshotText(*earlier)) ? notWeftsOwn : lost;
    });
}

Cluster withoutSecretsOfFiles(Cluster cluster) {
    forEachKnownNode(cluster, [](Node& node) {
        if (node.configFiles)
            for (ConfigFile& file : *node.configFiles)
                file.text = withoutSecrets(file.text);
    });
    return cluster;
}

Lineage lineageOf(const Names& sources, const std::string& path) {
    const auto isOutput = [&path](const std::string& source) {
        std::error_code ignored;
        return std::filesystem::equivalent(source, path, ignored);
    };
    return std::ranges::any_of(sources, isOutput) ? Lineage::Revision : Lineage::Unknown;
}

void carryOverFromFile(const std::string& path, Cluster& fresh) {
    if (isStream(path))
        return;
    const auto earlier =
        readText(path, largestSnapshot).and_then([&](std::string text) { return readSnapshot(std::move(text), path); });
    if (earlier)
        carryOver(*earlier, fresh);
}

} // namespace weft
