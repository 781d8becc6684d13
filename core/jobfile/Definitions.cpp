#include "jobfile/Definitions.h"

#include "jobfile/Objects.h"

#include <re2/re2.h>

namespace weft {

ManifestOutline outlineOf(const std::string& text, const std::string& file) try {
    static const std::string kinds =
        R"(\w*(?:ConfigMap|AttachmentDefinition|Claim|Template|Runtime|Config|Domain|DeviceClass))";
    static const RE2 definitionKind(kinds);
    static const RE2 mayDefine(R"(kind["']?\s*:\s*["']?)" + kinds + R"(\b)", RE2::Latin1);
    const auto runsPods = [](std::string_view part) { return jobfile::hasAnyOf(part, "containers runtimeRef"); };
    if (!RE2::PartialMatch(text, mayDefine))
        return {.hasWorkload = runsPods(text)};
    jobfile::Sources sources;
    jobfile::Objects objects;
    objects.read(sources, sources.add(file, text));
    ManifestOutline outline;
    for (const jobfile::Objects::Object& object : objects.all()) {
        if (!RE2::FullMatch(object.kind(), definitionKind)) {
            outline.hasWorkload = outline.hasWorkload || runsPods(sources.written(object.extent));
            continue;
        }
        const jobfile::Yaml metadata = object.yaml["metadata"];
        // A ComputeDomain is known by the template that it makes.
        const jobfile::Yaml channel = object.yaml["spec"]["channel"]["resourceClaimTemplate"];
        outline.definitions.push_back(
            {object.kind(), (channel ? channel : metadata)["name"].text(), metadata["namespace"].text()});
    }
    return outline;
} catch (const jobfile::Refusal&) {
    return {};
}

} // namespace weft
