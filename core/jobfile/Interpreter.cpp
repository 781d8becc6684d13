#include "jobfile/Interpreter.h"

#include "catalog/Secrets.h"
#include "jobfile/Builtins.h"
#include "jobfile/Expander.h"
#include "jobfile/Handover.h"
#include "jobfile/Programs.h"
#include "jobfile/Unrun.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft::jobfile {
namespace {

// Functions, sourced files and shells within shells add to the nesting of any one text.
constexpr int deepestEvaluation = 2 * deepestNesting;
constexpr int deepestRecursion = 3;

Status negated(Status status) {
    return status == Status::Success ? Status::Failure : status == Status::Failure ? Status::Success : Status::Unknown;
}

bool onlyCopiesToLog(const Command& stage) {
    const auto isLog = [](const Word& word) { return word.written.starts_with('-') || looksLikeLog(word.written); };
    return stage.kind == Command::Kind::Simple && !stage.words.empty() && stage.words.front().written == "tee" &&
           std::all_of(stage.words.begin() + 1, stage.words.end(), isLog);
}

} // namespace

Interpreter::Interpreter(Sources& sources, FileId file) : m_sources(sources), m_file(file), m_place{file} {
    m_state.folder = Traced::hole({}, jobFolder);
    m_state.script = Traced(m_state.folder).append("/").append(baseName(sources[file].name()));
}

std::vector<Job> Interpreter::jobs(JobFormat format) {
    accountForUnrun(ledger(), m_scripts, m_ranUnknownCommand || !m_launches.hasProgram());
    std::vector<Job> jobs = m_launches.jobs(m_sources, m_state, format);
    for (Job& job : jobs) {
        job.file = m_sources[m_file].name();
        job.format = format;
    }
    return jobs;
}

void Interpreter::spend(std::size_t bytes) {
    m_spent += bytes;
    if (bytes > largestValue || m_spent > mostExpandedBytes)
        m_sources.refuse(
            bytes > largestValue
                ? fmt::format("expands to more than the limit of {} MiB in one value", largestValue / mebibyte)
                : fmt::format("takes more than the limit of {} MiB of expanded text and inherited variables to follow",
                              mostExpandedBytes / mebibyte),
            m_place);
}

Temporarily<int> Interpreter::deeper() {
    if (m_depth >= deepestEvaluation)
        m_sources.refuse(fmt::format("is nested deeper than the limit of {} levels", deepestEvaluation), m_place);
    return {m_depth, m_depth + 1};
}

State Interpreter::fork() {
    spend(m_state.weight());
    return m_state;
}

void Interpreter::inSubshell(const std::function<void()>& body) {
    State outer = fork();
    const Temporarily frames(m_frames, {});
    m_frames.calls.emplace_back();
    body();
    finishCall();
    if (m_frames.exited)
        mergeInto(m_state, std::move(*m_frames.exited));
    outer.status = m_state.status;
    outer.output = std::move(m_state.output);
    m_state = std::move(outer);
}

Traced Interpreter::captured(const std::function<void()>& body) {
    const Temporarily capturing(m_isCapturing, true);
    Traced earlier = std::exchange(m_state.output, {});
    inSubshell(body);
    return std::exchange(m_state.output, std::move(earlier));
}

void Interpreter::print(const Traced& text) {
    if (!m_isCapturing)
        return;
    spend(text.size());
    m_state.output.append(text);
}

void Interpreter::runProgram(Arguments words, Start start) {
    inSubshell([&] {
        const auto isLocal = [](const auto&, const Variable& v) { return !v.exported && !v.isUnset(); };
        m_state.lose(isLocal, Reach::NotExported, notExported);
        std::erase_if(m_state.functions, [](const auto& function) { return !function.second.exported; });
        m_state.exportsAll = false;
        startProgram(*this, words, start);
    });
}

