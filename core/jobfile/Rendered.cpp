#include "jobfile/Rendered.h"

#include <re2/re2.h>

namespace weft::jobfile {
namespace {

struct Rendering {
    std::string_view tool;
    std::string source; // empty where the tool does not say
};

// Helm starts each document with its mark. Kustomize writes its own only under `buildMetadata`.
std::optional<Rendering> renderingAt(const Job& job, const Span& where) {
    static const RE2 helm(R"((?m)\A(?:\xEF\xBB\xBF)?\s*---\r?\n# Source: (\S+/templates/\S+|\S+/crds/\S+))",
                          RE2::Latin1);
    static const RE2 origin(R"(config\.kubernetes\.io/origin: \|\s+(?:path|configuredIn): (\S+))", RE2::Latin1);
    const auto file = job.texts.find(where.file);
    if (job.format != JobFormat::Kubernetes || file == job.texts.end())
        return std::nullopt;
    const std::string_view text = file->second;
    const std::size_t separator = text.rfind("\n---", where.offset);
    const std::size_t begin = separator == std::string_view::npos ? 0 : separator;
    const std::string_view document = text.substr(begin, text.find("\n---", where.offset + 1) - begin);
    std::string source;
    if (RE2::PartialMatch(document, helm, &source))
        return Rendering{"Helm", source};
    if (RE2::PartialMatch(document, origin, &source) || hasText(document, "app.kubernetes.io/managed-by: kustomize-v"))
        return Rendering{"Kustomize", source};
    return std::nullopt;
}

} // namespace

void refuseChartTemplate(const Sources& sources, FileId file) {
    static const RE2 action(R"(\{\{[^}]*(\.(Values|Release|Chart|Capabilities)\b|\b(include|define|template) "))",
                            RE2::Latin1);
    const Source& source = sources[file];
    if (hasText(source.text(), "\n# Source: ")) // what is left in a ConfigMap is for another program
        return;
    for (const std::string_view line : source.lines()) {
        if (!hasText(line, "{{") || isRemarkOrBlank(line) || !RE2::PartialMatch(line, action))
            continue;
        const auto offset = static_cast<std::uint32_t>(source.span(line).offset);
        sources.refuse("is a Helm template; check what it renders to: `helm template CHART | weft check -`",
                       {file, offset, offset});
    }
}

void refusePlaceholders(const Sources& sources, Yaml node) {
    for (const Yaml item : node.items())
        refusePlaceholders(sources, item);
    for (const auto& [key, value] : node.entries()) {
        if (!key.entries().empty())
            sources.refuse("is a template, with `{{ }}` in place of a value; check what it renders to",
                           key.entries().front().key.place());
        refusePlaceholders(sources, value);
    }
}

void referToSource(const Job& job, Finding& finding) {
    const Span& where = finding.where ? finding.where : job.container ? job.container->where : job.launch;
    const auto rendering = renderingAt(job, where);
    if (rendering && finding.where && !rendering->source.empty())
        finding.evidence.push_back(std::string(rendering->tool) + " made this from " + quote(rendering->source));
    const auto isRendered = [&](const Edit& edit) { return renderingAt(job, edit.where).has_value(); };
    if (!finding.fix || std::ranges::none_of(finding.fix->edits, isRendered))
        return;
    finding.fix->edits.clear();
    finding.fix->text += rendering && rendering->tool == "Helm"
                             ? "; do so in the chart or its values, not in Helm's output"
                             : "; do so in the source, not in this rendered output";
}

} // namespace weft::jobfile
