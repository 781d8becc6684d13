#include "export/Script.h"

#include "base/HostRange.h"
#include "base/Shell.h"

#include <fmt/format.h>

namespace weft {
namespace {

std::string statementFor(const Instruction& instruction, const std::string& value) {
    const std::string& name = instruction.name;
    switch (instruction.operation) {
    case Operation::Unset: return "unset " + name;
    case Operation::Source: return ". " + shellWord(value);
    case Operation::Prepend:
        // An empty element would mean the current folder.
        return shellWord(value) == value ? fmt::format(R"(export {0}="{1}${{{0}:+:${0}}}")", name, value)
                                         : fmt::format(R"(export {0}={1}"${{{0}:+:${0}}}")", name, shellWord(value));
    default: return fmt::format("export {}={}", name, shellWord(value));
    }
}

// ShellCheck takes a quoted $, ~ or quotation mark for a slip.
bool hasQuotedSyntax(const ResolvedPlan& resolved) {
    Names texts = resolved.instances.front().command;
    for (const Names& more :
         {resolved.instances.back().command, resolved.mounts, resolved.srunOptions, Names{resolved.answer("image")}})
        texts.insert(texts.end(), more.begin(), more.end());
    for (const Instruction& instruction : resolved.instructions)
        texts.push_back(instruction.values.back().value);
    const auto looksLikeSyntax = [](char c) {
        return static_cast<unsigned char>(c) > 127 || hasText("$`\"'\\~\n", {&c, 1});
    };
    return std::ranges::any_of(join(texts, ""), looksLikeSyntax);
}

} // namespace

Lines headerComment(const ResolvedPlan& resolved, std::string_view what, std::string_view usage) {
    Lines header;
    header.comment(fmt::format("{}, written by Weft from the profile {} ({}).", what, resolved.profile.id,
                               resolved.profile.title));
    header.comment(resolved.checked).comment(resolved.versions).add("#").comment(usage);
    if (!resolved.objections.empty() || !resolved.leftOut.empty() || !resolved.notes.empty())
        header.add("#");
    for (const std::string& objection : resolved.objections)
        header.comment("Forced against Weft's advice, because " + objection + ".", "- ");
    for (const LeftOut& group : resolved.leftOut)
        header.comment(fmt::format("Left out: {} ({}).", foldHosts(group.nodes), group.why), "- ");
    for (const std::string& note : resolved.notes)
        header.comment(note, "- ");
    if (!resolved.departures.empty())
        header.add("#").comment("Unlike in the usual recipe:");
    for (const Departure& departure : resolved.departures)
        header.comment(fmt::format("{} {}: {}.", departure.usual.substr(0, departure.usual.find('=')),
                                   departure.ours.empty() ? "is not set" : "differs", departure.why),
                       "- ");
    // So that a later check judges UCX by what the file was made for.
    if (const std::string load = resolved.answer("ucx"); load == "gpu" || load == "rdma")
        header.add("#").add(fmt::format("# weft: ucx-carries {}", load == "gpu" ? "gpu-memory" : "mpi-data"));
    return header;
}

Lines lintDirective(const ResolvedPlan& resolved) {
    if (!hasQuotedSyntax(resolved))
        return {};
    return {"# shellcheck disable=SC1003,SC1012,SC1078,SC1079,SC1112,SC2016,SC2026,SC2088,SC2089,SC2090"};
}

Lines scriptHeader(const ResolvedPlan& resolved, std::string_view firstLine, std::string_view what,
                   std::string_view usage) {
    return Lines{std::string(firstLine)}.add(lintDirective(resolved)).add(headerComment(resolved, what, usage));
}

std::string reasonOf(const Instruction& instruction) {
    return instruction.reason + (instruction.source.empty() ? "" : " [" + instruction.source + "]");
}

Lines settingsCode(const std::vector<Instruction>& instructions, std::string_view nodeName) {
    Lines code;
    for (const Instruction& instruction : instructions) {
        code.comment(reasonOf(instruction));
        if (instruction.operation == Operation::Source)
            code.add("# shellcheck source=/dev/null");
        code.add(launch::byNode(instruction.values, nodeName,
                                [&](const std::string& value) { return statementFor(instruction, value); }));
    }
    return code;
}

} // namespace weft