void Interpreter::run(const Command& command) {
    if (!m_state.isReached)
        return;
    command.wasRun = true;
    if (command.place)
        m_place = command.place;
    const auto level = deeper();
    if (++m_commands > mostCommands)
        m_sources.refuse(fmt::format("takes more than the limit of {} commands to follow", mostCommands), m_place);
    if (command.kind != Command::Kind::Simple)
        m_input.reset();
    if (command.redirections.empty())
        return runUnredirected(command);

    using enum Redirection::Kind;
    const Temporarily input(m_input, m_input);
    const Redirection* output = nullptr;
    for (const Redirection& redirection : command.redirections) {
        if (redirection.descriptor == 1)
            output = &redirection;
        if (redirection.descriptor != 0 || command.kind != Command::Kind::Simple)
            continue;
        Traced text = Expander(*this).text(*redirection.target);
        m_input = redirection.kind == HereDocument ? std::optional(std::move(text))
                  : redirection.kind == HereString ? std::optional(text.append("\n"))
                                                   : std::nullopt;
    }
    if (!output)
        return runUnredirected(command);
    const Traced path = Expander(*this).text(*output->target);
    const bool isKept = output->kind != Duplicate && !path.chars().starts_with("/dev/");
    if (isKept)
        m_launches.noteWriting(path);
    const Temporarily capturing(m_isCapturing, isKept);
    const Temporarily showing(m_onlyShows, !isKept || looksLikeLog(output->target->written + path.chars()));
    const Temporarily aside(m_launches.isAside, m_launches.isAside || path.chars() == "/dev/null");
    Traced earlier = std::exchange(m_state.output, {});
    if (isKept && output->kind == Append)
        print(m_files.contains(keyOf(path)) ? m_files[keyOf(path)] : Traced());
    runUnredirected(command);
    Traced written = std::exchange(m_state.output, std::move(earlier));
    if (isKept && !m_onlyShows)
        ledger().note(written, Account::Lost,
                      "it is written to " + quote(withoutInnerArguments(output->target->written)) +
                          ", and Weft saw no rank take it from there");
    if (isKept)
        writeText(path, std::move(written));
}

void Interpreter::runUnredirected(const Command& command) {
    const auto runFirstChild = [&] { run(command.children.front()); };
    const auto calculating = [&](std::size_t word) {
        const Traced expression = Expander(*this).text(command.words[word]);
        const Number value = expression.trimmed().empty() ? 1 : calculate(expression);
        m_state.status = !value ? Status::Unknown : *value != 0 ? Status::Success : Status::Failure;
    };
    using enum Command::Kind;
    switch (command.kind) {
    case Simple: return runSimple(command);
    case Sequence:
    case Arm:
        for (const Command& child : command.children)
            run(child);
        return;
    case Chain: return runChain(command);
    case Pipeline: return runPipeline(command);
    case Not:
        runFirstChild();
        m_state.status = negated(m_state.status);
        m_testedEmpty.reset();
        return;
    case Subshell: return command.isBackground ? runInBackground(command.children.front()) : inSubshell(runFirstChild);
    case If: return runIf(command);
    case While: return runWhile(runFirstChild, command.children.back(), [] {});
    case Until:
        return runWhile(
            [&] {
                runFirstChild();
                m_state.status = negated(m_state.status);
            },
            command.children.back(), [] {});
    case For: return runFor(command);
    case CountingFor:
        calculating(0);
        return runWhile([&] { calculating(1); }, command.children.back(), [&] { calculating(2); });
    case Case: return runCase(command);
    case Function:
        m_state.functions[command.name].definition = &command;
        m_state.status = Status::Success;
        return;
    case Test: {
        const Temporarily feeding(m_isFeeding, false);
        m_state.status = evaluateDoubleBrackets(*this, command.words);
        return;
    }
    case Arithmetic: return calculating(0);
    }
}

void Interpreter::runInBackground(const Command& command) {
    const Temporarily task(m_launches.task, m_launches.nextOrder());
    if (m_state.firstTask == 0)
        m_state.firstTask = m_launches.task;
    inSubshell([&] { run(command); });
}

void Interpreter::runPipeline(const Command& command) {
    const auto lastFilter = std::find_if_not(command.children.rbegin(), command.children.rend(), onlyCopiesToLog);
    Traced passed;
    for (const Command& stage : command.children) {
        const bool isFirst = &stage == &command.children.front();
        const Temporarily input(m_input, isFirst ? std::nullopt : std::optional(passed));
        // `echo $X | tee log` only shows X.
        const Temporarily feeding(m_isFeeding, m_isFeeding && (m_isCapturing || stage.words.empty() ||
                                                               !isOneOf(stage.words.front().written, "echo printf")));
        const bool isFiltered = lastFilter != command.children.rend() && &stage < &*lastFilter;
        const Temporarily showing(m_onlyShows, m_onlyShows && !isFiltered);
        passed = captured([&] { run(stage); });
    }
    print(passed);
}

void Interpreter::runSimple(const Command& command) {
    m_testedEmpty.reset();
    checkTypography(command);
    const auto name = std::ranges::find(command.words, false, &Word::isAssignment);
    const std::span<const Word> assignments(command.words.begin(), name);
    const bool onlyShows =
        name != command.words.end() && !m_isCapturing && isOneOf(name->written, "echo printf test [");
    const Temporarily feeding(m_isFeeding, m_isFeeding && !onlyShows);
    const Fields words = Expander(*this).command({name, command.words.end()});
    m_state.status = Status::Success;

    std::map<std::string, std::shared_ptr<const Variable>> shadowed;
    for (const Word& word : assignments) {
        const Field field = Expander(*this).assignment(word, true);
        const std::string variable = field.chars().substr(0, nameLength(field.chars()));
        if (!words.empty())
            shadowed.emplace(variable, m_state.variables.contains(variable) ? m_state.variables[variable] : nullptr);
        assignWord(field, !words.empty());
    }
    if (m_state.status != Status::Success)
        m_state.status = Status::Unknown;
    runWords(words, true);
    restore(shadowed);
}

