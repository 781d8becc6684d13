#include "jobfile/Objects.h"

#include "jobfile/Rendered.h"

#include <fmt/format.h>

namespace weft::jobfile {

void Objects::add(Yaml document) {
    const bool isList = document["kind"].text().ends_with("List");
    for (const Yaml item : isList ? document["items"].items() : document.items())
        add(item);
    const bool isTask = !document["kind"] && document["resources"] && (document["run"] || document["commands"]);
    if (isTask || (!document["kind"].text().empty() && !(isList && document["items"])))
        m_all.push_back({document});
}

void Objects::read(const Sources& sources, FileId file) {
    constexpr std::size_t mostObjects = 2000;
    const std::size_t before = m_all.size();
    refuseChartTemplate(sources, file);
    for (const Yaml document : m_store.read(sources, file)) {
        refusePlaceholders(sources, document);
        add(document);
    }
    if (m_all.size() == before && lower(baseName(sources[file].name())).starts_with("kustomization."))
        throw Refusal{{"only says how manifests are made; check what `kustomize build` prints", sources[file].name()}};
    if (m_all.size() == before)
        throw Refusal{{"holds no Kubernetes object: no document in it has a `kind`", sources[file].name()}};
    if (m_all.size() > mostObjects)
        throw Refusal{{fmt::format("holds more than the limit of {} objects", mostObjects), sources[file].name()}};

    const std::string_view text = sources[file].text();
    std::size_t end = text.size();
    for (std::size_t i = m_all.size(); i-- > before;) {
        const std::size_t start = std::min<std::size_t>(m_all[i].yaml.offset(), end);
        const bool isInBraces = text.substr(start).starts_with('{');
        const std::size_t begin = isInBraces ? start : text.substr(0, start).rfind('\n') + 1;
        const std::size_t length = isInBraces ? text.substr(begin, end - begin).rfind('}') + 1 : end - begin;
        m_all[i].extent = {file, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(begin + length)};
        end = begin;
    }
    for (std::size_t i = before; i < m_all.size(); ++i)
        m_byTitle.try_emplace(m_all[i].title(), i);
}

Yaml Objects::find(std::string_view kind, std::string_view name) const {
    const auto found = name.empty() ? m_byTitle.end() : m_byTitle.find(fmt::format("{}/{}", kind, name));
    if (found == m_byTitle.end())
        return {};
    m_found.insert(m_all[found->second].extent);
    return m_all[found->second].yaml;
}

Yaml Objects::findIf(std::string_view kind, const std::function<bool(Yaml)>& isWanted) const {
    const std::string prefix = fmt::format("{}/", kind);
    for (auto one = m_byTitle.lower_bound(prefix); one != m_byTitle.end() && one->first.starts_with(prefix); ++one) {
        if (const Object& object = m_all[one->second]; isWanted(object.yaml)) {
            m_found.insert(object.extent);
            return object.yaml;
        }
    }
    return {};
}

} // namespace weft::jobfile
