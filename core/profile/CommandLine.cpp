#include "profile/CommandLine.h"

#include "base/Json.h"
#include "base/Shell.h"
#include "jobfile/JobFile.h"
#include "jobfile/Programs.h"
#include "predict/Groups.h"
#include "predict/Traffic.h"
#include "resolve/Resolver.h"

namespace weft {
namespace {

// Empty for a word that is no option.
std::string optionNameOf(const std::string& word) {
    const std::size_t start = word.find_first_not_of('-');
    const std::size_t equals = word.find('=');
    return start == 0 || start >= equals ? "" : replaceAll(word.substr(start, equals - start), "_", "-");
}

// Each name, with its value if it has one.
std::vector<Names> optionsIn(const Names& words) {
    std::vector<Names> options;
    for (const std::string& word : words)
        (word.starts_with("--") || options.empty() ? options.emplace_back() : options.back()).push_back(word);
    return options;
}

Json objectIn(const std::string& text) {
    constexpr std::size_t longest = 4096; // which also bounds its depth
    Json parsed = text.size() > longest ? Json() : Json::parse(text, nullptr, false);
    return parsed.is_object() ? parsed : Json();
}

void addMissingMembers(Json& object, const Json& members) {
    for (const auto& [key, value] : members.items()) {
        if (!object.contains(key))
            object[key] = value;
        else if (object[key].is_object() && value.is_object())
            addMissingMembers(object[key], value);
    }
}

void refineObjects(Json& value, const Json& members) {
    if (!value.is_structured())
        return;
    for (Json& inner : value)
        refineObjects(inner, members);
    if (value.is_object() && value.value(members.begin().key(), Json()) == members.front())
        addMissingMembers(value, members);
}

} // namespace

std::string optionNamesIn(const Names& options) {
    Names names;
    for (const Names& option : optionsIn(options))
        names.push_back(optionNameOf(option[0]));
    return join(names, " ");
}

CommandLine::CommandLine(Names words, Names assignments)
    : m_words(std::move(words)), m_assignments(std::move(assignments)) {
    // torchrun's way to name a module.
    if (!m_words.empty() && m_words[0] == "-m" && programOf(invocationOf(Names(m_words.begin() + 1, m_words.end()))))
        m_words.insert(m_words.begin(), "python3");
    read();
}

void CommandLine::read() {
    if (m_words.empty())
        return;
    const std::string text = shellWords(m_words);
    const std::string exports = m_assignments.empty() ? "" : "export " + shellWords(m_assignments) + "\n";
    if (auto jobs = readJobs("#!/bin/bash\n" + exports + "exec " + text + "\n", "command.sh"))
        m_job = std::move(jobs->back());
    // A script that happens to lie on this machine must not change the export.
    std::erase_if(m_job.invocations, [&text](const Invocation& one) { return !hasText(text, one.program); });
    for (const Invocation& invocation : m_job.invocations) {
        if (const Program* known = programOf(invocation);
            known && known->size && (!m_program || m_program->isCluster || known == m_program)) {
            m_program = known;
            m_invocation = invocation;
        }
    }
    const auto isProgram = [this](const std::string& word) { return baseName(word) == m_invocation.program; };
    const auto at = m_program ? std::ranges::find_if(m_words, isProgram) : m_words.end();
    m_firstArgument = at == m_words.end() || hasText(*at, " ") ? 0 : static_cast<std::size_t>(at - m_words.begin()) + 1;
    if (takesOptions())
        m_invocation = invocationOf(Names(at, m_words.end()));
}

Traffic CommandLine::traffic() const {
    const Node anyNode;
    return trafficOf(resolve(m_job, anyNode));
}

bool CommandLine::isStartedAs(const Names& patterns) const {
    return std::ranges::any_of(patterns, [this](const auto& one) { return matchesPattern(m_invocation.program, one); });
}

const Invocation* CommandLine::launcher() const {
    const auto found = std::ranges::find_if(m_job.invocations, jobfile::startsRanks, &Invocation::program);
    return found == m_job.invocations.end() ? nullptr : &*found;
}

const Invocation* CommandLine::mpiProgram() const {
    const auto found = std::ranges::find_if(m_job.invocations, [](const Invocation& one) {
        const Program* known = programOf(one);
        return known && known->needsMpi();
    });
    return found == m_job.invocations.end() ? nullptr : &*found;
}

bool CommandLine::needsPair() const {
    return std::ranges::any_of(m_job.invocations, [](const Invocation& one) {
        const Program* known = programOf(one);
        return known && std::ranges::any_of(known->runsInPairs,
                                            [&](const auto& name) { return matchesPattern(one.program, name); });
    });
}

std::optional<std::string> CommandLine::option(std::string_view names) const {
    const auto found = m_invocation.option(names);
    return found ? std::optional(found->text) : std::nullopt;
}

bool CommandLine::hasAny(const Names& options) const {
    return std::ranges::any_of(optionsIn(options),
                               [this](const Names& one) { return option(optionNameOf(one[0])) == one.back(); });
}

bool CommandLine::namesSize() const {
    if (!m_program)
        return false;
    const ServerSize& size = *m_program->size;
    const std::string copies = m_program->server ? m_program->server->copies : "";
    return option(join({join(size.gpus, " "), size.copies, copies, size.moreOptionsIn}, " ")).has_value();
}

std::optional<std::int64_t> CommandLine::gpus() const {
    if (!m_program || m_program->size->gpus.empty() || option(m_program->size->moreOptionsIn))
        return std::nullopt;
    return productOf(m_invocation, factorsOf(*m_program, m_invocation));
}

std::int64_t CommandLine::nodesFrom(std::int64_t least) const {
    const std::int64_t all = gpus().value_or(least);
    const bool isPlacedByRay = !m_program->server || hasAny(m_program->server->asksForRay);
    for (std::int64_t nodes = least; nodes <= all && !isPlacedByRay; ++nodes)
        if (all % nodes == 0 && nestsIn(m_invocation, factorsOf(*m_program, m_invocation), nodes))
            return nodes;
    return least;
}

Names CommandLine::remove(std::string_view names) {
    const auto unwanted = splitWords(names);
    Names removed;
    for (auto word = m_words.begin() + static_cast<std::ptrdiff_t>(m_firstArgument); word != m_words.end();) {
        if (!contains(unwanted, optionNameOf(*word))) {
            ++word;
            continue;
        }
        const bool hasValue = !hasText(*word, "=") && word + 1 != m_words.end() && !word[1].starts_with('-');
        removed.push_back(word->substr(0, word->find('=')));
        word = m_words.erase(word, word + (hasValue ? 2 : 1));
    }
    read();
    return removed;
}

// vLLM also takes `--name.member VALUE`, and then drops the object that `--name` has.
std::string CommandLine::takeObject(const std::string& name) {
    Json object;
    for (const Argument& argument : std::vector(m_invocation.arguments)) {
        const std::string own = optionNameOf(argument.text);
        if (!own.starts_with(name + "."))
            continue;
        const std::string written = argument.text.substr(0, argument.text.find('='));
        Json* member = &object;
        for (const std::string_view key : split(std::string_view(written).substr(written.find('.') + 1), '.'))
            member = &(member->is_object() ? * member : * member = Json::object())[std::string(key)];
        const std::string value = option(own).value_or("");
        const Json parsed = Json::parse(value, nullptr, false);
        *member = parsed.is_discarded() ? Json(value) : parsed;
    }
    if (object.is_null())
        return option(name).value_or("");
    for (const Argument& argument : std::vector(m_invocation.arguments))
        if (const std::string own = optionNameOf(argument.text); own == name || own.starts_with(name + "."))
            remove(own);
    m_words.insert(m_words.end(), {"--" + name, object.dump()});
    read();
    return m_words.back();
}

void CommandLine::merge(const Names& options, Merge how) {
    for (Names wanted : optionsIn(options)) {
        const std::string name = optionNameOf(wanted[0]);
        const Json members = objectIn(wanted.back());
        const Json before = members.is_object() ? objectIn(takeObject(name)) : Json();
        if (members.is_object() && !before.is_object() && option(name)) {
            m_problem = "the value of " + quote(wanted[0]) + " is not a JSON object of at most 4 KiB";
            continue;
        }
        Json after = before;
        if (before.is_object()) {
            if (how == Merge::Impose)
                after.update(members);
            else
                (how == Merge::Missing ? addMissingMembers : refineObjects)(after, members);
            wanted.back() = after.dump();
        }
        const bool stays = before.is_object()     ? after == before
                           : how == Merge::Impose ? option(name) == wanted.back()
                                                  : how == Merge::Refine || option(name);
        if (stays)
            continue;
        remove(name);
        m_words.insert(m_words.end(), wanted.begin(), wanted.end());
        read();
    }
}

void CommandLine::addMissing(const Names& options) { merge(options, Merge::Missing); }
void CommandLine::impose(const Names& options) { merge(options, Merge::Impose); }
void CommandLine::refine(const Names& options) { merge(options, Merge::Refine); }

void CommandLine::setVariable(const std::string& name, const std::string& value) {
    m_assignments.insert(m_assignments.begin(), name + "=" + value);
    read();
}

} // namespace weft