void Interpreter::runWords(Arguments words, bool triesFunctions) {
    if (words.empty())
        return ledger().note(m_input.value_or(Traced()), Account::Inert, inRemark);
    const auto level = deeper();
    m_ranUnknownCommand = m_ranUnknownCommand || hasText(baseName(words.front().chars()), {"\0", 1});
    const auto function = m_state.functions.find(words.front().chars());
    if (triesFunctions && function != m_state.functions.end())
        runFunction(*function->second.definition, words.subspan(1));
    else if (!runBuiltin(*this, words))
        runProgram(words, Start::FromScript);
}

void Interpreter::runFunction(const Command& definition, Arguments arguments) {
    if (std::ranges::count(m_frames.calls, &definition, &Call::function) >= deepestRecursion) {
        m_state.status = Status::Unknown;
        return print(Traced::hole());
    }
    const auto outer = std::exchange(m_state.arguments, std::make_shared<Fields>(arguments.begin(), arguments.end()));
    const Temporarily loops(m_frames.loops, {});
    m_frames.calls.push_back({.function = &definition});
    run(definition.children.front());
    finishCall();
    m_state.arguments = outer;
}

void Interpreter::finishCall() {
    Call call = std::move(m_frames.calls.back());
    m_frames.calls.pop_back();
    if (call.returned)
        mergeInto(m_state, std::move(*call.returned));
    restore(call.shadowed);
}

void Interpreter::restore(const std::map<std::string, std::shared_ptr<const Variable>>& variables) {
    for (const auto& [name, variable] : variables) {
        if (variable)
            m_state.variables[name] = variable;
        else
            m_state.variables.erase(name);
    }
}

void Interpreter::leaveShell(bool byExec) {
    m_stoppedAtConditionalExit = !byExec && m_branches > 0;
    if (m_stoppedAtConditionalExit && m_ignoresConditionalExits)
        return;
    mergeInto(m_frames.exited, fork());
    m_state.isReached = false;
}

void Interpreter::leaveFunction() {
    mergeInto(m_frames.calls.back().returned, fork());
    m_state.isReached = false;
}

void Interpreter::leaveLoop(std::size_t levels, bool continues) {
    if (m_frames.loops.empty())
        return;
    Loop& loop = m_frames.loops[m_frames.loops.size() - std::clamp<std::size_t>(levels, 1, m_frames.loops.size())];
    mergeInto(continues ? loop.continued : loop.broken, fork());
    m_state.isReached = false;
}

std::string Interpreter::nameOf(const Field& program) const {
    const std::string_view name = baseName(program.chars());
    return hasText(name, {"\0", 1}) ? withoutInnerArguments(m_sources.written(program.place())) : std::string(name);
}

std::string Interpreter::keyOf(const Traced& path) const {
    Traced whole = path;
    if (!path.chars().starts_with('/') && !path.symbolAt(0))
        whole = Traced(m_state.folder).append("/").append(path);
    std::string key;
    for (std::size_t i = 0; i < whole.size(); ++i) {
        const auto symbol = whole.symbolAt(i);
        const Symbol shown = symbol == anything ? whole.placeAt(i).begin : symbol.value_or(0);
        key += !symbol ? whole.chars().substr(i, 1) : symbol == jobFolder ? "." : fmt::format("\n{}\n", shown);
    }
    return std::filesystem::path(key).lexically_normal();
}

void Interpreter::writeText(const Traced& path, Traced text) { m_files[keyOf(path)] = std::move(text); }

std::optional<Traced> Interpreter::readText(const Traced& path) {
    const std::string key = keyOf(path);
    if (const auto written = m_files.find(key); written != m_files.end())
        return written->second;
    if (m_state.placement.isIsolated() || hasText(key, "\n"))
        return std::nullopt;
    // Elsewhere on this machine lies nothing that the cluster is known to have.
    const auto folder = std::filesystem::path(m_sources[m_file].name()).parent_path();
    if (key.starts_with('/') &&
        !(folder.is_absolute() && folder.has_relative_path() && key.starts_with((folder / "").string())))
        return std::nullopt;
    const auto file = m_sources.follow((folder / key).lexically_normal(), m_place);
    if (!file)
        return std::nullopt;
    spend(m_sources[*file].text().size());
    m_launches.noteFile(*file);
    return m_sources.traced(*file);
}

} // namespace weft::jobfile
