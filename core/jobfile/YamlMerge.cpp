#include "jobfile/YamlMerge.h"

namespace weft::jobfile {
namespace {

Yaml mergedLists(YamlStore& store, Yaml base, Yaml over, std::string_view key) {
    const bool isAddedTo = isOneOf(key, "env envFrom");
    if (!isAddedTo && !isOneOf(key, "containers initContainers volumes volumeMounts resourceClaims"))
        return over;
    const char* identity = key == "volumeMounts" ? "mountPath" : "name";
    std::vector<Yaml> items = base.items();
    std::map<std::string_view, std::size_t> positions;
    for (std::size_t i = 0; i < items.size() && !isAddedTo; ++i)
        positions[items[i][identity].text()] = i;
    for (const Yaml item : over.items()) {
        if (const auto same = positions.find(item[identity].text()); same != positions.end())
            items[same->second] = merged(store, items[same->second], item);
        else
            items.push_back(item);
    }
    return store.sequence(std::move(items));
}

} // namespace

Yaml merged(YamlStore& store, Yaml base, Yaml over) {
    if (!over || (!base.entries().empty() && over.entries().empty() && over.text().empty()))
        return base;
    if (base.entries().empty() || over.entries().empty())
        return over;
    std::vector<Yaml::Entry> entries = base.entries();
    std::map<std::string_view, std::size_t> positions;
    for (std::size_t i = 0; i < entries.size(); ++i)
        positions[entries[i].key.text()] = i;
    for (const auto& [key, value] : over.entries()) {
        const auto same = positions.find(key.text());
        if (same == positions.end()) {
            entries.push_back({key, value});
            continue;
        }
        Yaml::Entry& entry = entries[same->second];
        entry = {key, value && !entry.value.items().empty() ? mergedLists(store, entry.value, value, key.text())
                                                            : merged(store, entry.value, value)};
    }
    return store.mapping(std::move(entries), {base, over});
}

} // namespace weft::jobfile
